"""Kernels that iterate over the contexts of many words. A *type* is a (word, sense) pair."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from siyaq.kernels.arrays import allocate_aligned_floats
from siyaq.kernels.compilation import kernel
from siyaq.kernels.hdp.contexts import Contexts
from siyaq.kernels.hdp.sampler import (
    UNUSED_LANE_TOTAL,
    Context,
    FeatureCounts,
    WordOccurrences,
    compute_context_likelihoods,
    sample_feature_senses,
    sample_occurrence_senses,
)
from siyaq.kernels.vectors import LANES, load_vector, splat, store_vector


class SenseState(NamedTuple):
    """The variables of the sense sampler. All but `topics` are resampled in place."""

    topics: np.ndarray  # (occurrences,)
    senses: np.ndarray  # uint8: one per occurrence if κ = 0, and otherwise one per feature
    topic_weights: np.ndarray  # π_z, float32 (types, topics or more)
    base_weights: np.ndarray  # π, float32 (types,)


class SenseEvidence(NamedTuple):
    """The output of the sense sampler, which the topic sampler reads."""

    offsets: np.ndarray  # (occurrences,): where an occurrence's values start
    values: np.ndarray  # by sense: the context's likelihood if κ = 0, or else its feature count
    best_senses: np.ndarray  # uint8 (occurrences,): the most probable sense


@kernel
def sample_senses_given_topics(
    contexts: Contexts,
    type_starts: np.ndarray,
    state: SenseState,
    topic_count: int,
    eta: float,
    kappa: float | None,
    output: SenseEvidence,
    rng: Generator,
) -> None:
    """Run 1 sweep over the senses of the words of `contexts`, which index `type_starts`.

    Pass None for κ = 0, so that numba compiles only that branch.
    """
    word_starts, _, starts, features, key_starts, _ = contexts
    topics, senses, topic_weights, base_weights = state
    output_offsets, output_values, best_senses = output
    for word_id in range(word_starts.size - 1):
        start, end = word_starts[word_id], word_starts[word_id + 1]
        if start == end:
            continue
        first_type = type_starts[word_id]
        sense_count = type_starts[word_id + 1] - first_type
        weights = np.zeros((1, topic_count + 1, LANES), np.float32)
        for sense in range(sense_count):
            weights[0, topic_count, sense] = base_weights[first_type + sense]
            for topic in range(topic_count):
                weights[0, topic, sense] = topic_weights[first_type + sense, topic]
        evidence = allocate_aligned_floats((end - start) * LANES)
        feature_count = key_starts[word_id + 1] - key_starts[word_id]
        word = WordOccurrences(
            starts[start : end + 1], features, feature_count, topics[start:end], sense_count
        )
        if kappa is None:
            word_senses, etas = senses[start:end].reshape(-1, 1), np.full(1, eta)
            sample_occurrence_senses(word, word_senses, weights, etas, np.int64(1), evidence, rng)
        else:
            sample_feature_senses(word, senses, weights[0], kappa, eta, evidence, rng)
        for sense in range(sense_count):
            base_weights[first_type + sense] = weights[0, topic_count, sense]
            for topic in range(topic_count):
                topic_weights[first_type + sense, topic] = weights[0, topic, sense]
        for i in range(start, end):
            best_score, best_sense = -1.0, 0
            for sense in range(sense_count):
                value, prior = evidence[(i - start) * LANES + sense], weights[0, topics[i], sense]
                output_values[output_offsets[i] + sense] = value
                score = value * prior if kappa is None else value + kappa * prior
                best_sense = sense if score > best_score else best_sense
                best_score = max(best_score, score)
            best_senses[i] = best_sense


@kernel
def compute_sense_totals(
    counts: np.ndarray, key_starts: np.ndarray, senses_per_word: np.ndarray
) -> np.ndarray:
    """Sum `counts` over each word's keys, into shape (words, LANES)."""
    totals, sums = np.empty((senses_per_word.size, LANES), np.float32), np.empty(LANES, np.int64)
    for word_id, sense_count in enumerate(senses_per_word):
        sums[:] = 0
        for key_index in range(key_starts[word_id], key_starts[word_id + 1]):
            for sense in range(LANES):
                sums[sense] += counts[key_index, sense]
        for sense in range(LANES):
            totals[word_id, sense] = sums[sense] if sense < sense_count else UNUSED_LANE_TOTAL
    return totals


@kernel
def compute_occurrence_likelihoods(
    contexts: Contexts, counts: np.ndarray, totals: np.ndarray, eta: float
) -> np.ndarray:
    """Return each occurrence's p(context | sense), up to a constant, under fixed `counts`."""
    word_starts, _, starts, features, key_starts, _ = contexts
    likelihoods = np.empty((starts.size - 1, LANES), np.float32)
    for word_id in range(word_starts.size - 1):
        feature_count = key_starts[word_id + 1] - key_starts[word_id]
        word_counts = FeatureCounts(counts, key_starts[word_id] * LANES, LANES, feature_count)
        for i in range(word_starts[word_id], word_starts[word_id + 1]):
            context = Context(features, starts[i], starts[i + 1])
            word_totals = load_vector(totals, word_id * LANES)
            row = compute_context_likelihoods(context, word_counts, word_totals, splat(0), eta)
            store_vector(likelihoods, i * LANES, row)
    return likelihoods
