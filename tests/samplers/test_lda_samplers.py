import os
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import generate_corpus, get_true_topics
from sampler_helpers import count_cells, create_sampler, run_plain_sweep
from scipy.special import gammaln
from scipy.stats import chisquare

from siyaq import LDA, Corpus
from siyaq.kernels.categorical import TOKEN_BATCH_SIZE
from siyaq.samplers import partition

for_each_sampler = pytest.mark.parametrize("sampler_name", ["dense", "sparse"])


def count_assignments(corpus, token_topics, topic_count):
    documents = np.arange(len(corpus)).repeat(corpus.lengths)
    doc_topic = count_cells(documents, token_topics, (len(corpus), topic_count))
    word_topic = count_cells(corpus.words, token_topics, (len(corpus.vocabulary), topic_count))
    return doc_topic, word_topic


def compute_log_joint(corpus, token_topics, alphas, beta):
    """Evaluate the textbook formula, which shares no code with the library."""
    doc_topic, word_topic = count_assignments(corpus, token_topics, len(alphas))
    beta_total = beta * len(word_topic)
    return (
        (gammaln(doc_topic + alphas) - gammaln(alphas)).sum()
        - (gammaln(corpus.lengths + alphas.sum()) - gammaln(alphas.sum())).sum()
        + (gammaln(word_topic + beta) - gammaln(beta)).sum()
        - (gammaln(word_topic.sum(axis=0) + beta_total) - gammaln(beta_total)).sum()
    )


def create_lda_sampler(corpus, **settings):
    model = LDA(**settings)
    model.iterations = 3
    return create_sampler(model, corpus)


def get_doc_topic(sampler):
    table = np.zeros((sampler.lengths.size, sampler.topic_count), np.int32)
    sampler.accumulate_doc_topic(table)
    return table


@for_each_sampler
@pytest.mark.parametrize(
    ("docs", "alphas"),
    [
        ([["a", "a", "b"], ["b", "c"]], [0.3, 0.9]),
        ([["a", "b"], ["a"]], [0.4, *[1e-7] * 16, 0.2, *[1e-7] * 16, 0.9]),  # 3 vectors wide
    ],
)
def test_sampler_matches_exact_posterior(sampler_name, docs, alphas):
    corpus, alphas = Corpus.from_tokens(docs), np.array(alphas)
    states = list(product(np.flatnonzero(alphas > 1e-3).tolist(), repeat=corpus.words.size))
    joint = np.exp([compute_log_joint(corpus, state, alphas, 0.3) for state in states])
    sampler = create_lda_sampler(corpus, topics=alphas.size, beta=0.3, sampler=sampler_name)
    sampler.alphas = alphas
    state_counts = dict.fromkeys(states, 0)
    for sweep_index in range(20_000):
        run_plain_sweep(sampler, sweep_index)
        if sweep_index > 100 and sweep_index % 5 == 0:
            state_counts[tuple(sampler.get_assignments().tolist())] += 1
    observed = np.array(list(state_counts.values()))
    assert chisquare(observed, joint / joint.sum() * observed.sum()).pvalue > 0.001


@pytest.mark.parametrize("sort_by_word", [False, True])
@given(words=st.lists(st.integers(0, 5), min_size=1, max_size=200))
def test_partition_gives_each_batch_slot_a_contiguous_run(sort_by_word, words):
    corpus = Corpus.from_tokens([[str(word) for word in words]])
    blocks = partition.BlockPartition(
        corpus, sort_by_word=sort_by_word, force_batched_sampling=True
    )
    order = np.argsort(corpus.words, kind="stable") if sort_by_word else np.arange(len(words))
    end = len(words) // TOKEN_BATCH_SIZE * TOKEN_BATCH_SIZE
    expected = [*order[:end].reshape(TOKEN_BATCH_SIZE, -1).T.flat, *order[end:]]
    assert blocks.to_partition_order(np.arange(len(words), dtype=np.int32)).tolist() == expected


def test_sparse_sampler_follows_conditional_with_multi_page_list():
    """The first token of a sweep has a known distribution, given all the others."""
    topic_count, other_topics = 50, [*range(40), *range(0, 40, 3)]
    corpus = Corpus.from_tokens([["a"] + ["b"] * len(other_topics), ["a"] * 6])
    token_topics = np.array([45, *other_topics, 2, 2, 17, 33, 33, 48], np.uint16)
    doc_topic, word_topic = count_assignments(corpus, token_topics, topic_count)
    doc_topic[0, 45] -= 1
    word_topic[0, 45] -= 1
    weights = (doc_topic[0] + 0.2) * (word_topic[0] + 0.5) / (word_topic.sum(axis=0) + 2 * 0.5)
    sampler = create_lda_sampler(
        corpus, topics=topic_count, alpha=0.2 * topic_count, beta=0.5, sampler="sparse"
    )
    initial_topics = sampler.partition.to_partition_order(token_topics)
    observed = np.zeros(topic_count)
    for sweep_index in range(6000):
        sampler.token_topics = initial_topics.copy()
        sampler.rebuild_counts()
        run_plain_sweep(sampler, sweep_index)
        observed[sampler.token_topics[0]] += 1
    assert chisquare(observed, weights / weights.sum() * observed.sum()).pvalue > 0.001


