"""Streaming of any source as batches of documents with unique ids, strings and timestamps."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from siyaq.errors import SiyaqError
from siyaq.io.files import MAX_LINE_LENGTH, MAX_TEXT_LENGTH
from siyaq.sources.arrow import create_string_array, create_timestamp_array
from siyaq.sources.cells import ID_ERROR_HINT, CellConverter
from siyaq.sources.columns import get_column_index, select_columns
from siyaq.sources.dates import DateParser
from siyaq.sources.fields import normalize_name
from siyaq.sources.ids import DuplicateIdDetector, IdConflictError
from siyaq.sources.layouts.layout import SkipReason
from siyaq.sources.paths import list_locations, list_part_paths
from siyaq.sources.readers.dispatch import open_table
from siyaq.sources.settings import ROLES, Source, is_database, validate_source
from siyaq.sources.snapshot import get_source_location
from siyaq.sources.table import Table
from siyaq.utils.logging import logger

ROWS_PER_BATCH = 16_384
CHARACTERS_PER_BATCH = 16_000_000
ROWS_PER_PART = 1 << 40  # a row's position is its part's index times this, plus its number


@dataclass
class ReadSummary:
    """The paths and layouts that were read, and the number of rows omitted, by `SkipReason`."""

    files: list[str] = field(default_factory=list)
    layouts: list[str] = field(default_factory=list)
    skipped_counts: Counter[str] = field(default_factory=Counter)

    def format_skipped_counts(self) -> str:
        counts = (+self.skipped_counts).items()
        return ", ".join(f"{reason.replace('_', ' ')}: {count:,}" for reason, count in counts)


def read_batches(
    source: Source, timezone: str = "UTC", summary: ReadSummary | None = None
) -> Iterator[pa.RecordBatch]:
    """Stream a source in batches of bounded size.

    Args:
        source: The config's `source` block.
        timezone: The IANA time zone of the date column, and of dates that have no offset.
        summary: Is updated with what was read and omitted.

    Yields:
        Record batches with the columns of documents.parquet, in the source's row order.

    Raises:
        SiyaqError: If the source is unreadable or empty, or has an invalid row.
    """
    validate_source(source)
    summary = summary or ReadSummary()
    reader = _SourceReader(source, timezone, summary)
    yield from reader.iter_batches()
    skipped = summary.format_skipped_counts()
    if not reader.row_count:
        details = f" other than those skipped ({skipped})" if skipped else ""
        raise SiyaqError(f"{reader.name} has no rows{details}")
    if skipped:
        logger.warning(f"Skipped {summary.skipped_counts.total():,} rows ({skipped})")
    if placeholder_count := sum(p.placeholder_count for p in reader.date_parsers.values()):
        logger.warning(
            f"{placeholder_count:,} of {reader.row_count:,} dates are placeholders, and "
            "are treated as missing"
        )


def read_table(table: Table, source: Source, timezone: str) -> pa.Table:
    """Convert a nonempty table in memory as `read_batches` would. `source` selects the columns."""
    return pa.Table.from_batches(
        _SourceReader(source, timezone, ReadSummary(), table).iter_batches()
    )


class _SourceReader:
    """Reads the parts of a source, which are its files, its database or `table`, as 1 table."""

    def __init__(
        self, source: Source, timezone: str, summary: ReadSummary, table: Table | None = None
    ):
        self.name = table.name if table else get_source_location(source)
        self._table = table
        self.row_count = 0
        self.date_parsers: dict[str, DateParser] = {}
        self._source = source
        self._timezone = timezone
        self._summary = summary
        self._detector = DuplicateIdDetector()
        self._row_prefixes: dict[int, str] = {}
        self._parts = [source]
        self._has_parts = False
        if not table and not is_database(source):
            paths = list_part_paths(source)
            summary.files = list(map(str, paths))
            self._parts = [{**source, "path": path} for path in summary.files]
            self._has_parts = len(paths) > 1 or paths != list(map(Path, list_locations(source)))

    def iter_batches(self) -> Iterator[pa.RecordBatch]:
        # A column that only some files have is null in the rows of the others.
        selections = [item for _, item in self._iter_tables()] if self._has_parts else []
        all_names = list(dict.fromkeys(chain.from_iterable(selections)))
        all_names.sort(key=lambda name: ROLES.index(name) if name in ROLES else len(ROLES))
        has_ids = any(selection["id"] for selection in selections)
        for part_index, part in enumerate(self._parts):
            # The rows are read inside the reader's context, which converts its driver's errors.
            with self._open_part(part) as table:
                if table:
                    yield from self._iter_part_batches(part_index, table, all_names, has_ids)

    def _iter_part_batches(
        self, part_index: int, table: Table, column_names: list[str], has_ids: bool
    ) -> Iterator[pa.RecordBatch]:
        selection = select_columns(table, self._parts[part_index])
        self._report_table(part_index, table)
        indices = list(dict.fromkeys(chain(selection["text"], *selection.values())))
        for row_numbers, rows in _iter_row_batches(table, indices):
            converter = CellConverter(table, row_numbers, self._source.get("encoding", "utf-8"))
            cells = dict(zip(indices, zip(*rows, strict=True), strict=True))
            columns = self._convert_columns(converter, selection, cells)
            if has_ids or selection["id"]:
                columns = self._remove_repeats(part_index, table, row_numbers, columns)
            if columns["id"]:
                self.row_count += len(columns["id"])
                yield self._create_batch(columns, column_names or list(columns))
        self._summary.skipped_counts += table.skipped_counts

    def _iter_tables(self) -> Iterator[tuple[Table, dict[str, list[int]]]]:
        """Yield each part's table and selected columns."""
        for part in self._parts:
            with self._open_part(part) as table:
                if table:
                    yield table, select_columns(table, part)

    @contextmanager
    def _open_part(self, part: Source) -> Iterator[Table | None]:
        """Yield the part's table, or None for an empty file among several."""
        if self._table:
            yield self._table
            return
        if self._has_parts and is_database(part):
            raise SiyaqError(f"{part['path']} is a database, so it must be the only source.path")
        with open_table(part, self._has_parts, self._timezone) as table:
            is_empty = self._has_parts and not any(map(normalize_name, table.columns))
            yield None if is_empty else table

    def _report_table(self, part_index: int, table: Table) -> None:
        self._row_prefixes[part_index] = f"{table.name}, {table.unit}"
        if not self._has_parts:
            self.name = table.name
        if table.layout_name and table.layout_name not in self._summary.layouts:
            self._summary.layouts.append(table.layout_name)
            logger.warning(
                f"Reading {table.name} as {table.layout_name}; set source.format to override"
            )

    def _convert_columns(
        self,
        converter: CellConverter,
        selection: dict[str, list[int]],
        cells: Mapping[int, Sequence[Any]],
    ) -> dict[str, Sequence[Any]]:
        columns: dict[str, Sequence[Any]] = {}
        for name, indices in selection.items():
            if name == "id" and indices:
                columns[name] = converter.convert_ids([cells[index] for index in indices])
            elif name == "id":
                start = self.row_count + 1
                columns[name] = list(map(str, range(start, start + len(converter.row_numbers))))
            elif name == "date":
                parser = self._get_date_parser(converter.table.timezone or self._timezone)
                columns[name] = converter.map_cells(parser.parse_cell, cells[indices[0]])
            elif name == "text":
                columns[name] = converter.convert_texts(cells[indices[0]])
            else:
                columns[name] = converter.convert_values(cells[indices[0]])
        return columns

    def _get_date_parser(self, timezone: str) -> DateParser:
        if timezone not in self.date_parsers:
            date_order = self._source.get("date_order")
            self.date_parsers[timezone] = DateParser(timezone, date_order, self._iter_date_cells)
        return self.date_parsers[timezone]

    def _iter_date_cells(self) -> Iterator[Any]:
        for table, selection in self._iter_tables():
            if "date" in selection:
                yield from (cells[0] for _, cells in table.iter_rows(selection["date"]))

    def _remove_repeats(
        self,
        part_index: int,
        table: Table,
        row_numbers: list[int],
        columns: dict[str, Sequence[Any]],
    ) -> dict[str, Sequence[Any]]:
        """Keep the first row with each id. Other columns, such as a like count, may differ."""
        contents = zip(columns["text"], columns.get("label", repeat(None)), strict=False)
        positions = np.array(row_numbers, np.int64) + part_index * ROWS_PER_PART
        try:
            indices = self._detector.add_rows(columns["id"], contents, positions).tolist()
        except IdConflictError as conflict:
            first_part_index, first_number = divmod(conflict.first_position, ROWS_PER_PART)
            second_number = row_numbers[conflict.index]
            rows = (
                f"{table.name}: {table.unit} {first_number} and {table.unit} {second_number}"
                if first_part_index == part_index
                else f"{self._row_prefixes[first_part_index]} {first_number} and "
                f"{table.format_location(second_number)}"
            )
            raise SiyaqError(
                f"{rows} both have the id {columns['id'][conflict.index]!r}, but different "
                f"{'texts or labels' if 'label' in columns else 'texts'}. {ID_ERROR_HINT}"
            ) from None
        if len(indices) == len(row_numbers):
            return columns
        self._summary.skipped_counts[SkipReason.REPEAT] += len(row_numbers) - len(indices)
        return {name: [values[index] for index in indices] for name, values in columns.items()}

    def _create_batch(self, columns: dict[str, Sequence[Any]], names: list[str]) -> pa.RecordBatch:
        nulls = [None] * len(columns["id"])
        arrays = [
            create_timestamp_array(columns.get(name, nulls), self._timezone)
            if name == "date"
            else create_string_array(columns.get(name, nulls))
            for name in names
        ]
        return pa.RecordBatch.from_arrays(arrays, names)


