"""Consensus clustering of a word's occurrences from several Markov chains.

Real contexts are burstier than the model assumes, so a single chain on a frequent word assigns a
sense to each collocation and uses every sense up to the truncation level. Such splits differ
between chains, whereas true senses do not.
"""

from math import lgamma

import numpy as np

from siyaq.kernels.compilation import inlined, kernel
from siyaq.kernels.hdp.contexts import WordContexts
from siyaq.kernels.vectors import LANES, load_vector, splat, store_vector, sum_lanes

MERGE_SIMILARITY = 0.4  # the cosine similarity above which 2 senses are merged
MIN_SENSE_PROPORTION = 0.02
MIN_SENSE_OCCURRENCES = 5
DEFAULT_ETA = 0.5  # the Dirichlet prior on a sense's features, outside the chains
# Below 1 because the Bayes factor omits the positional features, whose evidence offsets the rest.
PARTITION_PRIOR_WEIGHT = 0.5
MIN_LOG_BAYES_FACTOR = 3.0  # odds of 20:1


@inlined
def _compute_dot_product(left: np.ndarray, right: np.ndarray) -> float:
    sums = splat(0)
    for offset in range(0, left.size, LANES):
        sums = sums + load_vector(left, offset) * load_vector(right, offset)
    return sum_lanes(sums)


@inlined
def _merge_rows(table: np.ndarray, sizes: np.ndarray, source: int, target: int) -> None:
    """Add the row and size of sense `source` to those of `target`, and zero its size."""
    for column in range(table.shape[1]):
        table[target, column] += table[source, column]
    sizes[target] += sizes[source]
    sizes[source] = 0


@kernel
def _merge_similar_senses(profiles: np.ndarray, sizes: np.ndarray) -> None:
    while True:
        max_similarity, target, source = MERGE_SIMILARITY, -1, -1
        for a in range(LANES):
            for b in range(a):
                if sizes[a] and sizes[b]:
                    squared_norm_a = _compute_dot_product(profiles[a], profiles[a])
                    squared_norm_b = _compute_dot_product(profiles[b], profiles[b])
                    dot_product = _compute_dot_product(profiles[a], profiles[b])
                    similarity = dot_product / np.sqrt(squared_norm_a * squared_norm_b)
                    if similarity > max_similarity:
                        max_similarity, target, source = similarity, a, b
        if target < 0:
            return
        _merge_rows(profiles, sizes, source, target)


@kernel
def assign_consensus_senses(posteriors: np.ndarray) -> np.ndarray:
    """Return each occurrence's sense, from `posteriors` of shape (occurrences, chains * LANES).

    The profile of a sense of chain 0 is the sum of its occurrences' posteriors in all chains.
    Senses with similar profiles are merged, and each occurrence is assigned to the closest profile.
    A sense with too few occurrences is dropped, and the assignment is repeated.
    """
    occurrence_count, width = posteriors.shape
    profiles, sizes = np.zeros((LANES, width), np.float32), np.zeros(LANES)
    for i in range(occurrence_count):
        for sense in range(LANES):
            if posteriors[i, sense] > 0.01:
                sizes[sense] += posteriors[i, sense]
                for column in range(0, width, LANES):
                    weighted = load_vector(posteriors, i * width + column) * splat(
                        posteriors[i, sense]
                    )
                    offset = sense * width + column
                    store_vector(profiles, offset, load_vector(profiles, offset) + weighted)
    for sense in range(LANES):
        if sizes[sense] < max(1, occurrence_count / 200):
            sizes[sense] = 0
    _merge_similar_senses(profiles, sizes)

    senses = np.zeros(occurrence_count, np.uint8)
    while True:
        member_counts = np.zeros(LANES)
        for i in range(occurrence_count):
            best_score = -1.0
            for sense in range(LANES):
                size = sizes[sense]
                score = (
                    _compute_dot_product(posteriors[i], profiles[sense]) / size if size else -1.0
                )
                if score > best_score:
                    best_score, senses[i] = score, sense
            member_counts[senses[i]] += 1
        min_count = max(MIN_SENSE_OCCURRENCES, MIN_SENSE_PROPORTION * occurrence_count)
        dropped_sense = -1
        for sense in range(LANES):
            if sizes[sense] and member_counts[sense] < min_count:
                min_count, dropped_sense = member_counts[sense], sense
        if dropped_sense < 0:
            return senses
        sizes[dropped_sense] = 0


@kernel
def _compute_log_bayes_factor(
    counts_a: np.ndarray, counts_b: np.ndarray, size_a: int, size_b: int
) -> float:
    """Compare 2 senses against 1, from their context word counts and occurrence counts."""
    eta = DEFAULT_ETA
    eta_sum, log_ratio = counts_a.size * eta, 0.0
    for word in range(counts_a.size):
        a, b = counts_a[word] + eta, counts_b[word] + eta
        if counts_a[word] and counts_b[word]:
            log_ratio += lgamma(a) + lgamma(b) - lgamma(a + b - eta) - lgamma(eta)
    a, b = counts_a.sum() + eta_sum, counts_b.sum() + eta_sum
    log_ratio -= lgamma(a) + lgamma(b) - lgamma(a + b - eta_sum) - lgamma(eta_sum)
    log_prior_ratio = lgamma(size_a) + lgamma(size_b) - lgamma(size_a + size_b)
    return log_ratio + PARTITION_PRIOR_WEIGHT * log_prior_ratio


@kernel
def merge_indistinct_senses(senses: np.ndarray, contexts: WordContexts) -> None:
    """Merge, in place, the senses that the bag-of-words features do not distinguish.

    A word's positional feature always co-occurs with its bag-of-words feature, and a chain can
    mistake that correlation for a sense.
    """
    starts, features, is_bag_of_words = contexts
    columns = np.cumsum(is_bag_of_words) - 1
    counts, sizes = np.zeros((LANES, columns[-1] + 1), np.int64), np.zeros(LANES, np.int64)
    for i, sense in enumerate(senses):
        sizes[sense] += 1
        for feature in features[starts[i] : starts[i + 1]]:
            if is_bag_of_words[feature]:
                counts[sense, columns[feature]] += 1
    while True:
        min_log_factor, target, source = MIN_LOG_BAYES_FACTOR, -1, -1
        for a in range(LANES):
            for b in range(a):
                if sizes[a] and sizes[b]:
                    log_factor = _compute_log_bayes_factor(counts[a], counts[b], sizes[a], sizes[b])
                    if log_factor < min_log_factor:
                        min_log_factor, target, source = log_factor, a, b
        if target < 0:
            return
        _merge_rows(counts, sizes, source, target)
        for i in range(senses.size):
            if senses[i] == source:
                senses[i] = target
