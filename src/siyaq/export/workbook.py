"""An Excel workbook in which no text is converted to a number or a formula.

XlsxWriter creates the workbook with its headers. The rows are formatted by column and inserted,
because XlsxWriter's 5 microseconds per cell would make this the slowest step of a run.
"""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import NamedTemporaryFile
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from siyaq.export.sheets import Sheet
from siyaq.io.files import TEMPORARY_PREFIX, StrPath, write_atomically
from siyaq.io.text_columns import cast_to_text, format_lines, is_numeric, map_distinct

MAX_SHEET_ROWS = 1_048_575  # Excel's limit, without the header
MAX_CELL_LENGTH = 32_767  # UTF-16 code units
MAX_DOC_TOPIC_CELLS = 5_000_000  # a larger workbook is too slow to open
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_ESCAPE_PREFIX = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel writes control characters as _xHHHH_
_COLUMN_WIDTHS = {"text": 80, "words": 60, "date": 17, "name": 24, "main": 17, "gloss": 30}
_EXCEL_EPOCH = datetime(1899, 12, 30)
_MIN_DATE = datetime(1900, 3, 1)  # Excel's calendar has a spurious 29 February 1900


def write_workbook(sheets: Mapping[str, Sheet], path: StrPath) -> None:
    """Write `sheets` by title. Rows beyond `MAX_SHEET_ROWS` continue in `<title> 2`, and so on."""
    worksheets = {
        f"{title} {number}" if number > 1 else title: part
        for title, sheet in sheets.items()
        for number, part in enumerate(_split_sheet(sheet), start=1)
    }
    sheet_by_member = {
        f"xl/worksheets/sheet{number}.xml": sheet
        for number, sheet in enumerate(worksheets.values(), start=1)
    }
    template, date_style = _create_template(worksheets)
    with (
        write_atomically(path) as temporary_path,
        ZipFile(temporary_path, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for member in template.namelist():
            if member not in sheet_by_member:
                archive.writestr(member, template.read(member))
        for member, sheet in sheet_by_member.items():
            header, row_end, remainder = template.read(member).partition(b"</row>")
            # With a file of known size, zipfile uses ZIP64 only if needed. Some readers lack it.
            with NamedTemporaryFile(dir=Path(path).parent, prefix=TEMPORARY_PREFIX) as file:
                file.write(header + row_end)
                file.writelines(_format_rows(sheet, date_style))
                file.write(remainder[remainder.index(b"</sheetData>") :])
                file.flush()
                archive.write(file.name, member)


def _split_sheet(sheet: Sheet) -> Iterator[Sheet]:
    """Yield parts of at most `MAX_SHEET_ROWS` rows, which must be consumed in order."""
    batches, pending = iter(sheet.batches), list[Sequence[pa.Array]]()

    def take_rows(row_count: int) -> Iterator[Sequence[pa.Array]]:
        while row_count:
            batch = pending.pop() if pending else next(batches)
            if len(batch[0]) > row_count:
                pending.append([column[row_count:] for column in batch])
            yield [column[:row_count] for column in batch]
            row_count -= min(row_count, len(batch[0]))

    for start in range(0, max(sheet.row_count, 1), MAX_SHEET_ROWS):
        row_count = min(MAX_SHEET_ROWS, sheet.row_count - start)
        yield Sheet(sheet.header, row_count, take_rows(row_count))


def _create_template(sheets: Mapping[str, Sheet]) -> tuple[ZipFile, int]:
    """Return a workbook that has only the headers, and the index of its date style."""
    workbook = Workbook(file := io.BytesIO(), {"in_memory": True})
    header_format = workbook.add_format({"bold": True, "bottom": 1})
    date_format = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm"})
    for title, sheet in sheets.items():
        worksheet = workbook.add_worksheet(title)
        for index, name in enumerate(sheet.header):
            width = _COLUMN_WIDTHS.get(name.split("_")[0], max(11, len(name) + 3))
            worksheet.set_column(index, index, width)
            # XlsxWriter treats a string in these tags as rich text, and would not escape it.
            is_markup = name.startswith("<r>") and name.endswith("</r>")
            worksheet.write_string(0, index, _sanitize_text(name) + " " * is_markup, header_format)
        worksheet.freeze_panes(1, 1)
        worksheet.autofilter(0, 0, sheet.row_count, len(sheet.header) - 1)
        if sheet.row_count:  # a placeholder sets the sheet's dimensions and the style's index
            worksheet.write_blank(sheet.row_count, 0, None, date_format)
    workbook.close()
    return ZipFile(file), date_format.xf_index


def _format_rows(sheet: Sheet, date_style: int) -> Iterator[bytes]:
    first_row = 2
    for batch in sheet.batches:
        row_numbers = cast_to_text(np.arange(len(batch[0])) + first_row)
        first_row += len(row_numbers)
        cells = []
        for index, column in enumerate(batch):
            if is_numeric(column):
                content = ["><v>", cast_to_text(column), "</v>"]
            else:
                content = [map_distinct(lambda value: _format_cell(value, date_style), column)]
            start_tag = f'<c r="{xl_col_to_name(index)}', row_numbers, '"'
            # A null value makes the whole cell null, which `format_lines` omits.
            cells.append(pc.binary_join_element_wise(*start_tag, *content, "</c>", ""))
        yield format_lines("", ['<row r="', row_numbers, '">', *cells], terminator="</row>")


def _format_cell(value: object, date_style: int) -> str:
    """Return a cell's XML between its `r` attribute and its closing tag."""
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v>'
    if isinstance(value, datetime) and value >= _MIN_DATE:
        return f' s="{date_style}"><v>{(value - _EXCEL_EPOCH) / timedelta(days=1)}</v>'
    text = escape(_ESCAPE_PREFIX.sub("_x005F_", _sanitize_text(str(value))))
    return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'


def _sanitize_text(text: str) -> str:
    """Replace control characters, and truncate to `MAX_CELL_LENGTH`."""
    text = _CONTROL_CHARACTERS.sub(" ", text.replace("\r\n", "\n"))
    if len(text) * 2 > MAX_CELL_LENGTH:
        encoded = text.encode("utf-16-le")
        if len(encoded) > MAX_CELL_LENGTH * 2:
            return encoded[: (MAX_CELL_LENGTH - 1) * 2].decode("utf-16-le", "ignore") + "…"
    return text
