"""Sentence segmentation: rules for 3 languages, and an optional trained Punkt model."""
