"""Detection of repeated rows and of conflicting ids, with 20 bytes of memory per row."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

MAX_MERGE_LENGTH = 1 << 19  # longer runs are not merged, which bounds the temporary memory


class IdConflictError(Exception):
    """The row at `index` of a batch and that at `first_position` share an id but differ."""

    def __init__(self, index: int, first_position: int):
        self.index = index
        self.first_position = first_position


class _Run(NamedTuple):
    id_hashes: np.ndarray
    content_hashes: np.ndarray
    positions: np.ndarray

    def select_rows(self, indices: np.ndarray) -> Self:
        return type(self)(*(column[indices] for column in self))


class DuplicateIdDetector:
    """Stores the hashes of ids and contents in runs sorted by id, which merge as they grow."""

    def __init__(self) -> None:
        self._runs: list[_Run] = []

    def add_rows(
        self, ids: Sequence[str], contents: Iterable[Hashable], positions: np.ndarray
    ) -> np.ndarray:
        """Record a batch of rows, and return the ascending indices of those whose id is new.

        Raises:
            IdConflictError: If 2 rows have the same id and different contents.
        """
        batch = _Run(
            np.fromiter(map(hash, ids), np.int64),
            np.fromiter(map(hash, contents), np.int64).astype(np.uint32),
            positions,
        )
        _, first_indices, inverse = np.unique(batch.id_hashes, True, True)
        originals = batch.select_rows(first_indices)  # the first row with each id, in any batch
        is_new = np.ones(len(first_indices), bool)
        for run in self._runs:
            indices = run.id_hashes.searchsorted(originals.id_hashes).clip(max=len(run[0]) - 1)
            is_known = run.id_hashes[indices] == originals.id_hashes
            originals.content_hashes[is_known] = run.content_hashes[indices[is_known]]
            originals.positions[is_known] = run.positions[indices[is_known]]
            is_new &= ~is_known
        conflicts = np.flatnonzero(originals.content_hashes[inverse] != batch.content_hashes)
        if len(conflicts):
            index = int(conflicts[0])
            raise IdConflictError(index, int(originals.positions[inverse[index]]))
        if is_new.any():
            self._add_run(originals.select_rows(is_new))
        return np.sort(first_indices[is_new])

    def _add_run(self, run: _Run) -> None:
        # Merging with runs of up to twice the length keeps the number of runs logarithmic.
        while self._runs and len(self._runs[-1][0]) <= min(2 * len(run[0]), MAX_MERGE_LENGTH):
            run = _Run(*map(np.concatenate, zip(self._runs.pop(), run, strict=True)))
            run = run.select_rows(np.argsort(run.id_hashes, kind="stable"))
        self._runs.append(run)
