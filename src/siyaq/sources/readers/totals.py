"""Removal of the row of totals that spreadsheets have below a table."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from siyaq.sources.fields import normalize_name
from siyaq.sources.layouts.layout import SkipReason
from siyaq.sources.table import NumberedRows, Table

LABEL_COLUMN_COUNT = 3  # the label may follow empty columns

_LABEL = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|(?:ال)?(?:مجموع|[إا]جمالي)(?: الكلي| العام)?"
    r"|[合总總][计計]|汇总)"
    r"(?: ?[:：])?(?: ?\(?[\d,.]+(?: rows| posts)?\)?)?"
)
_NUMBER = re.compile(r"[-+$€£¥\d\s,.'%]*")


def is_total_row(cells: Sequence[Any]) -> bool:
    """Return whether the first non-empty cell is a label such as "Total", and the rest numbers."""
    label, *values = [name for name in map(normalize_name, cells) if name] or [""]
    return bool(_LABEL.fullmatch(label)) and all(map(_NUMBER.fullmatch, values))


def remove_total_row(table: Table) -> Table:
    """Return `table` without its last row, if that is a row of totals."""
    names = list(map(normalize_name, table.columns))
    if sum(map(bool, names)) < 2:
        return table  # a single column has nothing to total
    id_indices = [index for index, name in enumerate(names) if name == "id"]

    def iter_rows(column_indices: Sequence[int]) -> NumberedRows:
        leading_indices = range(min(LABEL_COLUMN_COUNT, len(names)))
        indices = [*column_indices, *sorted({*leading_indices, *id_indices} - {*column_indices})]
        previous_row = None
        for row in table.iter_rows(indices):
            if previous_row:
                yield previous_row[0], previous_row[1][: len(column_indices)]
            previous_row = row
        if not previous_row:
            return
        cells = dict(sorted(zip(indices, previous_row[1], strict=True), key=lambda pair: pair[0]))
        # A post whose text is "Total" still has an id.
        has_id = any(normalize_name(cells[index]).isdecimal() for index in id_indices)
        if is_total_row(list(cells.values())) and not has_id:
            table.skipped_counts[SkipReason.TOTAL] += 1
        else:
            yield previous_row[0], previous_row[1][: len(column_indices)]

    return replace(table, iter_rows=iter_rows)
