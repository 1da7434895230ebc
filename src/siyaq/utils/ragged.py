"""Ragged arrays: segment `i` of `values` is `values[offsets[i]:offsets[i + 1]]`."""

from collections.abc import Iterable
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import DTypeLike

GATHER_BATCH_SIZE = 100_000  # bounds the memory of the index array


def compute_offsets(lengths: Iterable[int] | np.ndarray) -> np.ndarray:
    """Return the int64 offsets of segments with these `lengths`, of shape (segments + 1,)."""
    if not isinstance(lengths, np.ndarray):
        return np.fromiter(accumulate(lengths, initial=0), np.int64)
    offsets = np.zeros(lengths.size + 1, np.int64)
    lengths.cumsum(dtype=np.int64, out=offsets[1:])
    return offsets


def expand_segment_ids(offsets: np.ndarray, dtype: DTypeLike = np.intp) -> np.ndarray:
    """Return the segment index of each value."""
    return np.arange(len(offsets) - 1, dtype=dtype).repeat(offsets[1:] - offsets[:-1])


def concatenate_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return the concatenation of `arange(start, start + length)` for each pair."""
    indices = (starts + lengths - lengths.cumsum()).repeat(lengths)
    indices += np.arange(len(indices))
    return indices


def gather_segments(values: np.ndarray, offsets: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """Return the concatenated values of the segments whose indices are in `segments`."""
    starts = offsets[segments]
    lengths = offsets[segments + 1] - starts
    new_offsets = compute_offsets(lengths)
    gathered = np.empty((new_offsets[-1], *values.shape[1:]), values.dtype)
    for first, end in split_into_batches(new_offsets, GATHER_BATCH_SIZE):
        indices = concatenate_ranges(starts[first:end], lengths[first:end])
        gathered[new_offsets[first] : new_offsets[end]] = values[indices]
    return gathered


def split_into_batches(offsets: np.ndarray, batch_size: int) -> list[tuple[int, int]]:
    """Return half-open ranges of whole segments, each with about `batch_size` values."""
    boundaries = offsets.searchsorted(range(0, offsets[-1], batch_size))
    return list(pairwise(np.unique([0, *boundaries, offsets.size - 1]).tolist()))
