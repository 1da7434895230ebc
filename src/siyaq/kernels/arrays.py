"""Aligned and padded arrays, as the vector operations need them."""

from collections.abc import Callable
from functools import lru_cache
from math import prod
from threading import get_ident

import numpy as np
from numpy.typing import DTypeLike

from siyaq.kernels.compilation import kernel
from siyaq.kernels.vectors import LANES

CACHE_LINE_BYTES = 64
MAX_CACHED_BUFFERS = 32

to_index = np.uint64  # an unsigned index avoids numba's check for a negative one


def round_up_to_lanes(size: int) -> int:
    return size + -size % LANES


def allocate_aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Return zeros that start on a cache line, so that no vector of a row straddles 2 lines."""
    byte_count = prod(map(int, shape)) * np.dtype(dtype).itemsize
    buffer = np.zeros(byte_count + CACHE_LINE_BYTES, np.uint8)
    return buffer[-buffer.ctypes.data % CACHE_LINE_BYTES :][:byte_count].view(dtype).reshape(shape)


def cache_by_thread[Scratch](allocate: Callable[[int], Scratch]) -> Callable[[int], Scratch]:
    """Reuse each thread's working memory of a width: allocating it takes 10% of a small sweep."""
    allocate_cached = lru_cache(MAX_CACHED_BUFFERS)(lambda width, _thread: allocate(width))
    return lambda width: allocate_cached(width, get_ident())


@kernel
def allocate_aligned_floats(size: int) -> np.ndarray:
    """Return `size` aligned float32 zeros. Unlike `allocate_aligned_zeros`, kernels can call it."""
    buffer = np.zeros(size + CACHE_LINE_BYTES // 4, np.float32)
    return buffer[-np.int64(buffer.ctypes.data) % CACHE_LINE_BYTES // 4 :][:size]


def pad_to_lanes(values: np.ndarray) -> np.ndarray:
    """Return `values` as aligned float32, with the last axis zero-padded to whole vectors."""
    *leading_shape, size = values.shape
    padded = allocate_aligned_zeros((*leading_shape, round_up_to_lanes(size)), np.float32)
    padded[..., :size] = values
    return padded
