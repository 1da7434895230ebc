"""The array type of `doc_topics`."""

from typing import Any

import numpy as np


class DocumentTopics(np.ndarray):
    """An array with a row for each document, in which the NumPy index -1 selects no document.

    `RowMetadata.document` is -1 for a text that was not modelled. An ordinary array would give
    that text the last document's row, and this one gives it NaN, or -1 after `argmax`.
    """

    def __getitem__(self, key: Any) -> Any:
        selected = self.view(np.ndarray)[key]
        rows = key[0] if isinstance(key, tuple) and key else key
        if isinstance(rows, int | slice) or self.dtype.kind not in "fi":
            return selected
        indices = np.asarray(rows)
        if indices.dtype.kind != "i" or not (indices == -1).any():
            return selected
        selected = np.array(selected)
        is_missing = indices == -1
        if indices.ndim > 1:  # from `np.ix_`
            is_missing = np.broadcast_to(is_missing, selected.shape[: indices.ndim])
        selected[is_missing] = np.nan if self.dtype.kind == "f" else -1
        return selected[()]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array.view(np.ndarray)

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))

    def __str__(self) -> str:
        return str(self.view(np.ndarray))
