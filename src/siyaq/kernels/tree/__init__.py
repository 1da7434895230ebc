"""The kernels of LDA with a Dirichlet-tree prior."""
