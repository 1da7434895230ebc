"""Operations on arrays with one row for each document."""

import numpy as np
from numpy.typing import ArrayLike

from siyaq.utils.factorize import factorize


def encode_labels(labels: ArrayLike) -> np.ndarray:
    """Return each label's index among the sorted labels, or -1 for None, NaN and blank text."""
    distinct, codes = factorize(np.asarray(labels, object).tolist())
    valid = (x for x in distinct if x is not None and x == x and str(x).strip())
    ranks = {label: rank for rank, label in enumerate(sorted(valid))}
    return np.array([ranks.get(label, -1) for label in distinct], np.int64)[codes]


def normalize_rows(vectors: np.ndarray) -> np.ndarray:
    """Scale each nonzero row to unit L2 norm, so that dot products are cosines."""
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(norms > 0, norms, 1)


def sample_rows(max_rows: int, *tables: np.ndarray) -> np.ndarray:
    """Return at most `max_rows` row indices, chosen and ordered by the rows' values alone."""
    order = np.argsort(_hash_rows(*tables), kind="stable")
    if len(order) <= max_rows:
        return order
    # Duplicates are adjacent in this order, so a constant stride samples them proportionally.
    return order[np.arange(max_rows) * len(order) // max_rows]


def _hash_rows(*tables: np.ndarray) -> np.ndarray:
    hashes = np.zeros(len(tables[0]), np.uint64)
    for table in tables:
        for column in table.T:
            hashes ^= column.astype(np.float64).view(np.uint64)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(29)
    return hashes