@for_each_sampler
def test_batched_partitioned_sampler_converges_like_exact_sampler(sampler_name, monkeypatch):
    monkeypatch.setattr(partition, "SORTED_CELL_FACTOR", 1)
    corpus = generate_corpus(document_count=2600, words_per_topic=600)

    def run_to_convergence():
        sampler = create_lda_sampler(corpus, topics=4, sampler=sampler_name)
        sampler.token_topics = sampler.partition.to_partition_order(get_true_topics(corpus))
        sampler.beta = 0.5
        sampler.rebuild_counts()
        trace = []
        for sweep_index in range(100):
            run_plain_sweep(sampler, sweep_index)
            trace.append(sampler.compute_log_likelihood() / corpus.words.size)
        return sampler.partition, np.mean(trace[30:])

    blocks, log_likelihood = run_to_convergence()
    assert (blocks.batch_size, blocks.block_count) == (TOKEN_BATCH_SIZE, 2)
    monkeypatch.setattr(partition, "MIN_TOKENS_FOR_BATCHES", 10**9)
    monkeypatch.setattr(partition, "MAX_BLOCKS", 1)
    assert log_likelihood == pytest.approx(run_to_convergence()[1], abs=0.003)


@pytest.mark.parametrize(
    ("settings", "sweep_count", "expected"),
    [
        ({"optimize_interval": 0}, 100, 90),
        ({"optimize_interval": 0}, 8, 0),
        ({}, 100, 30),
        ({"optimize_burn_in": 20}, 100, 20),
    ],
)
def test_annealing_ends_before_optimization_and_averaging(settings, sweep_count, expected):
    sampler = create_lda_sampler(generate_corpus(), **settings)
    assert sampler.count_annealing_sweeps(sweep_count) == expected


DOCUMENTS = st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=60), min_size=1, max_size=8)


@for_each_sampler
@given(docs=DOCUMENTS.filter(any), topic_count=st.integers(1, 70), sweep_count=st.integers(1, 4))
def test_counts_match_assignments_after_sweeps(sampler_name, docs, topic_count, sweep_count):
    corpus = Corpus.from_tokens(docs)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(partition, "TOKENS_PER_CELL", 12)
        patch.setattr(partition, "MIN_TOKENS_FOR_BATCHES", 20)
        sampler = create_lda_sampler(corpus, topics=topic_count, sampler=sampler_name)
    for sweep_index in range(sweep_count):
        sampler.run_sweep(sweep_index, 4)
    doc_topic, word_topic = count_assignments(corpus, sampler.get_assignments(), topic_count)
    assert (get_doc_topic(sampler) == doc_topic).all()
    assert (sampler.row_topic[:, :topic_count] == word_topic).all()
    assert (sampler.totals[0, :topic_count] == word_topic.sum(axis=0)).all()
    expected = compute_log_joint(corpus, sampler.get_assignments(), sampler.alphas, sampler.beta)
    assert sampler.compute_log_likelihood() == pytest.approx(expected)
    if sampler_name == "sparse":
        assert (sampler.lists.sizes == (doc_topic > 0).sum(axis=1)).all()


@for_each_sampler
def test_counts_are_exact_above_16_and_24_bits(sampler_name):
    template = Corpus.from_tokens([["a"], ["b"]])
    size = 2**24 + 5 if sampler_name == "dense" else 70_000
    words = np.append(np.zeros(size, np.int32), np.int32(1))
    corpus = Corpus(words, np.array([0, size, size + 1]), template.languages, template.vocabulary)
    sampler = create_lda_sampler(corpus, topics=1, sampler=sampler_name)
    run_plain_sweep(sampler, 0)
    assert sampler.row_topic[:, 0].tolist() == get_doc_topic(sampler)[:, 0].tolist() == [size, 1]


FIT_SCRIPT = """
import hashlib, siyaq
from planted import generate_corpus

corpus = generate_corpus(document_count=1500, topic_count=8, words_per_topic=200)
digest = hashlib.sha256()
for sampler in ("dense", "sparse"):
    model = siyaq.LDA(40, sampler=sampler).fit(corpus, 30)
    digest.update(model.token_topics.tobytes() + model.alphas.tobytes())
print(digest.hexdigest())
"""


@pytest.mark.slow
def test_fit_is_identical_on_cpu_without_wide_vectors():
    def compute_digest(**cpu_settings):
        environment = os.environ | cpu_settings | {"PYTHONPATH": os.pathsep.join(sys.path)}
        return subprocess.check_output([sys.executable, "-c", FIT_SCRIPT], env=environment)

    assert compute_digest(NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="") == compute_digest()
