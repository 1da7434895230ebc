"""Kernels for word sense induction with a hierarchical Dirichlet process (HDP)."""
