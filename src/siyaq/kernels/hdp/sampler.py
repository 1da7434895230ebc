"""Gibbs samplers for one word's senses: a hierarchical Dirichlet process truncated at 16 senses.

Each context feature of an occurrence has a sense, and each SIMD lane holds one sense. An
occurrence's senses follow DP(κ, π_z), where z is its topic; π_z follows DP(ρ, π), and π follows
DP(γ). Sense induction has no topics, and so no π_z. With κ = 0, all features of an occurrence have
the same sense.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from siyaq.kernels.arrays import allocate_aligned_floats, to_index
from siyaq.kernels.compilation import inlined, kernel
from siyaq.kernels.rng import draw_uniform
from siyaq.kernels.vectors import (
    LANES,
    Vector,
    compute_prefix_sums,
    count_lanes_below,
    extract_lane,
    load_vector,
    splat,
    store_vector,
    sum_lanes,
)

MAX_SENSES = LANES
GAMMA = 1.0
RHO = 1.0
MIN_WEIGHT = 1e-8  # a Dirichlet draw can underflow to 0, which would exclude a sense permanently
MIN_LIKELIHOOD = 1e-25  # relative to the most probable sense
UNUSED_LANE_TOTAL = 2**30  # so large that an unused lane is never more probable than a sense
ONE_HOT = np.eye(LANES, dtype=np.float32)


class WordOccurrences(NamedTuple):
    """The input of a sampler. Occurrence `i` has `features[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray  # int64 (occurrences + 1,)
    features: np.ndarray  # int32 feature ids, distinct within an occurrence
    feature_count: int  # the number of distinct feature ids
    topics: np.ndarray  # (occurrences,); all 0 if there are no topics
    sense_count: int | np.int64


class Context(NamedTuple):
    """The feature ids of one occurrence: `features[start:end]`."""

    features: np.ndarray
    start: int
    end: int


class FeatureCounts(NamedTuple):
    """A strided view: feature `f` has a vector of counts by sense at `offset + f * stride`."""

    values: np.ndarray
    offset: int
    stride: int
    feature_count: int


@inlined
def _normalize_weights(weights: Vector) -> Vector:
    return weights * splat(np.float32(1) / sum_lanes(weights))


@inlined
def _draw_sense(weights: Vector, sense_count: int, variate: np.float32) -> int:
    """Invert the cumulative distribution of `weights` at a uniform `variate`."""
    sums = compute_prefix_sums(weights)
    return min(
        count_lanes_below(sums, splat(extract_lane(sums, LANES - 1) * variate)), sense_count - 1
    )


@inlined
def _draw_rng_key(rng: Generator) -> np.uint64:
    """Draw a key for the counter-based generator. Calling `rng` per draw would spill registers."""
    return np.uint64(rng.random() * 2.0**53)


@inlined
def compute_context_likelihoods(
    context: Context, counts: FeatureCounts, totals: Vector, excluded: Vector, eta: float
) -> Vector:
    """Return p(context | sense), up to a constant.

    `excluded` is the one-hot sense whose counts include this occurrence, or 0 if none do.
    """
    (features, start, end), (values, offset, stride, feature_count) = context, counts
    product = splat(1)
    denominator = totals - excluded * splat(end - start) + splat(feature_count * eta)
    for j in range(end - start):
        numerator = (
            load_vector(values, offset + features[to_index(start + j)] * stride)
            - excluded
            + splat(eta)
        )
        # Scaled by `feature_count`, a factor is near 1, so a product of 4 is well within float32.
        product = product * (numerator * splat(feature_count) / denominator)
        denominator = denominator + splat(1)
        if j % 4 == 3:
            product = _normalize_weights(product) + splat(MIN_LIKELIHOOD)
    return product


@inlined
def _draw_dirichlet(weights: np.ndarray, sense_count: int, rng: Generator) -> None:
    """Replace the parameters in `weights[:sense_count]` with a draw from their distribution."""
    total = 0.0
    for sense in range(sense_count):
        weights[sense] = max(rng.standard_gamma(np.float64(weights[sense])), 1e-30)
        total += weights[sense]
    for sense in range(sense_count):
        weights[sense] = max(weights[sense] / total, MIN_WEIGHT)


@inlined
def _draw_table_count(customer_count: int, concentration: float, rng: Generator) -> int:
    """Draw the number of tables in a Chinese restaurant process (the Antoniak distribution)."""
    table_count = min(customer_count, 1)
    for customer in range(1, customer_count):
        table_count += rng.random() * (concentration + customer) < concentration
    return table_count


@inlined
def _draw_sense_weights(
    weights: np.ndarray, table_counts: np.ndarray, sense_count: int, rng: Generator
) -> None:
    """Draw π into the last row of `weights`, and then each π_z, given the occurrences' tables."""
    base_weights = weights[-1]
    for sense in range(sense_count):
        base_table_count = table_counts[-1, sense]
        for topic in range(len(weights) - 1):
            concentration = RHO * base_weights[sense]
            base_table_count += _draw_table_count(table_counts[topic, sense], concentration, rng)
        base_weights[sense] = GAMMA / sense_count + base_table_count
    _draw_dirichlet(base_weights, sense_count, rng)
    for topic in range(len(weights) - 1):
        for sense in range(sense_count):
            weights[topic, sense] = RHO * base_weights[sense] + table_counts[topic, sense]
        _draw_dirichlet(weights[topic], sense_count, rng)


@inlined
def _update_counts(context: Context, counts: FeatureCounts, delta: Vector) -> None:
    for j in range(to_index(context.start), to_index(context.end)):
        offset = counts.offset + context.features[j] * counts.stride
        store_vector(counts.values, offset, load_vector(counts.values, offset) + delta)


@kernel
def sample_occurrence_senses(
    word: WordOccurrences,
    senses: np.ndarray,
    weights: np.ndarray,
    etas: np.ndarray,
    sweep_count: int,
    evidence: np.ndarray,
    rng: Generator,
) -> None:
    """Resample one sense per occurrence (κ = 0) in place, in one chain for each η in `etas`.

    The chains are interleaved at each occurrence, so that their latencies overlap.

    `senses` has shape (occurrences, chains). `weights`, also resampled, has shape
    (chains, topics + 1, LANES): each π_z, and then π. `evidence` is a flat array that receives the
    context likelihoods, in the order (occurrences, chains, LANES).
    """
    starts, features, feature_count, topics, sense_count = word
    (chain_count, row_count, _), stride = weights.shape, etas.size * LANES
    values = allocate_aligned_floats(feature_count * stride)
    totals = np.zeros((chain_count, LANES), np.int32)
    totals[:, sense_count:] = UNUSED_LANE_TOTAL
    for i in range(starts.size - 1):
        for chain in range(chain_count):
            current = load_vector(ONE_HOT, senses[i, chain] * LANES)
            counts = FeatureCounts(values, chain * LANES, stride, feature_count)
            _update_counts(Context(features, starts[i], starts[i + 1]), counts, current)
            totals[chain, senses[i, chain]] += starts[i + 1] - starts[i]
    new_senses = np.empty(chain_count, np.uint8)
    for _ in range(sweep_count):
        table_counts, key = np.zeros(weights.shape, np.int32), _draw_rng_key(rng)
        for i in range(starts.size - 1):
            context, length = Context(features, starts[i], starts[i + 1]), starts[i + 1] - starts[i]
            for chain in range(chain_count):
                current = load_vector(ONE_HOT, senses[i, chain] * LANES)
                counts = FeatureCounts(values, chain * LANES, stride, feature_count)
                likelihoods = compute_context_likelihoods(
                    context, counts, load_vector(totals, chain * LANES), current, etas[chain]
                )
                store_vector(evidence, i * stride + chain * LANES, likelihoods)
            for chain in range(chain_count):  # a separate loop, so that no draw stalls on its input
                likelihoods = load_vector(evidence, i * stride + chain * LANES)
                prior = load_vector(weights, (chain * row_count + topics[i]) * LANES)
                new_senses[chain] = _draw_sense(
                    prior * likelihoods, sense_count, draw_uniform(key, i * chain_count + chain)
                )
            for chain in range(chain_count if length else 0):
                old_sense, new_sense = senses[i, chain], new_senses[chain]
                delta = load_vector(ONE_HOT, new_sense * LANES) - load_vector(
                    ONE_HOT, old_sense * LANES
                )
                counts = FeatureCounts(values, chain * LANES, stride, feature_count)
                _update_counts(context, counts, delta)
                totals[chain, old_sense] -= length
                totals[chain, new_sense] += length
                table_counts[chain, topics[i], new_sense] += 1
                senses[i, chain] = new_sense
        for chain in range(chain_count):
            _draw_sense_weights(weights[chain], table_counts[chain], sense_count, rng)


@kernel
def sample_feature_senses(
    word: WordOccurrences,
    senses: np.ndarray,
    weights: np.ndarray,
    kappa: float,
    eta: float,
    evidence: np.ndarray,
    rng: Generator,
) -> None:
    """Resample one sense per context feature (κ > 0) in place, in 1 sweep of 1 chain.

    `senses` is parallel to `word.features`. `weights` has shape (topics + 1, LANES). `evidence` is
    a flat array that receives each occurrence's feature counts by sense.
    """
    starts, features, feature_count, topics, sense_count = word
    counts, totals = np.zeros((feature_count, LANES), np.int32), np.zeros(LANES, np.int32)
    totals[sense_count:] = UNUSED_LANE_TOTAL
    for j in range(starts[0], starts[-1]):
        counts[features[j], senses[j]] += 1
        totals[senses[j]] += 1
    table_counts, key = np.zeros(weights.shape, np.int32), _draw_rng_key(rng)
    for i in range(starts.size - 1):
        start, end, topic = starts[i], starts[i + 1], topics[i]
        prior = load_vector(weights, topic * LANES) * splat(kappa)
        context_counts, word_totals = splat(0), load_vector(totals, 0)
        for j in range(start, end):
            context_counts = context_counts + load_vector(ONE_HOT, senses[j] * LANES)
            totals[senses[j]] -= 1
        for j in range(start, end):
            removed = load_vector(ONE_HOT, senses[j] * LANES)
            context_counts, word_totals = context_counts - removed, word_totals - removed
            numerator = load_vector(counts, features[j] * LANES) - removed + splat(eta)
            denominator = word_totals + splat(feature_count * eta)
            posterior = (context_counts + prior) * numerator / denominator
            new_sense = _draw_sense(posterior, sense_count, draw_uniform(key, j))
            counts[features[j], senses[j]] -= 1
            counts[features[j], new_sense] += 1
            senses[j] = new_sense
            totals[new_sense] += 1
            added = load_vector(ONE_HOT, new_sense * LANES)
            context_counts, word_totals = context_counts + added, word_totals + added
        store_vector(evidence, i * LANES, context_counts)
        for sense in range(sense_count):
            table_counts[topic, sense] += _draw_table_count(
                int(extract_lane(context_counts, sense)), kappa * weights[topic, sense], rng
            )
    _draw_sense_weights(weights, table_counts, sense_count, rng)


@kernel
def estimate_sense_posteriors(
    starts: np.ndarray,
    features: np.ndarray,
    feature_count: int,
    etas: np.ndarray,
    sweep_count: int,
    sample_count: int,
    rng: Generator,
) -> np.ndarray:
    """Run a chain without topics for each η, and average its last `sample_count` sweeps.

    Returns each occurrence's sense distributions, of shape (occurrences, chains * LANES).
    """
    occurrence_count, chain_count = starts.size - 1, etas.size
    posteriors = np.zeros((occurrence_count, chain_count * LANES), np.float32)
    evidence = allocate_aligned_floats(posteriors.size)
    senses = np.empty((occurrence_count, chain_count), np.uint8)
    for i, chain in np.ndindex(occurrence_count, chain_count):
        senses[i, chain] = int(rng.random() * LANES)
    weights = np.full((chain_count, 1, LANES), 1 / LANES, np.float32)
    topics = np.zeros(occurrence_count, np.uint16)
    word = WordOccurrences(starts, features, feature_count, topics, np.int64(LANES))
    for sample in range(sample_count):
        sweeps_to_sample = 1 if sample else sweep_count - sample_count + 1
        sample_occurrence_senses(word, senses, weights, etas, sweeps_to_sample, evidence, rng)
        for i, chain in np.ndindex(occurrence_count, chain_count):
            offset = (i * chain_count + chain) * LANES
            posterior = _normalize_weights(
                load_vector(evidence, offset) * load_vector(weights, chain * LANES)
            )
            store_vector(
                posteriors,
                offset,
                load_vector(posteriors, offset) + posterior / splat(sample_count),
            )
    return posteriors
