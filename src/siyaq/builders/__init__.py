"""Code that rebuilds the files in resources/. It needs the dependency group `maintenance`."""
