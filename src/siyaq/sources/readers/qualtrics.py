"""Qualtrics' exports, in which the questions and their import ids follow the header."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any
from zoneinfo import available_timezones

from siyaq.errors import SiyaqError
from siyaq.sources.fields import normalize_name
from siyaq.sources.layouts.layout import SkipReason
from siyaq.sources.settings import Source
from siyaq.sources.table import NumberedRows, Table

_COLUMN_NAMES = {
    "id": ("id", "responseid"),
    "date": ("date", "recordeddate", "enddate", "startdate"),
    # A respondent's name or address must not reach a report unless the config selects it.
    "author": ("externalreference", "externaldatareference"),
}
# In order of precedence: a text entry question, an "Other" box, and any question.
_TEXT_COLUMN_PATTERNS = (r"QID\d+_TEXT", r"QID.*_TEXT", r"Q(?:ID)?\d.*")


def read_qualtrics_table(table: Table, source: Source) -> Table | None:
    """Return `table` without its extra header rows, or None if it is not from Qualtrics."""
    names = [normalize_name(name).replace(" ", "") for name in table.columns]
    is_forced = source.get("format") == "qualtrics"
    if not (is_forced or {"responseid", "recordeddate", "startdate"} & set(names)):
        return None
    first_rows = [cells for _, cells in islice(table.iter_rows(range(len(names))), 2)]
    metadata: list[dict[str, Any]] = []
    header_count = 0
    for index, cells in enumerate(first_rows):
        if any(row_metadata := list(map(_parse_metadata, cells))):
            metadata, header_count = row_metadata, index + 1
        elif index == 0 and "response id" in map(normalize_name, cells):
            header_count = 1  # a workbook has the questions, but no import ids
    if not (header_count or is_forced):
        return None

    default_columns = {
        role: [names.index(name) for name in candidates if name in names][:1]
        for role, candidates in _COLUMN_NAMES.items()
    }
    if "text" not in source and "text" not in names:
        import_ids = [str(item.get("ImportId")) for item in metadata] or table.columns
        questions = first_rows[0] if header_count else table.columns
        default_columns["text"] = _select_text_column(table, import_ids, questions)
    timezone = next((str(item["timeZone"]) for item in metadata if "timeZone" in item), None)

    def iter_rows(column_indices: Sequence[int]) -> NumberedRows:
        table.skipped_counts[SkipReason.HEADER] = header_count
        return islice(table.iter_rows(column_indices), header_count, None)

    return replace(
        table,
        iter_rows=iter_rows,
        layout_name="Qualtrics responses",
        default_columns={role: indices for role, indices in default_columns.items() if indices},
        timezone=timezone if timezone in available_timezones() else None,
    )


def _parse_metadata(cell: Any) -> dict[str, Any]:
    try:
        return json.loads(cell) if re.match(r'\s*\{\s*"ImportId"', str(cell)) else {}
    except ValueError, RecursionError:
        return {}


def _select_text_column(
    table: Table, import_ids: Sequence[str], questions: Sequence[Any]
) -> list[int]:
    for pattern in _TEXT_COLUMN_PATTERNS:
        indices = [index for index, name in enumerate(import_ids) if re.fullmatch(pattern, name)]
        if len(indices) > 1:
            choices = ", ".join(
                f"{table.columns[index]} ({' '.join(str(questions[index]).split())[:40]})"
                for index in indices[:20]
            )
            raise SiyaqError(
                f"{table.name} has answers to several questions: set source.text, or --text, to "
                f"one of {choices}"
            )
        if indices:
            return indices
    return []
