from itertools import combinations
from math import log

import numpy as np
import pytest

from siyaq import Corpus
from siyaq.evaluate import coherence, npmi, stability, topic_parts


def test_npmi_matches_definition_for_any_batch_size(monkeypatch):
    rng = np.random.default_rng(0)
    docs = [list(map(str, rng.integers(10, size=rng.integers(9)))) for _ in range(60)]
    copies = rng.integers(1, 4, 60)

    def get_probability(*words):
        return copies[[all(str(w) in doc for w in words) for doc in docs]].sum() / copies.sum()

    lists = [np.arange(10), np.array([7, 2, 4])]
    expected = [
        np.mean(
            [
                log(get_probability(a, b) / get_probability(a) / get_probability(b))
                / -log(get_probability(a, b))
                for a, b in combinations(words, 2)
            ]
        )
        for words in lists
    ]
    for tokens in (10**6, 7):
        monkeypatch.setattr(coherence, "TOKENS_PER_BATCH", tokens)
        assert npmi(Corpus.from_tokens(docs), lists, copies) == pytest.approx(expected)


def test_npmi_handles_absent_ubiquitous_and_single_words():
    corpus = Corpus.from_tokens([["a", "b"], ["a", "b", "c"], ["d"]]).take(np.arange(2))
    lists = [np.array(words, int) for words in ([0, 1], [0, 2], [0, 3], [3], [])]
    assert npmi(corpus, lists).tolist() == [1, 0, -1, 0, 0]


def test_npmi_ignores_documents_in_other_languages():
    docs = [["a", "b"], ["a"], ["b"], []] + [["x"]] * 50
    corpus = Corpus.from_tokens(docs, ["en"] * 4 + ["zh"] * 50)
    assert npmi(corpus, [np.array([0, 1])]) == pytest.approx([0])


def test_topic_parts_split_topics_by_language():
    corpus = Corpus.from_tokens([["نفط"], ["gas", "oil"]], ["ar", "en"])
    arabic, english, other = topic_parts(np.array([[2, 0, 0], [2, 0, 5], [4, 0, 0]]), corpus)
    assert (arabic.topic, arabic.language, arabic.share, arabic.exclusivity) == (0, "ar", 0.25, 1)
    assert (english.words.tolist(), english.weights.tolist()) == ([2, 1], [0.5, 0.25])
    assert english.exclusivity == pytest.approx((1 + 0.25 / 1.25) / 2)
    assert (other.topic, other.words.tolist(), other.share) == (2, [1], 1)


def test_stability_ignores_topic_order():
    oil, sport = {"oil": 0.3, "gas": 0.4}, {"goal": 0.2}
    seeds = [[oil, sport], [sport, oil], [{"oil": 1.0}, {}]]
    assert stability(seeds) == pytest.approx(np.array([[0.8, 0.5], [0.5, 0.8], [0.6, 0]]))
