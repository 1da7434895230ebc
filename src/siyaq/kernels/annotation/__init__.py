"""Kernels of the annotation models: n-gram lookup, and the entity recognizer."""
