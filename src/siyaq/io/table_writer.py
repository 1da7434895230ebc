"""Writing tables that arrive in chunks, from one job or from the shards of many."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from siyaq.io.files import StrPath, write_atomically

MAX_GROUP_ROWS = 100_000
MAX_GROUP_TEXT_SIZE = 10_000_000  # bytes in the `text` column, exceeded by at most one row

type TableChunks = Iterable[tuple[str, pa.Table]]  # a table's name and its next rows


def write_tables(
    chunks: TableChunks, paths: Mapping[str, StrPath], schemas: Mapping[str, pa.Schema]
) -> Counter[str]:
    """Write Parquet files whose bytes do not depend on the chunking. Returns the row counts."""
    row_counts: Counter[str] = Counter()
    with ExitStack() as stack:
        writers, buffered = {}, {}
        for name, schema in schemas.items():
            path = stack.enter_context(write_atomically(paths[name]))
            writers[name] = stack.enter_context(pq.ParquetWriter(path, schema))
            buffered[name] = pa.Table.from_batches([], schema)
        for name, chunk in chunks:
            row_counts[name] += len(chunk)
            rows = pa.concat_tables([buffered[name], chunk])
            while group_size := _get_full_group_size(rows):
                writers[name].write_table(rows[:group_size].combine_chunks())
                rows = rows[group_size:]
            buffered[name] = rows
        for name, rows in buffered.items():
            writers[name].write_table(rows.combine_chunks())
    return row_counts


def write_table(chunks: Iterable[pa.Table], path: StrPath, schema: pa.Schema) -> None:
    """Write 1 table as `write_tables` does."""
    write_tables((("", chunk) for chunk in chunks), {"": path}, {"": schema})


def write_shard(chunks: TableChunks, directory: StrPath) -> None:
    """Store the chunks for `read_shards`, in Arrow's IPC format, which needs no encoding."""
    Path(directory).mkdir(parents=True, exist_ok=True)
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with ExitStack() as stack:
        writers = {}
        for name, chunk in chunks:
            if name not in writers:
                path = str(stack.enter_context(write_atomically(Path(directory, f"{name}.arrow"))))
                writer = pa.ipc.new_file(path, chunk.schema, options=options)
                writers[name] = stack.enter_context(writer)
            writers[name].write_table(chunk)


def read_shards(directories: Iterable[StrPath]) -> TableChunks:
    for path in (path for directory in directories for path in Path(directory).glob("*.arrow")):
        with pa.OSFile(str(path)) as source, pa.ipc.open_file(source) as file:
            for index in range(file.num_record_batches):
                yield path.stem, pa.Table.from_batches([file.get_batch(index)])


def _get_full_group_size(rows: pa.Table) -> int:
    """Return the number of leading `rows` that fill a row group, or 0 if there are too few."""
    if "text" in rows.column_names and rows["text"].nbytes >= MAX_GROUP_TEXT_SIZE:
        sizes = np.cumsum(pc.binary_length(rows["text"]).fill_null(0).to_numpy())
        if sizes[-1] >= MAX_GROUP_TEXT_SIZE:
            return min(int(sizes.searchsorted(MAX_GROUP_TEXT_SIZE)) + 1, MAX_GROUP_ROWS)
    return MAX_GROUP_ROWS if len(rows) >= MAX_GROUP_ROWS else 0
