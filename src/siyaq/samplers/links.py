"""The statistics of dictionary links that `concept` and `tree` share."""

from math import exp, sqrt

import numpy as np

MIN_RATIO_THRESHOLD = 2.0


def normalize_link_weights(words: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return p(entry | word): `weights` scaled to sum to 1 over each id in `words`."""
    return weights / np.bincount(words, weights)[words]


def compute_ratio_threshold(tolerance: float, mean_length: float) -> float:
    """Return how much more frequent an entry may be in one language than in another.

    A document's evidence of its language grows as its length times the square of the log ratio.
    `tolerance` bounds the square root of that evidence.
    """
    return max(MIN_RATIO_THRESHOLD, exp(tolerance / sqrt(mean_length)))
