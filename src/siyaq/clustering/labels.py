"""Operations on cluster labels. A label of -1 means no cluster."""

import numpy as np
from scipy.sparse import csr_array


def build_membership(labels: np.ndarray) -> csr_array:
    """Return the indicator matrix of shape (clusters, items)."""
    items = np.flatnonzero(labels >= 0)
    shape = labels.max(initial=-1) + 1, labels.size
    return csr_array((np.ones(items.size), (labels[items], items)), shape)


def count_members(labels: np.ndarray) -> np.ndarray:
    return np.bincount(labels[labels >= 0])


def relabel(labels: np.ndarray, new_labels: np.ndarray) -> np.ndarray:
    """Return `new_labels[labels]`, keeping -1."""
    return np.append(new_labels, -1)[labels]


def compact_labels(labels: np.ndarray, min_size: float = 1) -> np.ndarray:
    """Dissolve the clusters below `min_size`, except the largest, and number the rest from 0."""
    sizes = count_members(labels)
    is_kept = sizes >= min(min_size, sizes.max(initial=1))
    return relabel(labels, np.where(is_kept, is_kept.cumsum() - 1, -1))


def normalize_rows(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1. A row of zeros stays zero."""
    lengths = np.sqrt((vectors * vectors).sum(axis=1, keepdims=True))
    return vectors / np.maximum(lengths, 1e-9)


def multiply_exactly(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return `left @ right.T` after rounding to multiples of 2**-10, so that no sum is rounded."""
    return (np.rint(left * 1024) @ np.rint(right * 1024).T) / 1024**2
