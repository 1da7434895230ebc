"""Size-limited, streaming reading of Excel workbooks through openpyxl."""

import re
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from siyaq.errors import SiyaqError
from siyaq.io.files import create_expansion_error, get_expansion_limit
from siyaq.io.workbook_parts import WorkbookReader


@contextmanager
def open_workbook(path: Path, keep_formulas: bool = False) -> Iterator[Any]:
    """Yield a read-only workbook. A formula's cell has its cached result unless `keep_formulas`."""
    warnings.filterwarnings("ignore", module="openpyxl")  # about unsupported styles and extensions
    with ExitStack() as stack:
        with _translate_errors(path):
            file = stack.enter_context(path.open("rb"))  # given a path, openpyxl checks its suffix
            reader = WorkbookReader(file, keep_formulas)
            expanded_size = sum(member.file_size for member in reader.archive.infolist())
            if expanded_size > get_expansion_limit(path.stat().st_size):
                raise create_expansion_error(path)
            reader.read()
        if not reader.wb.worksheets:
            raise SiyaqError(f"{path} has no worksheet")
        yield reader.wb


def iter_sheet_rows(path: Path, sheet: Any) -> Iterator[tuple[int, Sequence[Any]]]:
    """Yield the 1-based number and the values of each row of `sheet`, in the workbook at `path`."""
    sheet.reset_dimensions()  # some programs store wrong dimensions, which would truncate the rows
    formula_rows = _iter_formula_rows(path, sheet.title)
    with _translate_errors(path):
        # A script that writes the text "=1+1" stores a formula whose result is missing or 0.
        is_uncalculated = sheet.parent.calculation.fullCalcOnLoad
        remaining_size = get_expansion_limit(path.stat().st_size)
        for row_number, row in enumerate(sheet.iter_rows(), 1):
            values = [_get_display_value(cell) for cell in row]
            # Any number of cells may refer to 1 shared string.
            remaining_size -= sum(len(value) for value in values if type(value) is str)
            if remaining_size < 0:
                raise create_expansion_error(path)
            if is_uncalculated and any(
                cell.value in (None, 0) and cell is not EMPTY_CELL for cell in row
            ):
                formulas = next(cells for number, cells in formula_rows if number == row_number)
                values = [
                    formula if value in (None, 0) else value
                    for value, formula in zip(values, formulas, strict=True)
                ]
            yield row_number, values


def iter_first_sheet_rows(path: Path) -> Iterator[tuple[int, Sequence[Any]]]:
    """Yield the 1-based number and the values of each row of the workbook's first sheet."""
    with open_workbook(path) as workbook:
        yield from iter_sheet_rows(path, workbook.worksheets[0])


def _iter_formula_rows(path: Path, title: str) -> Iterator[tuple[int, Sequence[Any]]]:
    with open_workbook(path, keep_formulas=True) as workbook:
        workbook[title].reset_dimensions()
        yield from enumerate(workbook[title].iter_rows(values_only=True), 1)


def _get_display_value(cell: Any) -> Any:
    if isinstance(cell.value, str) and "_x" in cell.value:
        # The escapes are UTF-16 code units: _x000D_ is a carriage return, and an emoji takes 2.
        return unescape(cell.value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value


@contextmanager
def _translate_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except SiyaqError:
        raise
    except BadZipFile, zlib.error, EOFError, LookupError, SyntaxError, TypeError, ValueError:
        raise SiyaqError(
            f"{path} is corrupt, password-protected, or not an .xlsx workbook"
        ) from None
    except OSError as error:
        raise SiyaqError(f"Cannot read {path}: {error.strerror or error}") from None
