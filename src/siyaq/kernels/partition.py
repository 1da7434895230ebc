"""The reordering of tokens for `siyaq.samplers.partition`."""

import numpy as np

from siyaq.kernels.arrays import to_index
from siyaq.kernels.compilation import kernel


@kernel
def scatter_values(values: np.ndarray, positions: np.ndarray, output: np.ndarray) -> None:
    for i in range(positions.size):
        output[positions[i]] = values[i]


@kernel
def assign_balanced_blocks(
    weights: np.ndarray, descending_order: np.ndarray, item_blocks: np.ndarray, block_count: int
) -> None:
    """Fill `item_blocks` greedily: each item goes to the block with the least weight so far."""
    loads = np.zeros(block_count, np.int64)
    for item in descending_order:
        lightest = 0
        for block in range(block_count):
            if loads[block] < loads[lightest]:
                lightest = block
        item_blocks[item] = lightest
        loads[lightest] += weights[item]


@kernel
def compute_token_positions(
    words: np.ndarray,
    word_keys: np.ndarray,
    word_segments: np.ndarray,
    batch_size: int,
    positions: np.ndarray,
) -> None:
    """Fill `positions` by a counting sort on `word_keys`, interleaved within each segment.

    A segment's sorted tokens are split into `batch_size` equal runs, one for each batch slot.
    """
    key_offsets = np.zeros(word_keys.max() + 2, np.int64)
    key_segments = np.zeros(word_keys.max() + 1, np.int64)
    segment_offsets = np.zeros(word_segments.max() + 2, np.int64)
    for word in range(word_keys.size):
        key_segments[word_keys[word]] = word_segments[word]
    for word in words:
        key_offsets[to_index(word_keys[to_index(word)] + 1)] += 1
    for key in range(key_segments.size):
        segment_offsets[key_segments[key] + 1] += key_offsets[key + 1]
        key_offsets[key + 1] += key_offsets[key]
    for segment in range(1, segment_offsets.size):
        segment_offsets[segment] += segment_offsets[segment - 1]
    # For each key: its next position, and the start and end of its segment's interleaved runs.
    cursors = np.empty((key_segments.size, 3), np.int64)
    for key in range(key_segments.size):
        start, end = segment_offsets[key_segments[key]], segment_offsets[key_segments[key] + 1]
        rank, run_length = key_offsets[key] - start, (end - start) // batch_size
        if rank < run_length * batch_size:
            rank = rank % run_length * batch_size + rank // run_length
        cursors[key, 0] = start + rank
        cursors[key, 1] = start
        cursors[key, 2] = start + run_length * batch_size
    for i in range(words.size):
        row = to_index(word_keys[to_index(words[i])])
        position, start, end = cursors[row, 0], cursors[row, 1], cursors[row, 2]
        positions[i] = position
        if position + batch_size < end:
            cursors[row, 0] = position + batch_size
        elif position + 1 >= end:  # the remainder after the last run is not interleaved
            cursors[row, 0] = position + 1
        else:  # the start of the next run
            cursors[row, 0] = position + batch_size + 1 - (end - start)
