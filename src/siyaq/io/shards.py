"""Reading a range of a Parquet file's rows, so that jobs can divide the file among them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from siyaq.io.files import StrPath
from siyaq.utils.ragged import compute_offsets

ROWS_PER_READ = 256  # one text may have 10 million characters


class Shard(NamedTuple):
    """The 0-based shard `shard_index` of `shard_count` contiguous ranges of rows."""

    shard_index: int = 0
    shard_count: int = 1

    def get_row_range(self, path: StrPath) -> range:
        """Return the shard's rows. Shards have about equal sizes in bytes, and may be empty."""
        groups = _get_row_groups(pq.read_metadata(path))
        byte_offsets = compute_offsets(group.total_byte_size for group in groups)
        row_offsets = compute_offsets(group.num_rows for group in groups)
        fractions = np.array([self.shard_index, self.shard_index + 1]) / self.shard_count
        start, stop = np.interp(byte_offsets[-1] * fractions, byte_offsets, row_offsets)
        return range(round(start), round(stop))


ALL_ROWS = Shard()


def read_batches(
    path: StrPath, columns: list[str], rows: range | None = None, batch_size: int = ROWS_PER_READ
) -> Iterator[pa.RecordBatch]:
    """Stream `rows` of a Parquet file, by default all, in small batches."""
    # Without `buffer_size`, Arrow would load a whole row group.
    with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        offsets = compute_offsets(group.num_rows for group in _get_row_groups(file.metadata))
        rows = range(offsets[-1]) if rows is None else rows
        first_group = int(offsets.searchsorted(rows.start, "right")) - 1
        groups, row_index = range(first_group, offsets.size - 1), int(offsets[first_group])
        for batch in file.iter_batches(batch_size, groups, columns, use_threads=False):
            if row_index >= rows.stop:
                break
            yield batch[max(rows.start - row_index, 0) : rows.stop - row_index]
            row_index += len(batch)


def read_column(path: StrPath, column: str, rows: range | None = None) -> Iterator[Any]:
    for batch in read_batches(path, [column], rows):
        yield from batch[column].to_pylist()


def read_range(path: StrPath, column: str, rows: range) -> pa.ChunkedArray:
    """Return `rows`, which must not be empty, of a column of short values."""
    return pa.chunked_array([batch[0] for batch in read_batches(path, [column], rows, 2**16)])


def _get_row_groups(metadata: pq.FileMetaData) -> list[pq.RowGroupMetaData]:
    return [metadata.row_group(index) for index in range(metadata.num_row_groups)]
