"""Conversions between Python sequences and NumPy arrays."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from siyaq.annotation.spans import Bounds


def take_items[Item](items: Sequence[Item], indices: np.ndarray) -> list[Item]:
    """Return `[items[index] for index in indices]`, several times faster than the comprehension."""
    return np.fromiter(items, object, len(items))[indices].tolist()


def stack_bounds(groups: Iterable[Iterable[Bounds]]) -> np.ndarray:
    """Return the starts and the ends of all groups' spans, of shape (2, spans)."""
    return np.fromiter(chain.from_iterable(chain.from_iterable(groups)), np.intp).reshape(-1, 2).T


def to_code_points(text: str) -> np.ndarray:
    """Return the Unicode code points of `text`, lone surrogates included."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
