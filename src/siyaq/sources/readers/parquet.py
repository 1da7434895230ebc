"""Parquet files, of which only the selected columns are read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from siyaq.errors import SiyaqError
from siyaq.io.files import create_expansion_error, get_expansion_limit
from siyaq.sources.table import NumberedRows, Table

MAX_ROWS_PER_READ = 256
LIST_ITEM_OVERHEAD = 8  # bytes that an item of a list counts for in addition to its text

# Without a buffer size, Arrow would load a whole row group, which may be the whole file.
_READ_OPTIONS = {
    "buffer_size": 1 << 20,
    "pre_buffer": False,
    "page_checksum_verification": True,
    "coerce_int96_timestamp_unit": "us",  # nanoseconds overflow outside the years 1677 to 2262
}


def read_parquet_table(path: Path) -> Table:
    """Return the file's table. Reading fails as soon as the data exceeds the expansion limit."""
    with _translate_errors(path):
        schema, metadata = pq.read_schema(path), pq.read_metadata(path)
        range_columns = _read_range_indexes(schema, metadata.num_rows)
        columns = [*schema.names, *range_columns]
        group_sizes = [
            metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups)
        ]
        size_limit = get_expansion_limit(path.stat().st_size)
    if sum(group_sizes) > size_limit:
        raise create_expansion_error(path)
    # Dictionary encoding may repeat, in every row, a value as large as its row group.
    batch_size = min(MAX_ROWS_PER_READ, size_limit // max([1, *group_sizes]))

    def iter_rows(column_indices: Sequence[int]) -> NumberedRows:
        names = [columns[index] for index in column_indices]
        with _translate_errors(path), pq.ParquetFile(path, **_READ_OPTIONS) as file:
            if any(size > size_limit for size in accumulate(_iter_list_sizes(path, file, names))):
                raise create_expansion_error(path)
            row_number, expanded_size = 1, 0
            stored_names = [name for name in dict.fromkeys(names) if name not in range_columns]
            # Spark, Hive and Impala store instants as INT96, which Arrow reads without a zone.
            utc_names = {leaf.path for leaf in file.schema if leaf.physical_type == "INT96"}
            for batch in file.iter_batches(batch_size, columns=stored_names):
                arrays = {name: _decode_dictionary(batch.column(name)) for name in stored_names}
                for name in utc_names & arrays.keys():
                    arrays[name] = arrays[name].cast(pa.timestamp("us", "UTC"))
                expanded_size += sum(array.nbytes for array in arrays.values())
                if expanded_size > size_limit:
                    raise create_expansion_error(path)
                rows = slice(row_number - 1, row_number - 1 + len(batch))
                values = [
                    arrays[name].to_pylist() if name in arrays else range_columns[name][rows]
                    for name in names
                ]
                yield from enumerate(zip(*values, strict=True), row_number)
                row_number += len(batch)

    return Table(str(path), columns, iter_rows)


def _read_range_indexes(schema: pa.Schema, row_count: int) -> dict[str, range]:
    """Return a data frame's named index if it is a range, which pandas stores only as metadata."""
    try:
        ranges = {
            str(index["name"]): range(index["start"], index["stop"], index["step"])
            for index in (schema.pandas_metadata or {}).get("index_columns", ())
            if isinstance(index, dict) and index["name"] not in (None, *schema.names)
        }
    except ValueError, KeyError, TypeError, AttributeError:
        raise pa.ArrowInvalid("its pandas metadata is invalid") from None
    # A program that filters or splits the rows may copy the metadata unchanged.
    return {name: values for name, values in ranges.items() if len(values) == row_count}


def _iter_list_sizes(path: Path, file: pq.ParquetFile, names: list[str]) -> Iterator[int]:
    """Yield byte counts that sum to the size of the lists in `names`, without expanding them.

    One cell may contain any number of items. The counts from the metadata come first, so that the
    caller can stop before any item is read.
    """
    metadata, prefixes = file.metadata, tuple(f"{name}." for name in names)
    chunks = [
        (group_index, metadata.row_group(group_index).column(leaf_index))
        for leaf_index, leaf in enumerate(file.schema)
        if leaf.max_repetition_level and f"{leaf.path}.".startswith(prefixes)
        for group_index in range(metadata.num_row_groups)
    ]
    yield from (LIST_ITEM_OVERHEAD * chunk.num_values for _, chunk in chunks)
    for group_index, chunk in chunks:
        # Arrow cannot preserve the dictionary of a chunk that falls back to a delta encoding.
        is_delta = any(encoding.startswith("DELTA") for encoding in chunk.encodings)
        if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page and not is_delta:
            leaves = [chunk.path_in_schema]
            with pq.ParquetFile(path, metadata=metadata, read_dictionary=leaves) as encoded_file:
                column = encoded_file.read_row_group(group_index, leaves)[0]
                yield from map(_count_decoded_bytes, column.chunks)


def _count_decoded_bytes(array: pa.Array) -> int:
    if pa.types.is_struct(array.type):
        return sum(map(_count_decoded_bytes, array.flatten()))
    if pa.types.is_nested(array.type):
        return _count_decoded_bytes(array.values)
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices), min_count=0).as_py()
    return array.nbytes


def _decode_dictionary(array: pa.Array) -> pa.Array:
    return array.dictionary_decode() if pa.types.is_dictionary(array.type) else array


@contextmanager
def _translate_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise SiyaqError(f"Cannot read {path} as Parquet: {str(error).splitlines()[0]}") from None
