"""The kernels of LDA, which the other topic models extend."""
