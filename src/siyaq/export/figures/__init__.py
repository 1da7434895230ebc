"""Figures of topics, trends, comparisons and effects, for a paper."""
