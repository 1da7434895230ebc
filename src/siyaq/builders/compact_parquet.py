"""Parquet settings for the shipped tables, which minimise file size."""

import pyarrow as pa
import pyarrow.parquet as pq

from siyaq.io.files import StrPath, write_atomically


def write_compact_parquet(table: pa.Table, path: StrPath) -> None:
    with write_atomically(path) as temporary_path:
        pq.write_table(
            table, temporary_path, compression="zstd", compression_level=19, use_dictionary=False
        )
