"""The kernels of the topic models with word senses: SEQ, COI and COX."""
