"""The sense samplers against exact posteriors, derived from the model's definition alone."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from numpy.polynomial import Polynomial
from sampler_helpers import count_cells, create_sampler
from scipy.special import gammaln, poch, softmax
from scipy.stats import chisquare

from siyaq import COX, Corpus
from siyaq.kernels.hdp.sampler import (
    GAMMA,
    MAX_SENSES,
    RHO,
    WordOccurrences,
    sample_feature_senses,
    sample_occurrence_senses,
)
from siyaq.kernels.rng import derive_rng_keys
from siyaq.senses import Senses
from siyaq.senses.contexts import extract_contexts
from siyaq.senses.profiles import compute_vocabulary_digest

STARTS, FEATURES = np.array([0, 2, 4, 5]), np.array([0, 1, 0, 2, 2], np.int32)
ETA = 0.4
X = Polynomial([0, 1])


def compute_rising_factorial(x, n):
    return np.prod([Polynomial([1]), *(x + i for i in range(n))]) if n else Polynomial([1])


def compute_beta_expectation(polynomial, a, total):
    """Return the mean of `polynomial` under Beta(a, total − a). `a` may be a polynomial too."""
    return sum(
        coefficient * compute_rising_factorial(a, n) / poch(total, n)
        for n, coefficient in enumerate(polynomial.coef)
    )


def compute_log_dirichlet_multinomial(counts, prior):
    log_normalizer = gammaln(counts.sum(axis=1) + prior * counts.shape[1]).sum()
    return gammaln(counts + prior).sum() - log_normalizer


def compute_joint(senses, topics, kappa, eta):
    """Return p(senses, features) for 2 senses, with every base measure integrated out."""
    topic_terms = {}
    for (start, end), topic in zip(pairwise(STARTS), topics or [0, 0, 0], strict=True):
        zeros, ones = senses[start:end].count(0), senses[start:end].count(1)
        if kappa:
            term = compute_rising_factorial(kappa * X, zeros)
            term *= compute_rising_factorial(kappa * (1 - X), ones)
        else:
            term = X * int(not ones) + (1 - X) * int(not zeros)
        topic_terms[topic] = topic_terms.get(topic, 1) * term
    sense_term = Polynomial([1])
    for term in topic_terms.values():
        sense_term *= compute_beta_expectation(term, RHO * X, RHO) if topics else term
    log_features = compute_log_dirichlet_multinomial(count_cells(senses, FEATURES, (2, 3)), eta)
    expectation = compute_beta_expectation(sense_term, Polynomial([GAMMA / 2]), GAMMA)
    return expectation(0) * np.exp(log_features)


def enumerate_posterior(topics, kappa, eta):
    joint = {state: compute_joint(state, topics, kappa, eta) for state in product((0, 1), repeat=5)}
    return {state: probability for state, probability in joint.items() if probability > 1e-18}


def assert_matches_distribution(state_counts, weights_by_state):
    assert set(state_counts) <= set(weights_by_state)
    observed = np.array([state_counts[state] for state in weights_by_state])
    weights = np.array([*weights_by_state.values()])
    assert chisquare(observed, weights / weights.sum() * observed.sum()).pvalue > 0.001


def create_word_and_weights(topics, chain_count):
    weights = np.zeros((chain_count, 3 if topics else 1, MAX_SENSES), np.float32)
    weights[..., :2] = 0.5
    return WordOccurrences(
        STARTS, FEATURES, 3, np.array(topics or [0, 0, 0], np.uint16), 2
    ), weights


@pytest.mark.parametrize("topics", [None, [0, 1, 0]])
def test_occurrence_sampler_matches_exact_posterior_in_each_chain(topics):
    etas, rng = np.array([ETA, 2.0]), np.random.default_rng(0)
    word, weights = create_word_and_weights(topics, etas.size)
    senses, evidence = np.zeros((3, 2), np.uint8), np.empty(3 * 2 * MAX_SENSES, np.float32)
    counts_by_chain = [Counter(), Counter()]
    for _ in range(6_000):
        sample_occurrence_senses(word, senses, weights, etas, 60, evidence, rng)
        for chain, state_counts in enumerate(counts_by_chain):
            state_counts[tuple(senses[:, chain].repeat(np.diff(STARTS)).tolist())] += 1
    for eta, state_counts in zip(etas, counts_by_chain, strict=True):
        assert_matches_distribution(state_counts, enumerate_posterior(topics, 0.0, eta))


@pytest.mark.parametrize("topics", [None, [0, 1, 0]])
def test_feature_sampler_matches_exact_posterior(topics):
    word, (weights,) = create_word_and_weights(topics, 1)
    senses, evidence = np.zeros(5, np.uint8), np.empty(3 * MAX_SENSES, np.float32)
    rng, state_counts = np.random.default_rng(0), Counter()
    for _ in range(3_000):
        for _ in range(40):
            sample_feature_senses(word, senses, weights, 1.5, ETA, evidence, rng)
        state_counts[tuple(senses.tolist())] += 1
    assert_matches_distribution(state_counts, enumerate_posterior(topics, 1.5, ETA))


def test_occurrence_sampler_does_not_underflow_on_long_contexts():
    """The product of the probabilities of 2,000 features is far below the smallest float."""
    contexts = [np.arange(2000), np.arange(2000, 4000)] * 5
    features, starts = np.concatenate(contexts).astype(np.int32), np.arange(11) * 2000
    senses = np.array([[1], [1], *[[0], [1]] * 4], np.uint8)
    weights, evidence = np.zeros((1, 1, MAX_SENSES), np.float32), np.empty(160, np.float32)
    weights[..., :2] = 0.5
    word = WordOccurrences(starts, features, 4000, np.zeros(10, np.uint16), 2)
    sample_occurrence_senses(
        word, senses, weights, np.array([ETA]), 1, evidence, np.random.default_rng(0)
    )
    assert senses.ravel().tolist() == [0, 1] * 5
    assert np.isfinite(evidence).all()


def create_cox_sampler(corpus, kappa):
    """Return a 2-topic sampler in which word 0 has 2 senses, after its first sweep."""
    word_count = len(corpus.vocabulary)
    contexts = extract_contexts(corpus, (np.arange(word_count) == 0) * 99, 5)
    senses = Senses(
        5,
        np.array([0, *range(2, word_count + 2)]),
        np.ones(word_count + 1, np.int64),
        contexts.key_starts,
        contexts.keys,
        np.zeros((contexts.keys.size, MAX_SENSES), np.int32),
        compute_vocabulary_digest(corpus.vocabulary),
    )
    sampler = create_sampler(COX(2, senses=senses, alpha=1.2, beta=0.3, kappa=kappa), corpus)
    sampler.run_sweep(0, 1)
    return sampler


def compute_context_log_likelihood(weights, evidence, kappa):
    if not kappa:
        return np.log(weights @ evidence)
    return (gammaln(kappa * weights + evidence) - gammaln(kappa * weights)).sum()


@pytest.mark.parametrize(
    ("kappa", "evidence"),
    [
        (0.0, [[0.9, 0.1], [0.2, 0.8]]),
        (1.5, [[3, 0], [1, 2]]),
        (1.5, [[400, 0], [200, 200]]),  # the unscaled product overflows
        (1e-8, [[1, 1], [0, 5]]),
        (1e4, [[60, 61], [30, 29]]),  # the product divided by κ's rising factorial underflows
    ],
)
def test_cox_topic_step_matches_exact_posterior(kappa, evidence):
    corpus = Corpus.from_tokens([["a", "b"], ["a", "b", "c"]])
    sampler = create_cox_sampler(corpus, kappa)
    evidence, weights = np.array(evidence, float), np.array([[0.6, 0.4], [0.4, 0.6]])
    sampler.topic_sense_probabilities[:2, :2] = weights.T
    offsets = sampler.evidence_offsets[sampler.word_ranges[0].contexts.tokens]
    for offset, values in zip(offsets, evidence, strict=True):
        sampler.evidence[offset : offset + 2] = values

    def compute_log_joint(topics):
        doc_topic = count_cells([0, 0, 1, 1, 1], topics, (2, 2))
        topic_word = count_cells(topics, corpus.words, (2, 3))
        occurrences = zip((topics[0], topics[2]), evidence, strict=True)
        return (
            compute_log_dirichlet_multinomial(doc_topic, 0.6)
            + compute_log_dirichlet_multinomial(topic_word, 0.3)
            + sum(compute_context_log_likelihood(weights[z], e, kappa) for z, e in occurrences)
        )

    states = list(product((0, 1), repeat=5))
    posterior = dict(zip(states, softmax(list(map(compute_log_joint, states))), strict=True))
    state_counts = Counter()
    for sample_keys in derive_rng_keys([0], 3_000 * 16).reshape(-1, 8, 2):
        for sweep_keys in sample_keys:
            for group, segment in enumerate(sampler.partition.segments[0]):
                sampler._sweep_segment(segment, group, sampler.totals, sweep_keys[group])
        state_counts[tuple(sampler.get_assignments().tolist())] += 1
    assert_matches_distribution(state_counts, posterior)
