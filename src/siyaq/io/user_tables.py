"""Reading of small user-supplied tables, such as word lists, from text files and workbooks."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from siyaq.errors import SiyaqError
from siyaq.io.csv_writer import escape_formula
from siyaq.io.files import StrPath, read_numbered_lines

SAMPLE_LINE_COUNT = 1000  # lines from which the delimiter is detected
# In lower case, `total` is an ordinary entry.
TOTAL_LABEL = re.compile(
    "(?:(?:Grand )?Totals?|Grand total|(?:GRAND )?TOTALS?"
    "|المجموع|الإجمالي|الاجمالي|[合总總][计計])[:：]?"
)


def read_rows(
    path: StrPath,
    comment_prefixes: tuple[str, ...] = ("#",),
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the stripped cells of each row, except blank rows and comments.

    Trailing empty cells are dropped, and so is a last row of totals.

    Args:
        path: A workbook, or a text file delimited by tabs, commas or semicolons.
        comment_prefixes: The prefixes that mark a row as a comment.
    """
    rows = _read_stripped_rows(path, comment_prefixes)
    for row, next_row in pairwise(chain(rows, [None])):
        if row and (next_row or not _is_total_row(row[1])):
            yield row


def _is_total_row(cells: list[str]) -> bool:
    label, *numbers = re.split(r"[\s:：]+(?=\d)", " ".join(cells).strip())
    return bool(numbers and TOTAL_LABEL.fullmatch(label)) and all(
        re.fullmatch(r"[\d.,%]+", number) for number in numbers
    )


def _read_stripped_rows(
    path: StrPath, comment_prefixes: tuple[str, ...]
) -> Iterator[tuple[int, list[str]]]:
    rows: Iterable[tuple[int, Sequence[Any]]]
    if Path(path).suffix.lower() == ".xlsx":
        from siyaq.io.workbook import iter_first_sheet_rows  # openpyxl is slow to import

        rows = iter_first_sheet_rows(Path(path))
    else:
        rows = _read_delimited_rows(path, comment_prefixes)
    for line_number, row in rows:
        cells = ["" if cell is None else _unescape_formula(str(cell)).strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not cells[0].startswith(comment_prefixes):
            yield line_number, cells


def read_records(
    path: StrPath,
    required: Sequence[str],
    optional: Sequence[str] = (),
    comment_prefixes: tuple[str, ...] = ("#",),
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number and the cells, by column name, of each row below the header.

    Args:
        path: A file that `read_rows` accepts.
        required: Lower-case column names. The header is the first row that contains all of them,
            in any order and letter case.
        optional: Lower-case names of further columns. An absent column gives "" in every row.
        comment_prefixes: The prefixes that mark a row as a comment.
    """
    rows = read_rows(path, comment_prefixes)
    for _, cells in rows:
        header = [cell.casefold() for cell in cells]
        if set(required) <= set(header):
            break
    else:
        raise SiyaqError(f"{path} has no header row with the columns {', '.join(required)}")
    for line_number, cells in rows:
        if len(cells) > len(header):
            raise SiyaqError(
                f"{path}, line {line_number}: {len(cells)} cells, but the header has {len(header)}"
            )
        record = dict(zip(header, cells, strict=False))
        yield line_number, {name: record.get(name, "") for name in (*required, *optional)}


def _unescape_formula(cell: str) -> str:
    """Invert `escape_formula`."""
    return cell[1:] if cell[:1] == "'" and escape_formula(cell[1:]) == cell else cell


def _read_delimited_rows(
    path: StrPath, comment_prefixes: tuple[str, ...]
) -> Iterator[tuple[int, list[str]]]:
    # Blank out comments before parsing, because their commas and quotes are not CSV syntax.
    lines = [
        "" if line.lstrip().startswith(comment_prefixes) else line
        for _, line in read_numbered_lines(path)
    ]
    if not {".csv", ".tsv"} & {suffix.lower() for suffix in Path(path).suffixes}:
        # Stop lists often include punctuation, where a quote character does not start a cell.
        lines = [line if any(map(str.isalnum, line)) else "" for line in lines]
    if lines and re.fullmatch("sep=.", lines[0]):  # Excel's delimiter declaration
        delimiter, lines[0] = lines[0][-1], ""
    else:
        delimiter = _detect_delimiter(lines)
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, strict=True)
    line_number = 1
    try:
        for row in reader:
            yield line_number, row
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise SiyaqError(
            f"{path}, line {line_number}: unmatched quote character ({error})"
        ) from None


def _detect_delimiter(lines: list[str]) -> str:
    """Return the delimiter that occurs outside quotes in the most lines."""
    unquoted_lines = [re.sub(r'"[^"]*"', "", line) for line in lines[:SAMPLE_LINE_COUNT]]
    return max("\t;,", key=lambda delimiter: sum(delimiter in line for line in unquoted_lines))
