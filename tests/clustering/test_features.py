"""The specificity of words, and the selection of keywords."""

import numpy as np
from scipy.sparse import csr_array

from siyaq.clustering import features
from siyaq.text import preprocess


def test_frequent_day_is_less_specific_than_equally_frequent_name():
    corpus, _ = preprocess(
        [f"Saturday with Beckham {'again ' * n}" for n in range(12)], ["en"] * 12
    )
    forms = corpus.vocabulary.forms
    word_ids = np.array([forms.index("Saturday"), forms.index("Beckham")])

    day, name = features.compute_specificity(corpus.vocabulary, word_ids, np.array([12, 12]))

    assert day == features.MIN_SPECIFICITY
    assert name > 0.9


def test_only_long_documents_lose_their_least_salient_words():
    word_count = features.MAX_KEYWORDS + 3
    counts = np.ones((4, word_count))
    counts[[0, 2], 2:] = 0
    counts[3, 0] = 100

    keywords = features.select_keywords(csr_array(counts), np.arange(1.0, word_count + 1))

    assert [np.flatnonzero(row).tolist() for row in keywords.toarray()] == [
        [0, 1],
        list(range(3, word_count)),
        [0, 1],
        [0, *range(4, word_count)],
    ]
