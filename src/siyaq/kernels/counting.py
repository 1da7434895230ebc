"""Count tables and their histograms."""

import numpy as np
from numpy.typing import DTypeLike

from siyaq.kernels.arrays import allocate_aligned_zeros
from siyaq.kernels.compilation import kernel
from siyaq.kernels.vectors import LANES, load_vector, mask_lanes_below, pop_lowest_bit, splat


def count_pairs(
    rows: np.ndarray,
    columns: np.ndarray,
    row_count: int,
    column_count: int,
    dtype: DTypeLike = np.int32,
) -> np.ndarray:
    """Return the contingency table of the pairs (`rows[i]`, `columns[i]`)."""
    table = allocate_aligned_zeros((row_count, column_count), dtype)
    _accumulate_pairs(table, rows, columns)
    return table


@kernel
def _accumulate_pairs(table: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
    for i in range(rows.size):
        table[rows[i], columns[i]] += 1


@kernel
def sum_rows_by_group(table: np.ndarray, row_groups: np.ndarray, group_count: int) -> np.ndarray:
    sums = np.zeros((group_count, table.shape[1]), table.dtype)
    for row in range(len(table)):
        group_sums, counts = sums[row_groups[row]], table[row]
        for k in range(counts.size):
            group_sums[k] += counts[k]
    return sums


@kernel
def accumulate_histograms(counts: np.ndarray, histograms: np.ndarray, per_column: bool) -> None:
    """Add each positive count to its column's histogram, or to histogram 0 unless `per_column`.

    Most counts are 0, and are skipped 16 at a time. Bin 0 is therefore meaningless.
    """
    width = counts.shape[1]
    for row in range(len(counts)):
        for start in range(0, width - LANES + 1, LANES):
            nonzero = mask_lanes_below(splat(0), load_vector(counts, row * width + start))
            while nonzero:
                k, nonzero = pop_lowest_bit(nonzero)
                histograms[(start + k) * per_column, counts[row, start + k]] += 1
        for k in range(width & -LANES, width):
            histograms[k * per_column, counts[row, k]] += 1
