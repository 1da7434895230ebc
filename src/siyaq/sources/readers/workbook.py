"""Excel workbooks as sources: selection of the sheet and of its header row."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from siyaq.errors import SiyaqError
from siyaq.io.workbook import iter_sheet_rows, open_workbook
from siyaq.sources.settings import Source
from siyaq.sources.table import MAX_HEADER_ROW, NumberedRows, Table, find_header, normalize_name


@contextmanager
def open_workbook_table(path: Path, source: Source) -> Iterator[Table]:
    """Yield the sheet that `source.table` names, or the only visible one with the text column."""
    with open_workbook(path) as workbook:
        first_rows = {
            sheet.title: [
                cells for _, cells in islice(iter_sheet_rows(path, sheet), MAX_HEADER_ROW)
            ]
            for sheet in _list_candidate_sheets(path, workbook, source)
        }
        text_column = source.get("text", "text")
        title = _select_sheet(path, first_rows, text_column)
        header_index, _ = find_header(first_rows[title], text_column)
        header = first_rows[title][header_index] if first_rows[title] else []

        def iter_rows(column_indices: Sequence[int]) -> NumberedRows:
            rows = iter_sheet_rows(path, workbook[title])
            for row_number, cells in islice(rows, header_index + 1, None):
                if any(cell not in (None, "") for cell in cells):
                    yield row_number, [cells[i] if i < len(cells) else None for i in column_indices]

        yield Table(str(path), ["" if cell is None else str(cell) for cell in header], iter_rows)


def _list_candidate_sheets(path: Path, workbook: Any, source: Source) -> list[Any]:
    if "table" not in source:
        visible_sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        return visible_sheets or workbook.worksheets
    requested_title = normalize_name(source["table"])
    sheets = [
        sheet for sheet in workbook.worksheets if normalize_name(sheet.title) == requested_title
    ]
    if not sheets:
        titles = ", ".join(sheet.title for sheet in workbook.worksheets)
        raise SiyaqError(f"{path} has no sheet {source['table']!r}: its sheets are {titles}")
    return sheets


def _select_sheet(path: Path, first_rows: dict[str, list[Any]], text_column: str) -> str:
    """Return the title of the sheet with `text_column`, or else of the one with the most rows."""
    titles = [title for title, rows in first_rows.items() if find_header(rows, text_column)[1]]
    if len(titles) > 1:
        raise SiyaqError(
            f"{path} has posts on the sheets {', '.join(titles)}: set source.table to one of them"
        )
    return titles[0] if titles else max(first_rows, key=lambda title: len(first_rows[title]))
