"""CSV files that Excel opens as UTF-8, and in which no text is evaluated as a formula."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import batched
from typing import Any

import pyarrow as pa

from siyaq.io.files import StrPath, write_atomically
from siyaq.io.text_columns import format_lines, is_numeric, map_distinct

ROWS_PER_BATCH = 10_000

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_NEEDS_QUOTES = re.compile('[",\r\n]')


def escape_formula(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def write_csv_columns(
    path: StrPath, header: Sequence[str], batches: Iterable[Sequence[pa.Array]]
) -> None:
    """Write batches of columns, after a byte-order mark that tells Excel the encoding."""
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        file.write(f"{','.join(map(_format_cell, header))}\r\n".encode("utf-8-sig"))
        for columns in batches:
            file.write(format_lines(",", map(_format_column, columns), "\r\n"))


def write_csv(path: StrPath, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write rows of Python values with `write_csv_columns`. None and NaN become empty cells."""
    batches = batched(rows, ROWS_PER_BATCH, strict=False)
    columns = ([_to_string_array(values) for values in zip(*b, strict=True)] for b in batches)
    write_csv_columns(path, header, columns)


def _to_string_array(values: Iterable[Any]) -> pa.Array:
    def is_missing(value: Any) -> bool:
        return value is None or (isinstance(value, float) and math.isnan(value))

    return pa.array([None if is_missing(value) else str(value) for value in values], pa.string())


def _format_column(column: pa.Array) -> pa.Array:
    if is_numeric(column):
        return column
    return map_distinct(lambda value: _format_cell(str(value)), column)


def _format_cell(text: str) -> str:
    text = escape_formula(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
