"""Integer codes for hashable values. `pandas.factorize` would cost each job a 0.3 s import."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np
from numpy.typing import DTypeLike


def factorize[Item](
    items: Iterable[Item], dtype: DTypeLike = np.intp
) -> tuple[list[Item], np.ndarray]:
    """Return the distinct items in order of appearance, and each item's index among them."""
    code_by_item: dict[Item, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(code_by_item.__getitem__, items), dtype)
    return list(code_by_item), codes
