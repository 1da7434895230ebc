"""Parquet tables with 1 row for each input row."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import numpy as np
import pyarrow as pa

from siyaq.io.files import StrPath
from siyaq.io.shards import read_range
from siyaq.io.table_writer import write_table

type Columns = Mapping[str, np.ndarray]


def write_row_table(documents_path: StrPath, chunks: Iterable[Columns], path: StrPath) -> None:
    """Write the documents' `id` and `chunks` of consecutive rows. A negative integer is null."""
    tables = _iter_tables_with_ids(documents_path, chunks)
    first = next(tables)
    write_table(chain([first], tables), path, first.schema)


def _iter_tables_with_ids(documents_path: StrPath, chunks: Iterable[Columns]) -> Iterator[pa.Table]:
    rows = range(0)
    for columns in chunks:
        arrays = list(map(_to_arrow_array, columns.values()))
        rows = range(rows.stop, rows.stop + len(arrays[0]))
        ids = read_range(documents_path, "id", rows)
        yield pa.Table.from_arrays([ids, *arrays], ["id", *columns])


def _to_arrow_array(values: np.ndarray) -> pa.Array:
    if values.dtype.kind == "i":
        return pa.array(values, pa.int64(), mask=values < 0)
    return pa.array(values, pa.string())
