"""The layouts of social platforms' exports: 1 module per platform, listed in `detection`."""
