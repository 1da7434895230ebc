"""Every jitted function. This is the only package that imports numba or llvmlite."""
