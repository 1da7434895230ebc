"""LDA's sweep for many topics. It splits a token's weights into 2 buckets:

    n_dk · p(word | k)        for the few topics that the document lists
    alpha_k · p(word | k)     for all topics, maintained as one sum for each lane

Tokens are sorted by word, so that p(word | k) can be cached. Each of the 16 slots of a batch
iterates over different words. Sets of slots are bit masks.
"""

from typing import NamedTuple

import numpy as np

from siyaq.kernels.arrays import cache_by_thread, to_index
from siyaq.kernels.categorical import (
    TOKEN_BATCH_SIZE,
    BatchScratch,
    allocate_slot_rows,
    draw_batch,
    get_batch_scratch,
    store_sums,
    store_totals,
)
from siyaq.kernels.compilation import inlined, kernel
from siyaq.kernels.lda.state import Priors, TokenArrays, invert_totals, temper_probabilities
from siyaq.kernels.lda.topic_lists import PAGE_SIZE, TopicLists, insert_token, locate_entry
from siyaq.kernels.rng import draw_uniform
from siyaq.kernels.vectors import (
    LANES,
    decrement_key_count,
    disable_unrolling,
    extract_lane,
    gather_vector,
    load_vector,
    mask_lanes_below,
    pop_lowest_bit,
    prefetch,
    select_without_branch,
    splat,
    store_vector,
)

# Longer than in the dense sweep, because an inversion invalidates every slot's cached word.
TOKENS_PER_INVERSION = 256 * TOKEN_BATCH_SIZE
LOOKAHEAD_BATCHES = 8  # searched for a slot's next word


class SparseCountTables(NamedTuple):
    doc_topic: TopicLists
    row_topic: np.ndarray  # int32 (rows, width)
    totals: np.ndarray  # int32 (width,)


class SlotCache(NamedTuple):
    """The values that are cached for the slots of a batch."""

    word_terms: np.ndarray  # float32 (slots, ≥ width): p(word | k)
    scratch: BatchScratch  # the first row of a slot's sums is its prior bucket
    rows: np.ndarray  # int32 (slots,): the cached words
    list_starts: np.ndarray  # int64 (slots,)
    list_sizes: np.ndarray  # int32 (slots,)


@cache_by_thread
def get_slot_cache(width: int) -> SlotCache:
    return SlotCache(
        allocate_slot_rows(width),
        get_batch_scratch(width),
        np.zeros(TOKEN_BATCH_SIZE, np.int32),
        np.zeros(TOKEN_BATCH_SIZE, np.int64),
        np.zeros(TOKEN_BATCH_SIZE, np.int32),
    )


@inlined
def _update_word_counts(
    cache: SlotCache,
    counts: SparseCountTables,
    priors: Priors,
    slot: int,
    row: int,
    topic: int,
    delta: int,
) -> None:
    """Add `delta`, 1 or -1, to the count of (`row`, `topic`), and update the slot's cache."""
    _, row_topic, totals = counts
    j, r, k = to_index(slot), to_index(row), to_index(topic)
    count = np.int32(row_topic[r, k] + delta)
    row_topic[r, k] = count
    totals[k] += delta
    word_term = (np.float32(count) + priors.betas[r]) * cache.scratch.inverse_totals[k]
    if priors.inverse_temperature != 1:
        tempered = temper_probabilities(splat(word_term), priors.inverse_temperature)
        word_term = extract_lane(tempered, 0)
    change = priors.alphas[k] * (word_term - cache.word_terms[j, k])
    cache.scratch.sums[j, k % to_index(LANES)] += change
    cache.word_terms[j, k] = word_term


@inlined
def _cache_word_terms(
    cache: SlotCache, row_topic: np.ndarray, priors: Priors, slot: int, rows: np.ndarray, token: int
) -> None:
    """Compute p(word | k) for the token in `slot`, and prefetch the counts of its next word."""
    row, width, last_token = rows[to_index(token)], cache.scratch.inverse_totals.size, rows.size - 1
    for _ in range(LOOKAHEAD_BATCHES):
        token += TOKEN_BATCH_SIZE * (rows[to_index(min(token, last_token))] == row)
    next_row, beta = rows[to_index(min(token, last_token))], splat(priors.betas[to_index(row)])
    cache.rows[slot], prior_mass = row, splat(0)
    for k in range(0, width, LANES):
        prefetch(row_topic, next_row * width + k)
        smoothed = load_vector(row_topic, row * width + k) + beta
        probabilities = smoothed * load_vector(cache.scratch.inverse_totals, k)
        word_term = temper_probabilities(probabilities, priors.inverse_temperature)
        store_vector(cache.word_terms, slot * cache.word_terms.shape[1] + k, word_term)
        prior_mass = prior_mass + load_vector(priors.alphas, k) * word_term
    store_sums(cache.scratch, slot, 0, prior_mass)


