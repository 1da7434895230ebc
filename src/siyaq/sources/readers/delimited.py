"""CSV and TSV files. The row that names the text column determines the header and delimiter."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from siyaq.errors import SiyaqError
from siyaq.io.files import MAX_TEXT_LENGTH
from siyaq.sources.readers.plain_text import read_source_lines
from siyaq.sources.readers.totals import is_total_row
from siyaq.sources.settings import Source
from siyaq.sources.table import MAX_HEADER_ROW, NumberedRows, Table, find_header, normalize_name

MAX_HEADER_LINE_LENGTH = 100_000

_DELIMITERS = ",\t;|"
_SINGLE_COLUMN_DELIMITER = "\x1f"  # a control character that texts do not contain
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')

type _NumberedRecords = Iterator[tuple[int, list[str]]]


class _Header(NamedTuple):
    cells: list[str]
    last_line_number: int
    delimiter: str
    has_space_after_delimiter: bool = False


def read_delimited_table(path: Path, source: Source) -> Table:
    """Return the table below the header, without blank rows and repeated headers."""
    csv.field_size_limit(MAX_TEXT_LENGTH)
    header = _detect_header(path, source)
    column_count = len(header.cells)
    names = [normalize_name(cell) for cell in header.cells]
    named_width = max((index + 1 for index, name in enumerate(names) if name), default=0)
    text_name = normalize_name(source.get("text", "text"))
    # A row may omit trailing empty cells, but one with fewer cells than this is malformed.
    min_cell_count = max(
        names.index(text_name) + 1 if text_name in names else 0, min(2, named_width)
    )

    def iter_rows(column_indices: Sequence[int]) -> NumberedRows:
        records = _parse_body(path, source, header)
        for line_number, cells in records:
            if not cells or (column_count > 1 and not any(map(str.strip, cells))):
                continue
            if len(cells) != column_count:
                is_too_short = len(cells) < min_cell_count and (
                    not is_total_row(cells) or any("".join(row).strip() for _, row in records)
                )
                if is_too_short or any(map(str.strip, cells[column_count:])):
                    raise SiyaqError(
                        f"{path}, line {line_number}: {len(cells)} cells, but the header has "
                        f"{column_count}. Quote texts that contain {header.delimiter!r} or a line "
                        "break"
                    )
                cells += [""] * (column_count - len(cells))
            is_repeated_header = (  # as in concatenated files
                named_width != 1
                and cells[1] == header.cells[1]
                and list(map(normalize_name, cells)) == names
            )
            if not is_repeated_header:
                yield line_number, [cells[index] for index in column_indices]

    return Table(str(path), header.cells, iter_rows, "line")


def _detect_header(path: Path, source: Source) -> _Header:
    first_lines = islice(read_source_lines(path, source), MAX_HEADER_ROW)
    lines = [line[:MAX_HEADER_LINE_LENGTH] for line in first_lines]
    candidates = sorted(_iter_header_candidates(lines), key=lambda row: row.last_line_number)
    if not candidates:
        return _Header([], 0, ",")
    index, _ = find_header([row.cells for row in candidates], source.get("text", "text"))
    cells, last_line_number, delimiter, _ = candidates[index]
    if len(cells) == 1:
        return _Header(cells, last_line_number, _SINGLE_COLUMN_DELIMITER)
    has_spaces = lines[last_line_number - 1].count(f"{delimiter} ") == len(cells) - 1
    return _Header(cells, last_line_number, delimiter, has_spaces)


def _iter_header_candidates(lines: list[str]) -> Iterator[_Header]:
    """Yield every row of `lines`, parsed with each delimiter."""
    for delimiter in _DELIMITERS:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        yield from (_Header(cells, reader.line_num, delimiter) for cells in reader)


def _parse_body(path: Path, source: Source, header: _Header) -> _NumberedRecords:
    def iter_body_lines() -> Iterator[str]:
        return islice(read_source_lines(path, source), header.last_line_number, None)

    tab_count = len(header.cells) - 1
    if header.delimiter == "\t" and all(
        line.count("\t") == tab_count or line.isspace() for line in iter_body_lines()
    ):
        return _parse_single_line_records(iter_body_lines(), header.last_line_number + 1)
    return _parse_quoted_records(path, iter_body_lines(), header)


def _parse_single_line_records(lines: Iterable[str], first_line_number: int) -> _NumberedRecords:
    """Split at tabs. Each line is a whole row, so a text may start with an unmatched quote."""
    for line_number, line in enumerate(lines, first_line_number):
        cells = line.rstrip("\r\n").split("\t")
        if '"' in line:
            cells = [
                cell[1:-1].replace('""', '"') if _QUOTED_CELL.fullmatch(cell) else cell
                for cell in cells
            ]
        yield line_number, cells


def _parse_quoted_records(path: Path, lines: Iterable[str], header: _Header) -> _NumberedRecords:
    reader = csv.reader(
        lines,
        delimiter=header.delimiter,
        skipinitialspace=header.has_space_after_delimiter,
        strict=True,
    )
    line_number = first_line_number = header.last_line_number + 1
    try:
        for cells in reader:
            yield line_number, cells
            line_number = first_line_number + reader.line_num
    except csv.Error as error:
        cause = (
            f"a cell has more than {MAX_TEXT_LENGTH:,} characters"
            if "field limit" in str(error)
            else "unmatched quote character, or one that is not doubled within a quoted cell"
        )
        raise SiyaqError(f"{path}, line {line_number}: {cause}") from None
