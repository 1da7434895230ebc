"""Each tree sampler against the posterior of a tiny corpus, enumerated from the model."""

from collections import Counter
from itertools import product
from math import lgamma

import numpy as np
import pytest
from sampler_helpers import run_plain_sweep

from siyaq import Corpus, Tree
from siyaq.kernels.paths import PathAssignments
from siyaq.models.tree import SAMPLERS
from siyaq.samplers.seeding import resolve_seed_words
from siyaq.samplers.tree.prior import Node, build_tree_prior, compute_word_probabilities

BETA = 0.4
# Word 0 has 2 paths in each tree. The reference priors map a node's name to its edges' priors.
FLAT = Node([Node([0, 1], strength=3), Node([0, 2], strength=3), 3])
FLAT_PRIORS = {"": {"a": 0.6, "b": 0.6, "3": 0.4}, "a": {"0": 1, "1": 2}, "b": {"0": 1, "2": 2}}
DEEP = Node([Node([Node([0, 1], strength=3), 2], strength=2), Node([0, 3])])
DEEP_PRIORS = {"": {"a": 1, "0": 0.2, "3": 0.4}, "a": {"b": 1.2, "2": 0.8}, "ab": {"0": 1, "1": 2}}
# Both paths of word 0 are in one branch.
SHARED = Node([Node([Node([0, 1], strength=3), Node([0, 2], strength=3)], strength=2), 3])
SHARED_PRIORS = {"": {"k": 1.2, "3": 0.4}, "k": {"a": 1, "b": 1}}
SHARED_PRIORS |= {"ka": {"0": 1, "1": 2}, "kb": {"0": 1, "2": 2}}
TREES = {  # the root, the reference priors, and each path's name
    "shared-branch": (SHARED, SHARED_PRIORS, ["ka0", "kb0", "ka1", "kb2", "3"]),
    "flat": (FLAT, FLAT_PRIORS, ["a0", "b0", "a1", "b2", "3"]),
    "deep": (DEEP, DEEP_PRIORS, ["ab0", "0", "ab1", "a2", "3"]),
}
DOCS = [["0", "1"], ["2", "0"], ["3"]]

for_each_sampler = pytest.mark.parametrize("sampler_name", SAMPLERS)


@pytest.fixture(autouse=True)
def resample_paths_every_sweep(monkeypatch):
    monkeypatch.setattr("siyaq.samplers.tree.vectorized.PATH_RESAMPLING_INTERVAL", 1)


def compute_log_dirichlet_multinomial(counts, priors):
    total = sum(priors.values())
    numerator = sum(lgamma(priors[key] + n) - lgamma(priors[key]) for key, n in counts.items())
    return numerator + lgamma(total) - lgamma(total + counts.total())


def compute_log_joint(topics, paths, priors, alphas):
    documents = [d for d, doc in enumerate(DOCS) for _ in doc]
    topic_counts, edge_counts = {}, {}
    for d, topic, path in zip(documents, topics, paths, strict=True):
        topic_counts.setdefault(d, Counter())[topic] += 1
        for depth, edge in enumerate(path):
            edge_counts.setdefault((topic, path[:depth]), Counter())[edge] += 1
    tables = [(counts, dict(enumerate(alphas))) for counts in topic_counts.values()]
    tables += [(counts, priors[node]) for (_, node), counts in edge_counts.items()]
    return sum(compute_log_dirichlet_multinomial(*table) for table in tables)


def compute_total_variation(counts, weights):
    return np.abs(counts / counts.sum() - weights / weights.sum()).sum() / 2


def create_tree_sampler(root, alphas, sampler_name, docs=DOCS):
    corpus = Corpus.from_tokens(docs)
    tree = build_tree_prior(root, max(root.iterate_words()) + 1, BETA)
    settings = Tree(len(alphas))._get_sampler_settings()
    sampler = SAMPLERS[sampler_name](settings, corpus, tree, resolve_seed_words(corpus, []))
    sampler.alphas = np.array(alphas)
    return sampler


def count_first_token_states(sampler, path_count, sweep_count):
    counts = np.zeros((path_count, sampler.topic_count))
    for sweep_index in range(sweep_count):
        run_plain_sweep(sampler, sweep_index)
        state = sampler.get_state()
        counts[state["paths"][0], state["topics"][0]] += 1
    return counts