@inlined
def _add_list_weights(
    cache: SlotCache, pages: np.ndarray, topics: np.ndarray, start: int, active_slots: int
) -> int:
    """Remove the batch's tokens from their lists, and add the lists' weights, page by page.

    Returns the size of the longest list, rounded up to whole pages.
    """
    scratch, position, pending = cache.scratch, 0, active_slots
    stride = scratch.sums.shape[1]
    while pending:
        if position:  # a list that has ended adds no weight
            for slot in range(TOKEN_BATCH_SIZE):
                mass = load_vector(scratch.lane_totals, slot * LANES)
                store_sums(scratch, slot, position + LANES, mass)
        while pending:
            slot, pending = pop_lowest_bit(pending)
            page = cache.list_starts[to_index(slot)] + 2 * position
            word_offset = slot * cache.word_terms.shape[1]
            word_term = gather_vector(pages, page, cache.word_terms, word_offset)
            counts = decrement_key_count(pages, page, topics[to_index(start + slot)])
            mass = load_vector(scratch.sums, slot * stride + position) + counts * word_term
            store_sums(scratch, slot, position + LANES, mass)
            store_totals(scratch, slot, mass)
        position += LANES
        pending = active_slots & mask_lanes_below(splat(position), load_vector(cache.list_sizes, 0))
    return position


@inlined
def _draw_from_prior_bucket(
    cache: SlotCache, priors: Priors, slot: int, lane: int, quantile: float
) -> int:
    """Return the topic at `quantile` of the prior bucket's weights in `lane`."""
    target = quantile * cache.scratch.sums[to_index(slot), to_index(lane)]
    cumulative, topic = np.float32(0), lane
    for k in range(lane, cache.scratch.inverse_totals.size - LANES, LANES):
        cumulative += priors.alphas[to_index(k)] * cache.word_terms[to_index(slot), to_index(k)]
        topic += LANES * (cumulative < target)
    return min(topic, priors.last_topic)


@kernel
def run_sparse_sweep(
    tokens: TokenArrays,
    counts: SparseCountTables,
    priors: Priors,
    cache: SlotCache,
    batch_size: int,
    key: np.uint64,
) -> None:
    """Resample `tokens`, which are sorted by word. The chain is exact if `batch_size` is 1."""
    documents, rows, topics = tokens
    lists, row_topic, totals = counts
    pages = lists.pages
    disable_unrolling()
    for start in range(0, documents.size, batch_size):
        size = min(batch_size, documents.size - start)
        active_slots, stale_slots = (1 << size) - 1, 0
        for slot in range(size):
            i = to_index(start + slot)
            _update_word_counts(cache, counts, priors, slot, rows[i], topics[i], -1)
            stale_slots |= (rows[i] != cache.rows[slot]) << slot
            d = to_index(documents[i])
            cache.list_starts[slot], cache.list_sizes[slot] = lists.starts[d], lists.sizes[d]
            upcoming = min(i + to_index(TOKEN_BATCH_SIZE), to_index(documents.size - 1))
            upcoming_list = lists.starts[to_index(documents[upcoming])]
            prefetch(pages, upcoming_list)
            prefetch(pages, upcoming_list + PAGE_SIZE)
        if batch_size == 1 or start % TOKENS_PER_INVERSION == 0:
            invert_totals(cache.scratch.inverse_totals, totals, priors.beta_total)
            stale_slots = active_slots
        while stale_slots:
            slot, stale_slots = pop_lowest_bit(stale_slots)
            _cache_word_terms(cache, row_topic, priors, slot, rows, start + slot)

        max_list_size = _add_list_weights(cache, pages, topics, start, active_slots)
        draw_batch(cache.scratch, topics, start, size, LANES + max_list_size - 1, key)
        prior_slots = 0
        for slot in range(size):  # branch-free, as a branch would be unpredictable
            i = to_index(start + slot)
            drawn = np.int64(topics[i])  # a lane of the prior bucket, or LANES + a list position
            is_listed = np.int64(drawn >= LANES)
            position = max(0, min(drawn - LANES, cache.list_sizes[slot] - 1))
            entry = locate_entry(cache.list_starts[slot], position)
            pages[entry + to_index(LANES)] += is_listed
            topics[i] = select_without_branch(drawn >= LANES, pages[entry], drawn)
            prior_slots |= int(1 - is_listed) << slot
        while prior_slots:
            slot, prior_slots = pop_lowest_bit(prior_slots)
            i = to_index(start + slot)
            quantile = draw_uniform(~key, i)
            topics[i] = _draw_from_prior_bucket(cache, priors, slot, np.int64(topics[i]), quantile)
            insert_token(lists, documents[i], topics[i])
        for slot in range(size):
            i = to_index(start + slot)
            _update_word_counts(cache, counts, priors, slot, rows[i], topics[i], 1)