def read_source_stopwords(source: Source) -> list[str]:
    """Return the sorted, distinct words in the database columns that `source.stopwords` names."""
    words: set[str] = set()
    for table_name, column in source.get("stopwords", {}).items():
        from siyaq.sources.readers.database import open_database_table  # slow to import

        with open_database_table(source, table_name) as table:
            column_index = get_column_index(table, column, "source.stopwords")
            for row_numbers, rows in _iter_row_batches(table, [column_index]):
                converter = CellConverter(table, row_numbers, source.get("encoding", "utf-8"))
                values = converter.convert_values([row[0] for row in rows])
                words.update(" ".join(word.split()) for word in values if word)
    return sorted(words)


def _iter_row_batches(
    table: Table, column_indices: Sequence[int]
) -> Iterator[tuple[list[int], list[Sequence[Any]]]]:
    """Yield row numbers and rows in batches of bounded size. The first column must be the text."""
    row_numbers, rows, character_count = [], [], 0
    for row_number, cells in table.iter_rows(column_indices):
        row_length = 0
        for cell in cells:  # kept columns count too, as an Arrow array holds at most 2 GB
            if isinstance(cell, str | bytes):
                row_length += len(cell)
            elif isinstance(cell, list | dict):
                row_length += len(str(cell))
        if row_length > MAX_TEXT_LENGTH:
            _validate_row_length(table.format_location(row_number), cells[0], row_length)
        character_count += row_length
        row_numbers.append(row_number)
        rows.append(cells)
        if len(rows) == ROWS_PER_BATCH or character_count > CHARACTERS_PER_BATCH:
            yield row_numbers, rows
            row_numbers, rows, character_count = [], [], 0
    if rows:
        yield row_numbers, rows


def _validate_row_length(location: str, text: Any, row_length: int) -> None:
    if isinstance(text, str | bytes) and len(text) > MAX_TEXT_LENGTH:
        raise SiyaqError(f"{location}: a text has more than {MAX_TEXT_LENGTH:,} characters")
    if row_length > MAX_LINE_LENGTH:
        raise SiyaqError(
            f"{location}: the selected cells have more than {MAX_LINE_LENGTH:,} characters"
        )
