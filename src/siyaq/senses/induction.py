"""Sense induction for a single word, including the number of senses."""

from collections.abc import Iterable, Sequence

import numpy as np

from siyaq.kernels.hdp.consensus import assign_consensus_senses, merge_indistinct_senses
from siyaq.kernels.hdp.contexts import WordContexts
from siyaq.kernels.hdp.sampler import estimate_sense_posteriors
from siyaq.senses.features import extract_features
from siyaq.utils.ragged import compute_offsets, gather_segments
from siyaq.utils.validation import validate_integer

# A chain with a small η finds fine-grained senses, and one with a large η coarse-grained senses.
MIN_ETA, MAX_ETA = 0.3, 1.0
SWEEP_COUNT = 12
SAMPLE_COUNT = 4  # the final sweeps, whose posteriors are averaged
CHAIN_COUNT = 16


def induce_senses(contexts: Iterable[tuple[Sequence[str], int]], seed: int = 1) -> list[int]:
    """Cluster the occurrences of one word into senses, and infer the number of senses.

    The result is the consensus of 16 Gibbs chains of a hierarchical Dirichlet process (HDP) that
    is truncated at 16 senses. It does not depend on the order of `contexts`.

    Args:
        contexts: A (tokens, position) pair for each occurrence, where `tokens[position]` is the
            word. Keep stop words and punctuation: next to the word, they indicate its sense.
        seed: The random seed, 0 or more.

    Returns:
        A sense id for each context. Ids are in descending order of frequency, from 0.

    Raises:
        SiyaqError: If a context is malformed or `seed` is invalid.

    References:
        Teh, Jordan, Beal and Blei (2006), "Hierarchical Dirichlet Processes".
    """
    rng = np.random.default_rng(validate_integer("seed", seed, 0))
    word_contexts = extract_features(contexts)
    # Sorting by hash gives a pseudorandom order that depends only on the contexts' content.
    hashes = _hash_contexts(word_contexts)
    order = np.argsort(hashes, kind="stable")
    starts, features, is_bag_of_words = word_contexts
    sorted_contexts = WordContexts(
        compute_offsets(np.diff(starts)[order]),
        gather_segments(features, starts, order),
        is_bag_of_words,
    )
    senses = cluster_contexts(sorted_contexts, rng)
    first_duplicates = hashes[order].searchsorted(hashes)  # equal contexts get the same sense
    return _relabel_by_frequency(senses[first_duplicates]).tolist()


def cluster_contexts(contexts: WordContexts, rng: np.random.Generator) -> np.ndarray:
    """Return each occurrence's sense id, as uint8. Sense 0 is the most frequent."""
    starts, features, is_bag_of_words = contexts
    if not is_bag_of_words.any():
        return np.zeros(starts.size - 1, np.uint8)
    etas = np.linspace(MIN_ETA, MAX_ETA, CHAIN_COUNT)
    posteriors = estimate_sense_posteriors(
        starts, features, is_bag_of_words.size, etas, SWEEP_COUNT, SAMPLE_COUNT, rng
    )
    senses = assign_consensus_senses(posteriors)
    merge_indistinct_senses(senses, contexts)
    return _relabel_by_frequency(senses)


def _hash_contexts(contexts: WordContexts) -> np.ndarray:
    """Return the sum of each context's feature hashes, modulo 2**64."""
    feature_count = contexts.is_bag_of_words.size
    feature_hashes = np.random.default_rng(0).integers(2**64, size=feature_count, dtype=np.uint64)
    prefix_sums = np.cumsum(np.append(np.uint64(0), feature_hashes[contexts.features]))
    return np.diff(prefix_sums[contexts.starts])


def _relabel_by_frequency(senses: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(-np.bincount(senses), kind="stable")).astype(np.uint8)[senses]
