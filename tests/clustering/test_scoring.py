import numpy as np

from siyaq.clustering import scoring
from siyaq.clustering.features import MAX_KEYWORDS, count_words, extract_features, select_keywords
from siyaq.clustering.themes import group_into_themes
from siyaq.corpus import Corpus


def test_word_is_no_evidence_for_the_topic_of_its_only_document(monkeypatch):
    monkeypatch.setattr(scoring, "EMBEDDING_WEIGHT", 0)
    features = extract_features(Corpus.from_tokens([["a", "unique"], ["a", "c"], ["b", "c"]]))
    weights = scoring.estimate_weights(features, np.array([0, 0, 1]))
    corrected = weights.words + weights.corrections.toarray()
    shared, unique = 0, 3
    assert weights.words[unique, 0] > 0 > corrected[unique, 0]
    assert corrected[shared, 0] > corrected[shared, 1]


def test_long_document_keeps_its_most_salient_words():
    corpus = Corpus.from_tokens([[f"w{i:02}" for i in range(40)], ["w00"]])
    keywords = select_keywords(count_words(corpus), np.arange(1.0, 41))
    assert keywords.indices.tolist() == [*range(40 - MAX_KEYWORDS, 40), 0]


def test_themes_recover_groups_and_are_numbered_by_size():
    groups = np.repeat([2, 0, 1], [3, 8, 5])
    vectors = np.eye(3, 20)[groups] + np.random.default_rng(0).normal(0, 0.05, (16, 20))
    sizes = np.full(16, 10)
    themes = group_into_themes((vectors - vectors.mean(axis=0)) * 10, sizes)
    assert themes.tolist() == groups.tolist()