@pytest.mark.parametrize("tree_name", TREES)
@for_each_sampler
def test_sampler_matches_exact_posterior(sampler_name, tree_name):
    root, priors, names = TREES[tree_name]
    alphas = [0.3, 0.9]
    token_paths = [[name for name in names if name[-1] == word] for doc in DOCS for word in doc]
    states = list(product(product(range(2), repeat=5), product(*token_paths)))
    joint = np.exp([compute_log_joint(*state, priors, alphas) for state in states])
    sampler, state_counts = create_tree_sampler(root, alphas, sampler_name), Counter()
    for sweep_index in range(30_000):
        run_plain_sweep(sampler, sweep_index)
        arrays = sampler.get_state()
        state = tuple(arrays["topics"].tolist()), tuple(names[path] for path in arrays["paths"])
        state_counts[state] += 1
    expected = compute_log_joint(*state, priors, alphas)
    assert sampler.compute_log_likelihood() == pytest.approx(expected)
    assert set(state_counts) <= set(states)
    observed = np.array([state_counts[state] for state in states])
    assert compute_total_variation(observed, joint) < 0.028


@for_each_sampler
def test_single_token_follows_priors_across_vectors(sampler_name):
    alphas = np.linspace(0.1, 2, 37)
    sampler = create_tree_sampler(Node([Node([0, 0, 0])]), alphas, sampler_name, [["0"]])
    observed = count_first_token_states(sampler, path_count=3, sweep_count=10_000)
    assert compute_total_variation(observed, np.tile(alphas, (3, 1))) < 0.055


@pytest.mark.parametrize("tree_name", TREES)
@for_each_sampler
def test_token_follows_conditional_with_many_occupied_topics(sampler_name, tree_name):
    root, priors, names = TREES[tree_name]
    rng, alphas = np.random.default_rng(0), np.linspace(0.1, 2, 37)
    sampler = create_tree_sampler(root, alphas, sampler_name, [["0"]])
    paths, topics = rng.integers(5, size=90, dtype=np.uint32), rng.integers(37, size=90)
    sampler.pseudo_tokens = PathAssignments(paths, topics.astype(np.uint16))  # these never move
    state = sampler.get_state()
    sampler._allocate_structures(state["paths"])
    sampler.set_state(state)
    expected = np.tile(alphas, (2, 1))
    for path, k in np.ndindex(expected.shape):
        others, name = [names[other] for other in paths[topics == k]], names[path]
        for depth, edge in enumerate(name):
            edge_priors = priors[name[:depth]]
            edges = [other[depth] for other in others if other.startswith(name[:depth])]
            normalizer = sum(edge_priors.values()) + len(edges)
            expected[path, k] *= (edge_priors[edge] + edges.count(edge)) / normalizer
    observed = count_first_token_states(sampler, path_count=2, sweep_count=20_000)
    assert compute_total_variation(observed, expected) < 0.03


@pytest.mark.parametrize("topic_count", [1, 2, 16, 35])
@pytest.mark.parametrize("root", [DEEP, SHARED])
@for_each_sampler
def test_restored_sampler_has_same_counts_and_next_sweep(sampler_name, root, topic_count):
    rng, alphas = np.random.default_rng(0), [0.2] * topic_count
    docs = [list(map(str, rng.integers(4, size=rng.integers(20)))) for _ in range(30)]
    original, restored = (create_tree_sampler(root, alphas, sampler_name, docs) for _ in range(2))
    for sweep_index in range(5):
        original.run_sweep(sweep_index, 6)
    restored.set_state({name: array.copy() for name, array in original.get_state().items()})
    assert np.array_equal(restored.node_topic, original.node_topic)
    assert np.array_equal(restored.doc_topic, original.doc_topic)
    original.run_sweep(5, 6)
    restored.run_sweep(5, 6)
    assert np.array_equal(restored.node_topic, original.node_topic)


def test_tree_of_plain_nodes_equals_lda():
    tree = build_tree_prior(Node([Node([0, Node([1, 0])]), Node([2, 0])]), 3, BETA)
    counts = np.array([[1], [2], [0], [5], [0], [8]])
    expected = (np.array([3, 5, 0]) + BETA) / (8 + 3 * BETA)
    assert compute_word_probabilities(tree, counts)[:, 0] == pytest.approx(expected)
