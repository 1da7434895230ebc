"""The prior and the samplers of LDA with a Dirichlet tree."""
