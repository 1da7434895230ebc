"""The default classifier: the teacher's word weights, refined with n-grams and then calibrated."""

from dataclasses import replace
from itertools import compress, product

import numpy as np

from siyaq.annotation.sentiment.classifier import LogOdds, SentimentClassifier
from siyaq.annotation.sentiment.features import NEGATION_MARKER, compute_word_scales
from siyaq.annotation.sentiment.fitting import LABELS, fit_classifier
from siyaq.annotation.sentiment.scoring import BatchScorer, WordScorer, compute_signs
from siyaq.builders.sentiment.corpora import LabelledText, prepare_texts, tag_texts
from siyaq.builders.sentiment.vocabulary import WordVectors
from siyaq.lexicon.sentiment import LANGUAGE_NAMES, detect_lexicon_language

L2_PENALTY = 60.0
BIAS_GRID = np.arange(-3, 0, 0.05)  # negative, so that a text without evidence is neutral
# Added to each frequent word after calibration. Held-out posts of ArSarcasm and Weibo NER have
# fewer opinions than the development data in the model card, and these values are a compromise
# between them. Unlike a higher bias, they leave a short or unfamiliar text neutral.
FREQUENT_WORD_OFFSETS: dict[str, LogOdds] = {"en": 0, "ar": 0.42 - 0.02j, "zh": 0.5 + 0.68j}
MAX_FREQUENT_RANK = 0.05


def build_default_classifier(
    texts: list[LabelledText],
    name_words: list[str],
    vocabulary: WordVectors,
    teacher: SentimentClassifier,
) -> SentimentClassifier:
    """Train on the `texts` that are not held out, and calibrate each language on the others."""
    names = set(name_words)
    model = fit_classifier(prepare_texts(texts, names), teacher, L2_PENALTY)
    model = replace(model, biases=dict.fromkeys(LANGUAGE_NAMES, 0j))
    for marker in ("", NEGATION_MARKER):
        # A name shares n-grams with other words. The weight of the whole word cancels them.
        log_odds = model.compute_word_log_odds([marker + word for word in name_words])
        model = _add_word_log_odds(model, name_words, -log_odds, marker)
    held_out = [text for text in texts if text.is_held_out]
    biases = {
        language: _calibrate_bias(model, [text for text in held_out if text.language == language])
        for language in LANGUAGE_NAMES
    }
    frequent_words = compress(vocabulary.words, vocabulary.ranks < MAX_FREQUENT_RANK)
    words = [word for word in frequent_words if word not in names]
    offsets = np.array([FREQUENT_WORD_OFFSETS[detect_lexicon_language(word)] for word in words])
    return replace(_add_word_log_odds(model, words, offsets), biases=biases)


def _add_word_log_odds(
    model: SentimentClassifier, words: list[str], log_odds: np.ndarray, marker: str = ""
) -> SentimentClassifier:
    names, weights = [f"{marker}<{word}>" for word in words], log_odds / compute_word_scales(words)
    return replace(model, ngrams=model.ngrams.add_weights(names, weights))


def _calibrate_bias(model: SentimentClassifier, texts: list[LabelledText]) -> LogOdds:
    """Return the bias under which the predicted class counts are closest to the labelled ones."""
    language = texts[0].language
    scorer = BatchScorer(tag_texts(texts), {language: WordScorer(model)}, [language] * len(texts))
    logits = scorer.compute_post_logits()
    expected_counts = np.bincount([LABELS.index(text.label) for text in texts])

    def compute_error(bias: LogOdds) -> int:
        counts = np.bincount(compute_signs(logits + bias) + 1, minlength=len(LABELS))
        return abs(counts - expected_counts).sum()

    return min((complex(*pair) for pair in product(BIAS_GRID, repeat=2)), key=compute_error)
