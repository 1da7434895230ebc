"""Conversion of a source's cells to strings and ids."""

import json
import math
import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from siyaq.errors import SiyaqError
from siyaq.sources.table import Table

ID_ERROR_HINT = "Correct it, or set source.id to null to number the rows"


class CellConverter:
    """Converts the columns of one batch of rows. Errors name the row of the invalid cell."""

    def __init__(self, table: Table, row_numbers: list[int], encoding: str):
        self.table = table
        self.row_numbers = row_numbers
        self.encoding = encoding

    def map_cells(self, convert: Callable[[Any], Any], cells: Sequence[Any]) -> list[Any]:
        converted: list[Any] = []
        try:
            for cell in cells:
                converted.append(convert(cell))
        except SiyaqError as error:
            raise self._create_row_error(len(converted), str(error)) from None
        return converted

    def convert_texts(self, cells: Sequence[Any]) -> Sequence[str | None]:
        """Return the text column as strings, with whitespace and empty strings preserved."""
        return self._format_cells(self._format_text, cells)

    def convert_values(self, cells: Sequence[Any]) -> list[str | None]:
        """Return `cells` as stripped strings. Empty ones become None, so that all formats agree."""
        texts = self._format_cells(self._format_cell, cells)
        return [(text and text.strip()) or None for text in texts]

    def convert_ids(self, columns: list[Sequence[Any]]) -> list[Any]:
        """Return each row's id: its cells in the key's `columns`, joined by "/"."""
        parts = [self.convert_values(list(map(_format_binary_key, cells))) for cells in columns]
        ids = parts[0]
        if len(parts) > 1:
            escaped_parts = [
                [re.sub(r"[/\\]", r"\\\g<0>", cell or "") for cell in part] for part in parts
            ]
            ids = ["/".join(key) for key in zip(*escaped_parts, strict=True)]
        if None in ids:
            raise self._create_row_error(ids.index(None), f"the id is empty. {ID_ERROR_HINT}")
        return ids

    def _format_cells(
        self, format_cell: Callable[[Any], Any], cells: Sequence[Any]
    ) -> Sequence[Any]:
        return cells if set(map(type, cells)) == {str} else self.map_cells(format_cell, cells)

    def _format_text(self, cell: Any) -> str | None:
        if isinstance(cell, list | dict):
            raise SiyaqError(
                f"the text is {'a list' if isinstance(cell, list) else 'an object'}, not a string. "
                "Set source.text to the dotted path of a string, or source.format to the platform"
            )
        return self._format_cell(cell)

    def _format_cell(self, cell: Any) -> str | None:
        match cell:
            case None | str():
                return cell
            case bool() | list() | dict():
                return json.dumps(cell, ensure_ascii=False, default=str)
            case float():  # spreadsheets and data frames store integers as floats
                return None if math.isnan(cell) else str(int(cell) if cell.is_integer() else cell)
            case date():
                return str(cell).removesuffix(" 00:00:00")
            case bytes():
                try:
                    return cell.decode(self.encoding)
                except UnicodeError:
                    raise SiyaqError(
                        f"a cell is not valid {self.encoding}: set source.encoding"
                    ) from None
        return str(cell)

    def _create_row_error(self, index: int, cause: str) -> SiyaqError:
        return SiyaqError(f"{self.table.format_location(self.row_numbers[index])}: {cause}")


def _format_binary_key(cell: Any) -> Any:
    """Format unprintable bytes, such as a UUID, in hexadecimal, as database clients do."""
    if type(cell) is bytes and not (cell.isascii() and cell.decode().isprintable()):
        return cell.hex()
    return cell
