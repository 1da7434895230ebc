"""The algorithm of the model `mixture`: one topic for each document, and themes above the topics.

docs/methods/mixture.md describes it. It draws no random number, and its matrix products are of
integers, which BLAS sums exactly, so the result is the same on every processor.
"""
