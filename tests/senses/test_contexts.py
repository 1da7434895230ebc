from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from siyaq import Corpus, SiyaqError, induce_senses
from siyaq.evaluate import clustering_scores
from siyaq.kernels.hdp.contexts import POSITION_COUNT, is_window_key
from siyaq.senses import Senses
from siyaq.senses.contexts import DEFAULT_WINDOW, extract_contexts
from siyaq.senses.features import extract_features
from siyaq.text import Preprocessor, preprocess

VERSION_1_DIRECTORY = Path(__file__).parents[1] / "faults/stored_v1"
NOUNS = ["apple", "bridge", "candle", "desk", "engine", "forest", "garden", "hammer", "island"]


def generate_syntactic_contexts():
    """Return contexts of `bank` whose 2 senses differ only in stop words, and the true senses."""
    rng, true_senses = np.random.default_rng(0), np.arange(120) % 2
    templates = "{} {} , in the bank of a {} {}", "{} {} and they will bank on it . {} {}"
    texts = [templates[sense].format(*rng.choice(NOUNS, 4, replace=False)) for sense in true_senses]
    return [(text.split(), 5) for text in texts], true_senses


CONTEXTS, TRUE_SENSES = generate_syntactic_contexts()
TEXTS = [" ".join(tokens) for tokens, _ in CONTEXTS]


def preprocess_english(texts):
    return preprocess(texts, ["en"] * len(texts))


def encode_english(corpus, texts):
    preprocessor = Preprocessor(corpus.preprocessing, corpus.vocabulary)
    return preprocessor.encode(texts, ["en"] * len(texts))[0]


def get_feature_incidence(contexts):
    """Return each feature's kind and occurrences, which do not depend on the feature ids."""
    occurrences = np.repeat(np.arange(contexts.starts.size - 1), np.diff(contexts.starts))
    return Counter(
        (is_bag_of_words, *occurrences[contexts.features == feature_id].tolist())
        for feature_id, is_bag_of_words in enumerate(contexts.is_bag_of_words.tolist())
    )


def test_corpus_and_token_lists_give_same_features():
    corpus = encode_english(preprocess_english(TEXTS)[0], TEXTS)
    word_id = corpus.vocabulary.terms.index("bank")
    max_occurrences = np.full(len(corpus.vocabulary), corpus.words.size)
    actual = extract_contexts(corpus, max_occurrences, DEFAULT_WINDOW).select_word(word_id)
    assert get_feature_incidence(actual) == get_feature_incidence(extract_features(CONTEXTS))


def test_stop_words_distinguish_senses_after_save_and_load(tmp_path):
    preprocess_english(TEXTS)[0].save(tmp_path / "corpus")
    corpus = Corpus.load(tmp_path / "corpus")
    Senses.induce(corpus, min_count=100).save(tmp_path / "senses")
    new_corpus = encode_english(corpus, TEXTS)
    types = Senses.load(tmp_path / "senses").predict_types(new_corpus)
    is_target = new_corpus.words == corpus.vocabulary.terms.index("bank")
    for predicted in (types[is_target], induce_senses(CONTEXTS)):
        assert clustering_scores(TRUE_SENSES, predicted)["f_measure"] == 1


@pytest.mark.parametrize(
    ("spans_sentences", "expected"),
    [(False, ["def", "def", "h", "h"]), (True, ["defg", "defg", "h", "h"])],
)
def test_extract_contexts_respects_window_and_boundaries(spans_sentences, expected):
    corpus = Corpus.from_tokens([list("bcdeafg"), list("bcdeafg"), list("ah"), list("ah")])
    corpus = replace(corpus, opens_sentence=np.isin(np.arange(corpus.words.size), [6, 13]))
    contexts = extract_contexts(corpus, (np.arange(8) == 0) * 9, 2, spans_sentences=spans_sentences)
    terms = np.array(corpus.vocabulary.terms)
    actual = [
        "".join(sorted(terms[keys[is_window_key(keys, 8)] // POSITION_COUNT]))
        for keys in np.split(contexts.keys[contexts.features], contexts.starts[1:-1])
    ]
    assert actual == expected


def test_version_1_senses_ignore_other_sentences_and_stop_words(tmp_path):
    Senses.load(VERSION_1_DIRECTORY / "senses").save(tmp_path / "senses")
    senses, corpus = Senses.load(tmp_path / "senses"), Corpus.load(VERSION_1_DIRECTORY / "corpus")
    assert senses.extract_contexts(corpus).features.size > 0
    one_word_sentences = replace(
        corpus,
        opens_sentence=np.ones(corpus.words.size, bool),
        neighbours=np.zeros((corpus.words.size, 6), np.uint16),
    )
    assert senses.extract_contexts(one_word_sentences).features.size == 0


def test_neighbours_have_stable_codes_within_their_document():
    corpus = encode_english(preprocess_english(TEXTS)[0], ["desk", "12, The bank of apple", "desk"])
    # Stored senses hold these codes, so a new value needs a new format version.
    assert corpus.neighbours[1].tolist() == [4917, 3512, 47002, 34794, 16707, 35080]
    assert corpus.neighbours[0].tolist() == corpus.neighbours[-1].tolist() == [35080] * 6


def test_neighbours_of_duplicates_do_not_depend_on_row_order():
    texts = ["the bank of apple", "a bank for apple", "my bank in apple"]
    forward, backward = preprocess_english(texts)[0], preprocess_english(texts[::-1])[0]
    assert len(forward) == 1
    assert forward.neighbours.tolist() == backward.neighbours.tolist()


def test_corpus_load_rejects_neighbours_of_wrong_shape(tmp_path):
    corpus = preprocess_english(TEXTS)[0]
    replace(corpus, neighbours=corpus.neighbours[:, :1]).save(tmp_path / "corpus")
    with pytest.raises(SiyaqError, match="`neighbours` must be uint16 of shape"):
        Corpus.load(tmp_path / "corpus")
