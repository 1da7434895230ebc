"""The interface that every reader implements, and the detection of header rows."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from siyaq.sources.fields import normalize_name
from siyaq.sources.layouts.detection import is_layout_header
from siyaq.sources.settings import ROLES

MAX_HEADER_ROW = 50

type NumberedRows = Iterator[tuple[int, Sequence[Any]]]


@dataclass
class Table:
    """A source's column names, and a function that streams its rows.

    Attributes:
        name: The description of the table in error messages.
        columns: The column names.
        iter_rows: Yields each row's number and its cells at the given column indices.
        unit: What a row number counts: "row", "line" or "file".
        primary_key: The columns that identify a row, if the source declares them.
        text_column_names: The default names of the text column, in order of precedence.
        layout_name: The layout that was detected, if the file is not a plain table.
        default_columns: The layout's column indices for roles that the config does not set.
        timezone: The IANA time zone of dates without an offset, if the source determines it.
        skipped_counts: The number of rows that `iter_rows` has omitted, by `SkipReason`.
    """

    name: str
    columns: Sequence[str]
    iter_rows: Callable[[Sequence[int]], NumberedRows]
    unit: str = "row"
    primary_key: Sequence[str] = ()
    text_column_names: Sequence[str] = ("text",)
    layout_name: str | None = None
    default_columns: Mapping[str, list[int]] = field(default_factory=dict)
    timezone: str | None = None
    skipped_counts: Counter[str] = field(default_factory=Counter)

    def format_location(self, row_number: int) -> str:
        """Return the prefix of an error message about a row, such as "posts.csv, line 12"."""
        return f"{self.name}, {self.unit} {row_number}"


def find_header(rows: Sequence[Sequence[Any]], text_column: str) -> tuple[int, bool]:
    """Return the index of the header among `rows`, and whether it contains `text_column`.

    The header is the first row that contains `text_column` or, for the default column, that has
    a layout's signature. Without such a row, it is the row with the most names.
    """
    row_names = [set(map(normalize_name, row)) - {""} for row in rows]
    text_name = normalize_name(text_column)
    candidates = [
        index
        for index, names in enumerate(row_names)
        if text_name in names or (text_name == "text" and is_layout_header(names))
    ]
    if not candidates:
        return max(range(len(rows)), key=lambda index: len(row_names[index]), default=0), False
    if len(row_names[candidates[0]]) == 1:  # possibly a title above an unambiguous header
        unambiguous = (index for index in candidates if len(row_names[index] & set(ROLES)) > 1)
        return next(unambiguous, candidates[0]), True
    return candidates[0], True
