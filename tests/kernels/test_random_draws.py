import numpy as np
import pytest
from numba import njit
from scipy.stats import chisquare

from siyaq.kernels.arrays import pad_to_lanes
from siyaq.kernels.categorical import (
    TOKEN_BATCH_SIZE,
    draw_batch,
    get_batch_scratch,
    store_sums,
    store_totals,
)
from siyaq.kernels.rng import draw_uniform, draw_uniform_vector
from siyaq.kernels.vectors import LANES, load_vector, splat, store_vector


@njit
def draw_batches(weights, scratch, topic_count, batch_count):
    width = weights.shape[1]
    topics = np.empty(batch_count * TOKEN_BATCH_SIZE, np.uint16)
    for slot in range(TOKEN_BATCH_SIZE):
        mass = splat(0)
        for k in range(0, width, LANES):
            mass = mass + load_vector(weights, slot * width + k)
            store_sums(scratch, slot, k, mass)
        store_totals(scratch, slot, mass)
    for start in range(0, topics.size, TOKEN_BATCH_SIZE):
        draw_batch(scratch, topics, start, TOKEN_BATCH_SIZE, topic_count - 1, np.uint64(7))
    return topics.reshape(batch_count, TOKEN_BATCH_SIZE)


@pytest.mark.parametrize("topic_count", [3, 16, 20, 100, 500])
def test_draw_batch_follows_weights_of_each_slot(topic_count):
    weights = 0.1 + np.random.default_rng(0).random((TOKEN_BATCH_SIZE, topic_count)) ** 4
    padded = pad_to_lanes(weights)
    topics = draw_batches(padded, get_batch_scratch(padded.shape[1]), topic_count, 30_000)
    for slot_weights, slot_topics in zip(weights, topics.T, strict=True):
        observed = np.bincount(slot_topics, minlength=topic_count)
        expected = slot_weights / slot_weights.sum() * slot_topics.size
        assert chisquare(observed, expected).pvalue > 1e-4


def test_draw_uniform_vector_equals_scalar_draws():
    @njit
    def draw_both(key, counter):
        vector = np.empty(LANES, np.float32)
        store_vector(vector, 0, draw_uniform_vector(key, counter))
        return list(vector), [draw_uniform(key, counter + lane) for lane in range(LANES)]

    vector, scalars = draw_both(np.uint64(2**64 - 5), 2**31 + 7)
    assert vector == scalars


def test_draw_uniform_matches_splitmix64_reference():
    first = njit(lambda: draw_uniform(np.uint64(0), 1))()
    assert first == ((0xE220A8397B1DCDAF >> 40) + 1) / 2**24
