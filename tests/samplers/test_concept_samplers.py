from collections import Counter
from itertools import product

import numpy as np
import pytest
from planted import create_links, generate_bilingual_corpus, generate_corpus
from sampler_helpers import count_cells, create_sampler, run_plain_sweep
from scipy.special import gammaln
from scipy.stats import chisquare

from siyaq import LDA, Concept, Corpus
from siyaq.samplers.concept_paths import build_concept_paths
from siyaq.samplers.concept_priors import estimate_shared_alphas
from siyaq.samplers.priors import compute_column_tail_counts

for_each_sampler = pytest.mark.parametrize("sampler_name", ["dense", "sparse"])


def get_token_rows(sampler):
    return sampler.paths.rows[sampler.token_paths]


@for_each_sampler
@pytest.mark.parametrize("has_absent_topic", [False, True])
def test_sampler_matches_exact_posterior_with_ambiguous_words(
    sampler_name, has_absent_topic, monkeypatch
):
    monkeypatch.setattr("siyaq.samplers.concept.PATH_RESAMPLING_INTERVAL", 1)
    corpus = Corpus.from_tokens([["bank", "shore"], ["ضفة"], ["银行"]], ["en", "ar", "zh"])
    links = create_links(corpus, "bank ضفة", "shore ضفة", "bank 银行")
    alphas, beta = np.array([0.4, 0.8, 0.3] if has_absent_topic else [0.4, 0.8]), 0.4
    topic_count = alphas.size
    # Each document's prior by topic. With absent topics, the others are scaled to the same sum.
    document_priors = [dict(enumerate(alphas))] * 3
    if has_absent_topic:
        document_priors = [{0: 0.5, 1: 1.0}, {1: 12 / 11, 2: 4.5 / 11}, {0: 1.5}]
    # Each token's path weights by row. The group of concepts 0 and 1 has 3/4 of the English tokens.
    path_weights = [{0: 3 / 4, 2: 1 / 4}, {1: 3 / 4}, {0: 1, 1: 1}, {2: 1}]

    def compute_log_joint(topics, rows):
        doc_topic = count_cells([0, 0, 1, 2], topics, (3, topic_count))
        topic_row = count_cells(topics, rows, (topic_count, 3))
        tables = [(topic_row[:, :2], [beta] * 2), (topic_row[:, 2:], [beta])] + [
            (doc_topic[[document]][:, list(prior)], list(prior.values()))
            for document, prior in enumerate(document_priors)
        ]
        pairs = zip(path_weights, rows, strict=True)
        return sum(np.log(weights[row]) for weights, row in pairs) + sum(
            (gammaln(counts + prior) - gammaln(prior)).sum()
            - (gammaln(counts.sum(axis=1) + sum(prior)) - gammaln(sum(prior))).sum()
            for counts, prior in tables
        )

    sampler = create_sampler(
        Concept(topic_count, links=links, beta=beta, sampler=sampler_name), corpus
    )
    sampler.alphas, state_counts = alphas, Counter()
    if has_absent_topic:  # the languages are in sorted order: ar, en, zh
        sampler.presence = np.array([[0, 1, 1], [1, 1, 0], [1, 0, 0]], bool)
    for sweep_index in range(8000):
        run_plain_sweep(sampler, sweep_index)
        state = tuple(sampler.get_assignments().tolist()), tuple(get_token_rows(sampler).tolist())
        state_counts[state] += sweep_index % 4 == 3
    token_priors = [document_priors[document] for document in (0, 0, 1, 2)]
    states = list(product(product(*token_priors), product(*path_weights)))
    joint = np.exp([compute_log_joint(*state) for state in states])
    observed = np.array([state_counts[state] for state in states])
    assert chisquare(observed, joint / joint.sum() * 2000).pvalue > 0.001
    assert sampler.compute_log_likelihood() == pytest.approx(compute_log_joint(*state))


def test_sampler_equals_lda_for_one_language_without_links():
    corpus = generate_corpus()
    concept, lda = create_sampler(Concept(4), corpus), create_sampler(LDA(4), corpus)
    lda.set_state({"topics": concept.token_topics.copy()})
    for sweep_index in range(30):
        run_plain_sweep(concept, sweep_index)
        run_plain_sweep(lda, sweep_index)
    assert np.array_equal(concept.get_assignments(), lda.get_assignments())
    assert concept.compute_log_likelihood() == pytest.approx(lda.compute_log_likelihood())


@for_each_sampler
def test_counts_match_assignments_after_path_resampling(sampler_name):
    corpus, links, _ = generate_bilingual_corpus()
    sampler = create_sampler(Concept(5, links=links, sampler=sampler_name), corpus)
    initial_rows = get_token_rows(sampler)
    for sweep_index in range(60):
        sampler.run_sweep(sweep_index, 60)
    rows = get_token_rows(sampler)
    expected = count_cells(rows, sampler.get_assignments(), sampler.row_topic.shape)
    assert np.any(rows != initial_rows)
    assert np.array_equal(sampler.row_topic, expected)
    for group, totals in enumerate(sampler.totals):
        assert np.array_equal(totals, expected[sampler.row_groups == group].sum(axis=0))


def test_concept_paths_group_skewed_concepts_separately():
    docs = [["a"] * 50 + ["b"] * 45 + ["c"] * 5, ["x"] * 50 + ["y"] * 5 + ["z"] * 45]
    corpus = Corpus.from_tokens(docs, ["en", "fr"])
    links = create_links(corpus, "a x", "b y", "c z")
    assert len(set(build_concept_paths(corpus, links, lean_ratio=4).row_groups)) == 3
    assert len(set(build_concept_paths(corpus, links, lean_ratio=10).row_groups)) == 1


def test_shared_alphas_are_recovered_from_languages_with_absent_topics():
    rng, expected = np.random.default_rng(0), np.array([0.2, 0.5, 0.3, 1.0])
    presence = np.array([[1, 1, 1, 0], [1, 0, 1, 1]], bool)
    tail_counts = []
    for is_present in presence:
        counts = np.zeros((4000, 4), np.int32)
        prior = expected[is_present] * expected.sum() / expected[is_present].sum()
        counts[:, is_present] = rng.multinomial(30, rng.dirichlet(prior, 4000))
        tail_counts.append(compute_column_tail_counts(counts, 4))
    alphas = np.ones(4)
    for _ in range(10):
        alphas = estimate_shared_alphas(tail_counts, [np.full(4000, 30)] * 2, alphas, presence)
    assert alphas == pytest.approx(expected, rel=0.06)
