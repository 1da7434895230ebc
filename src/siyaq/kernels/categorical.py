"""Branch-free draws from categorical distributions.

Weights are laid out in rows of 16 lanes, and a kernel stores each lane's cumulative sum down the
rows. A draw selects a lane by the last row, and then a row by that lane's sums.
"""

from typing import NamedTuple

import numpy as np

from siyaq.kernels.arrays import allocate_aligned_zeros, cache_by_thread, to_index
from siyaq.kernels.compilation import inlined
from siyaq.kernels.rng import draw_uniform_vector
from siyaq.kernels.vectors import (
    LANES,
    Vector,
    compute_prefix_sums,
    count_lanes_below,
    extract_lane,
    is_element_below,
    load_vector,
    select_lanes,
    splat,
    store_vector,
)

# Tokens that are drawn together, each from another document, so that their cache misses overlap.
TOKEN_BATCH_SIZE = LANES


class BatchScratch(NamedTuple):
    """The working memory of a batch of draws. A slot is a token's position in the batch."""

    inverse_totals: np.ndarray  # float32 (width,): 1 / (n_k + its prior), for the sweep's use
    sums: np.ndarray  # float32 (slots, ≥ width): each lane's cumulative sums down the rows
    lane_totals: np.ndarray  # float32 (slots, lanes)
    lane_draws: np.ndarray  # float32: each token's target within its lane, then each token's lane


def allocate_slot_rows(width: int) -> np.ndarray:
    """Return zeros for each slot. A row has an odd number of cache lines, so that sets differ."""
    return allocate_aligned_zeros((TOKEN_BATCH_SIZE, width | LANES), np.float32)


@cache_by_thread
def get_batch_scratch(width: int) -> BatchScratch:
    """Return this thread's working memory for sweeps over `width` topics."""
    return BatchScratch(
        allocate_aligned_zeros((width,), np.float32),
        allocate_slot_rows(width + LANES),  # the sparse sweep has a further row, for its prior
        allocate_slot_rows(LANES),
        np.empty(2 * TOKEN_BATCH_SIZE, np.float32),
    )


@inlined
def store_sums(scratch: BatchScratch, slot: int, k: int, sums: Vector) -> None:
    """Record each lane's sum of the slot's weights of the topics below `k + 16`."""
    store_vector(scratch.sums, slot * scratch.sums.shape[1] + k, sums)


@inlined
def store_totals(scratch: BatchScratch, slot: int, sums: Vector) -> None:
    """Record each lane's sum of all the slot's weights."""
    store_vector(scratch.lane_totals, slot * LANES, sums)


@inlined
def draw_batch(
    scratch: BatchScratch,
    topics: np.ndarray,
    start: int,
    size: int,
    last_topic: int,
    key: np.uint64,
) -> None:
    """Draw `topics[start:start + size]` by the sums that were stored in `scratch`."""
    _, sums, lane_totals, lane_draws = scratch
    lanes, remainders = select_lanes(lane_totals, 0, draw_uniform_vector(key, start))
    store_vector(lane_draws, 0, remainders)
    store_vector(lane_draws, TOKEN_BATCH_SIZE, lanes)
    for slot in range(size):
        lane = np.int32(lane_draws[TOKEN_BATCH_SIZE + slot])
        row, offset, remainder = 0, slot * sums.shape[1] + lane, lane_draws[slot]
        # Counting beats a binary search, whose branches are unpredictable.
        for k in range(last_topic // LANES):
            row += is_element_below(sums, offset + k * LANES, remainder)
        # Rounding carries about 1 draw in 10 million into the padding.
        topics[to_index(start + slot)] = min(row * LANES + lane, last_topic)


@inlined
def find_category(sums: np.ndarray, size: int, target: np.float32) -> int:
    """Return which of `size` weights, a multiple of 16, contains the cumulative mass `target`."""
    cumulative = compute_prefix_sums(load_vector(sums, size - LANES))
    lane = min(count_lanes_below(cumulative, splat(target)), LANES - 1)
    remainder = target - (extract_lane(cumulative, lane) - sums[to_index(size - LANES + lane)])
    row = 0
    for offset in range(lane, size - LANES, LANES):
        row += sums[to_index(offset)] < remainder
    return row * LANES + lane
