"""The table from which the page counts posts under any filter.

Its first records are the held posts. Each later record stands for all the other posts that have
its values, and their number is its `weight`. A value is a code plus 1, so that 0 means none.
"""

from collections.abc import Mapping

import numpy as np

from siyaq.report.blocks import Block, count_page_bytes, encode_array

# Above either limit, the page would open slowly or hold few texts, so it counts only held posts.
MAX_RECORDS, MAX_TABLE_BYTES = 2_000_000, 5_000_000


def encode_count_table(codes: Mapping[str, np.ndarray], held_rows: np.ndarray) -> dict[str, Block]:
    """Return a block for `weight`, and for each column of `codes`, which has every input row."""
    other_rows, weights = _group_other_rows(list(codes.values()), held_rows)

    def encode_records(record_count: int) -> dict[str, Block]:
        rows = np.concatenate([held_rows, other_rows[:record_count]])
        weight = np.concatenate([np.ones(len(held_rows), np.int64), weights[:record_count]])
        blocks = {name: encode_array(column[rows] + 1) for name, column in codes.items()}
        return blocks | {"weight": encode_array(weight)}

    if not len(held_rows):  # a private page has nothing else to count
        return encode_records(len(other_rows))
    if len(other_rows) <= MAX_RECORDS:
        blocks = encode_records(len(other_rows))
        if count_page_bytes(blocks) <= MAX_TABLE_BYTES:
            return blocks
    return encode_records(0)


def _group_other_rows(
    columns: list[np.ndarray], held_rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return 1 row of each distinct combination of values outside `held_rows`, and its count."""
    rows = np.delete(np.arange(len(columns[0])), held_rows)
    rows = rows[np.lexsort([column[rows] for column in columns])]
    is_first = np.zeros(len(rows), bool)
    is_first[:1] = True
    for column in columns:
        is_first[1:] |= np.diff(column[rows]) != 0
    starts = np.flatnonzero(is_first)
    return rows[starts], np.diff(starts, append=len(rows))
