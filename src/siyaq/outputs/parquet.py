"""Reading the run's Parquet files. `pq.read_table` is avoided, because it imports pandas."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from siyaq.io.files import StrPath
from siyaq.utils.ragged import compute_offsets

MAX_BATCH_ROWS = 8192
MAX_BATCH_BYTES = 4_000_000  # of the compressed file


def read_columns(path: StrPath, columns: list[str]) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read(columns)


def read_optional_column(path: StrPath, column: str) -> np.ndarray | None:
    """Return `column` as an object array with None for null, or None if the file lacks it."""
    if column not in pq.read_schema(path).names:
        return None
    return np.array(read_columns(path, [column]).column(0).to_pylist(), object)


def split_nulls(column: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mask of the non-null rows of a numeric `column`, and their values."""
    values = column.combine_chunks()
    return values.is_valid().to_numpy(zero_copy_only=False), values.drop_null().to_numpy()


def choose_batch_size(path: StrPath) -> int:
    """Return a row count for `iter_batches` that bounds the memory of a batch."""
    row_count = pq.read_metadata(path).num_rows
    return min(MAX_BATCH_ROWS, 1 + MAX_BATCH_BYTES * row_count // Path(path).stat().st_size)


def iter_batches(
    path: StrPath, columns: list[str] | None, batch_size: int
) -> Iterator[pa.RecordBatch]:
    # With `pre_buffer`, Arrow would retain everything that it has read.
    return pq.ParquetFile(path, pre_buffer=False).iter_batches(batch_size, columns=columns)


def iter_tables(path: StrPath, columns: list[str] | None = None) -> Iterator[pa.Table]:
    batches = iter_batches(path, columns, choose_batch_size(path))
    return (pa.Table.from_batches([batch]) for batch in batches)


def take_rows(path: StrPath, rows: np.ndarray, columns: list[str] | None = None) -> pa.Table:
    """Read the `rows` in their given order, from only the row groups that have one."""
    with pq.ParquetFile(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        offsets = compute_offsets(group.num_rows for group in groups)
        group_ids = offsets.searchsorted(rows, "right") - 1
        parts = [
            file.read_row_group(group_id, columns).take(
                rows[group_ids == group_id] - offsets[group_id]
            )
            for group_id in np.unique(group_ids).tolist()
        ]
        table = pa.concat_tables(parts or [file.read_row_groups([], columns)])
    return table.take(np.argsort(np.argsort(group_ids, kind="stable")))


def iter_rows(
    path: StrPath, rows: np.ndarray, columns: list[str]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Stream the records at the indices `rows` in file order, each with its index in `rows`."""
    start = 0
    file = pq.ParquetFile(path, pre_buffer=False)
    for batch in file.iter_batches(4096, columns=columns, use_threads=False):
        indices = np.flatnonzero((rows >= start) & (rows < start + len(batch)))
        yield from zip(indices.tolist(), batch.take(rows[indices] - start).to_pylist(), strict=True)
        start += len(batch)
