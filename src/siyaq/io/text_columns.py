"""Vectorised text formatting, for files with too many cells to format one at a time."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def cast_to_text(values: pa.Array | np.ndarray) -> pa.Array:
    """Format numbers in their shortest form. Floats repeat, so each value is formatted once."""
    column = pa.array(values)
    if not pa.types.is_floating(column.type):
        return column.cast(pa.string())
    encoded = column.dictionary_encode()
    return encoded.dictionary.cast(pa.string()).take(encoded.indices)


def is_numeric(column: pa.Array) -> bool:
    return pa.types.is_floating(column.type) or pa.types.is_integer(column.type)


def map_distinct(format_value: Callable[[Any], str], column: pa.Array) -> pa.Array:
    """Apply `format_value` once to each distinct non-null value of `column`."""
    encoded = column.dictionary_encode()
    texts = list(map(format_value, encoded.dictionary.to_pylist()))
    return pa.array(texts, pa.string()).take(encoded.indices)


def join_texts(texts: pa.Array, separator: str) -> bytes:
    joined = pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts), separator)
    return joined[0].as_buffer().to_pybytes()


def format_lines(separator: str, columns: Iterable[Any], terminator: str = "\n") -> bytes:
    """Return one line for each row of `columns`. A `str` column is repeated in every row."""
    fields = [column if isinstance(column, str) else cast_to_text(column) for column in columns]
    rows = pc.binary_join_element_wise(*fields, separator, null_handling="replace")
    return join_texts(rows, terminator) + terminator.encode() * bool(len(rows))
