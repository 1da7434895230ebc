import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score
from sklearn.svm import LinearSVC

from siyaq import Corpus
from siyaq.evaluate import (
    clustering_scores,
    consensus,
    kmeans_baseline,
    score_label_transfer,
    score_language_mixing,
    score_mate_retrieval,
)
from siyaq.evaluate.svm import fit_svm


def make_proportions(main_topics, topics, seed=0):
    shares = np.random.default_rng(seed).dirichlet(np.ones(topics), len(main_topics))
    return (shares + 2 * np.eye(topics)[main_topics]) / 3


def test_clustering_scores_match_each_class_with_best_cluster():
    scores = clustering_scores(list("aaaabb"), [0, 0, 0, 1, 1, 1])
    assert scores["precision"] == pytest.approx(4 / 6 * 1 + 2 / 6 * 2 / 3)
    assert scores["recall"] == pytest.approx(4 / 6 * 3 / 4 + 2 / 6 * 1)
    assert scores["f_measure"] == pytest.approx(4 / 6 * 6 / 7 + 2 / 6 * 4 / 5)
    assert scores["macro_f"] == pytest.approx((6 / 7 + 4 / 5) / 2)


@pytest.mark.parametrize(("classes", "clusters"), [(1, 1), (1, 4), (4, 1), (3, 7)])
def test_clustering_scores_nmi_matches_sklearn(classes, clusters):
    rng = np.random.default_rng(0)
    labels, predicted = rng.integers(classes, size=60), rng.integers(clusters, size=60)
    expected = normalized_mutual_info_score(labels, predicted)
    assert clustering_scores(labels, predicted)["nmi"] == pytest.approx(expected)


def test_clustering_scores_ignore_missing_labels_but_not_nan_string():
    labels = ["nan", "nan", "b", None, float("nan"), " "]
    assert set(clustering_scores(labels, [0, 0, 1, 0, 1, 0]).values()) == {1.0}
    assert clustering_scores([None, ""], [0, 1]) == {}


def test_label_transfer_requires_aligned_topics():
    labels = np.tile([0, 1], 40)
    languages = np.repeat(["en", "ar"], 40)
    assert score_label_transfer(make_proportions(labels, 2), languages, labels, "en", "ar") == 1
    swapped = make_proportions(labels ^ (languages == "ar"), 2)
    assert score_label_transfer(swapped, languages, labels, "en", "ar") == 0
    assert score_label_transfer(swapped, languages, ["one"] * 80, "en", "ar") is None
    assert score_label_transfer(swapped, languages, labels, "en", "zh") is None


def test_mate_retrieval_divides_credit_among_ties():
    shares = np.eye(3)[[0, 1, 2, 0, 1, 1, 0]]
    languages = ["en"] * 3 + ["zh"] * 3 + ["ar"]
    pairs = ["p", "q", None, "p", "q", None, None]
    assert score_mate_retrieval(shares, languages, pairs, "en", "zh") == (1 + 1 / 2) / 2
    assert score_mate_retrieval(shares, languages, pairs, "en", "ar") is None


def test_language_mixing_counts_documents_in_mixed_topics():
    main_topics = [0] * 10 + [1] * 20 + [2] * 10
    languages = ["en"] * 5 + ["ar"] * 5 + ["en"] * 19 + ["ar"] * 11
    assert score_language_mixing(np.eye(3)[main_topics], languages) == 10 / 40


def test_consensus_merges_split_topic_and_ignores_row_order():
    rng = np.random.default_rng(0)
    truth = rng.permutation(np.repeat([0, 1, 2], [1500, 700, 300]))
    split = np.where((truth == 0) & (rng.random(2500) < 0.5), 3, truth)
    seeds = [make_proportions(t, 4, s) for s, t in enumerate([split, truth, (truth + 1) % 3])]
    assert np.array_equal(consensus(seeds, 3), truth)
    order = rng.permutation(2500)
    assert np.array_equal(consensus([s[order] for s in seeds], 9), consensus(seeds, 9)[order])


@pytest.mark.parametrize("documents", [1, 5])
def test_consensus_single_topic_gives_single_cluster(documents):
    assert consensus([np.ones((documents, 1))] * 2, 1).tolist() == [0] * documents


def test_kmeans_baseline_separates_groups_in_any_row_order():
    docs = [["oil", "gas", f"a{n}"] for n in range(6)] + [
        ["goal", "cup", f"b{n}"] for n in range(6)
    ]
    predicted = kmeans_baseline(Corpus.from_tokens(docs), 2)
    assert clustering_scores([0] * 6 + [1] * 6, predicted)["f_measure"] == 1
    assert np.array_equal(kmeans_baseline(Corpus.from_tokens(docs[::-1]), 2), predicted[::-1])


@pytest.mark.parametrize("noise", [0, 0.5])
def test_fit_svm_matches_sklearn_weights(noise):
    rng = np.random.default_rng(0)
    features = np.sqrt(rng.dirichlet(np.full(12, 0.2), 400))
    classes = (features + noise * rng.normal(size=features.shape)).argmax(axis=1) % 4
    reference = LinearSVC(dual=False, tol=1e-8).fit(features, classes)
    assert np.allclose(
        fit_svm(features, classes), [*reference.coef_.T, reference.intercept_], atol=2e-3
    )
