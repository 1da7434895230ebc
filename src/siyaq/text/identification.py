"""Language identification: by script, then by function words, then by a classifier.

The classifier (py3langid) is slow to load and to run, so it receives only the ambiguous texts.
A text that remains ambiguous is labelled with its script, which `LanguageResolver` resolves.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import regex

from siyaq.text import arabic, arabizi, english
from siyaq.text.bounded_cache import BoundedCache
from siyaq.text.characters import ARABIC, HAN, LATIN, OTHER, detect_script
from siyaq.text.language_codes import parse_language_code
from siyaq.text.terms import DEFAULT_LANGUAGE_BY_SCRIPT, is_stop_form
from siyaq.utils.factorize import factorize
from siyaq.utils.ragged import expand_segment_ids

SCRIPTS = (ARABIC, HAN, OTHER, LATIN)
# Latin names, brands and hashtags occur in texts of other scripts far more often than the reverse.
_SCRIPT_WEIGHTS = np.array([1, 1, 1, 0.5])
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_MIN_WORDS, _MAX_SAMPLE_WORDS = 3, 60
_MIN_MARKER_FRACTION = 0.1
# In the classifier's log odds. Headlines, tables and lists of names weakly resemble many rare
# languages, so those need a larger margin.
_DEFAULT_LANGUAGE_BONUS, _COMMON_LANGUAGE_BONUS, _MIN_MARGIN = 10.0, 8.0, 2.0
_MIN_MARGIN_WITHOUT_EVIDENCE = 20.0
_COMMON_LANGUAGES = frozenset("de es fa fr id it nl pl pt ru tr ur vi".split())  # noqa: SIM905
_ENGLISH_ALIASES = ("pcm", "zxx")  # Nigerian Pidgin; no linguistic content
# Stop words of other languages that are also common English words or names.
_ENGLISH_HOMOGRAPHS = frozenset(
    """
    ben bin come con dan den die dog door era fare ham hat man men met mine par per pour sin son
    ton van want war
    """.split()  # noqa: SIM905
)


class LanguageIdentifier:
    """Identifies a batch of texts. Text `d` has the forms `form_ids[offsets[d]:offsets[d + 1]]`."""

    def __init__(self, forms: list[str], form_ids: np.ndarray, offsets: np.ndarray) -> None:
        self._forms, self._form_ids, self._offsets = forms, form_ids, offsets
        # There are few distinct feature vectors, so count each text's tokens for each vector.
        vectors, vector_ids = factorize(map(_FEATURE_CACHE.__getitem__, forms), np.int8)
        cells = expand_segment_ids(offsets)
        cells *= len(vectors)
        cells += vector_ids[form_ids]
        counts = np.bincount(cells, minlength=(offsets.size - 1) * len(vectors))
        totals = counts.reshape(-1, len(vectors)) @ np.array(vectors, np.int64)
        self._script_counts = totals[:, : len(SCRIPTS)]
        self._kana_counts, self._english_counts, self._arabic_counts = totals[:, 4:7].T
        self._foreign_counts, self._direction_scores = totals[:, 7:9].T
        self._arabizi_features = totals[:, 9:].T
        self.word_counts = self._script_counts.sum(axis=1)

    def detect_reversed_arabic(self) -> np.ndarray:
        """Return a mask of the texts with Arabic letters in reverse order, as from some PDFs."""
        scores = self._direction_scores
        return (scores <= -2) & (scores <= -0.1 * self._script_counts[:, 0])

    def identify_languages(self, text_indices: np.ndarray) -> Iterator[str]:
        """Yield the language of each text in `text_indices`, or its script if it is ambiguous."""
        script_ids = (self._script_counts * _SCRIPT_WEIGHTS).argmax(axis=1)
        scripts = np.array(SCRIPTS)[script_ids]
        word_counts = self._script_counts[np.arange(script_ids.size), script_ids]
        thresholds = np.maximum(2, _MIN_MARKER_FRACTION * word_counts)
        has_arabic_markers = self._arabic_counts - 3 * self._foreign_counts >= thresholds
        has_english_markers = self._english_counts - self._foreign_counts >= thresholds
        rules = [
            (self._kana_counts > 0.2 * self.word_counts, "ja"),
            ((scripts == HAN) & (word_counts < _MIN_WORDS), HAN),
            (scripts == HAN, "zh"),
            ((scripts == ARABIC) & (self.detect_reversed_arabic() | has_arabic_markers), "ar"),
            ((scripts == LATIN) & self._detect_arabizi(), "ar"),
            ((scripts == LATIN) & has_english_markers, "en"),
            ((scripts != OTHER) & (word_counts < _MIN_WORDS), scripts),
        ]
        labels = np.full(script_ids.size, "", scripts.dtype)
        for condition, result in reversed(rules):  # the first matching rule takes precedence
            np.copyto(labels, result, where=condition)
        for index, label in zip(text_indices.tolist(), labels[text_indices].tolist(), strict=True):
            yield label or _classify_language(
                self._sample_words(index, scripts[index]), str(scripts[index])
            )

    def _detect_arabizi(self) -> np.ndarray:
        """Return a mask of the texts with 2 signs of Arabizi that outweigh those of English."""
        distinctive_counts, shared_counts, english_counts = self._arabizi_features
        scores = 2 * distinctive_counts + shared_counts
        thresholds = np.maximum(3 + 2 * english_counts, 2 * _MIN_MARKER_FRACTION * self.word_counts)
        return (distinctive_counts > 0) & (scores >= thresholds)

    def _sample_words(self, text_index: int, script: str) -> list[str]:
        """Return the text's first words in `script`, which excludes numbers and punctuation."""
        form_ids = self._form_ids[self._offsets[text_index] : self._offsets[text_index + 1]]
        forms = map(self._forms.__getitem__, form_ids[: 4 * _MAX_SAMPLE_WORDS].tolist())
        return [form for form in forms if detect_script(form) == script][:_MAX_SAMPLE_WORDS]


def _extract_features(form: str) -> tuple[int, ...]:
    return *_extract_script_features(form), *_extract_arabizi_features(form)


def _extract_arabizi_features(form: str) -> tuple[int, ...]:
    """Return flags for a distinctive Arabizi word, a shared one, and an English stop word."""
    if len(form) < 2 or not form.isascii():
        return 0, 0, 0
    if arabizi.is_distinctive_word(form):
        return 1, 0, 0
    return (0, 1, 0) if arabizi.is_stop_word(form) else (0, 0, english.is_stop_word(form))


def _extract_script_features(form: str) -> tuple[int, ...]:
    """Return a flag for each of `SCRIPTS`, then kana, English, Arabic, foreign and direction."""
    script = detect_script(form)
    features = script == ARABIC, script == HAN, script == OTHER, script == LATIN
    if script == LATIN:
        return *features, 0, english.is_language_marker(form), 0, not form.isascii(), 0
    if script == ARABIC:
        return (
            *features,
            0,
            0,
            arabic.is_language_marker(form),
            arabic.is_foreign_word(form),
            arabic.score_direction(form),
        )
    return *features, script == OTHER and bool(_KANA.match(form)), 0, 0, 0, 0


_INTERNED_FEATURES: dict[tuple[int, ...], tuple[int, ...]] = {}  # there are few distinct tuples
_FEATURE_CACHE = BoundedCache(
    lambda form: _INTERNED_FEATURES.setdefault(features := _extract_features(form), features)
)


def _classify_language(words: list[str], script: str) -> str:
    """Return the classifier's language for `words`, or `script` if its margin is too small."""
    text = arabic.correct_keyboard_variants(words) if script == ARABIC else " ".join(words).lower()
    default = DEFAULT_LANGUAGE_BY_SCRIPT.get(script)
    scores = _score_languages(text, default)
    best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    if default is None:
        return best
    if best == default:
        return default if scores[default] - scores[second] >= _MIN_MARGIN else script
    has_evidence = any(_is_evidence_for(word, best, default) for word in words)
    min_margin = _MIN_MARGIN if has_evidence else _MIN_MARGIN_WITHOUT_EVIDENCE
    return best if scores[best] - scores[default] >= min_margin else script


def _score_languages(text: str, default: str | None) -> dict[str, float]:
    """Return the log odds, with bonuses, of the top languages and of the script's `default`."""
    scores: dict[str, float] = {}
    for label, score in _load_classifier().rank(text):
        language = "en" if label in _ENGLISH_ALIASES else parse_language_code(label) or label
        if language == default:
            score += _DEFAULT_LANGUAGE_BONUS
        elif language in _COMMON_LANGUAGES:
            score += _COMMON_LANGUAGE_BONUS
        scores.setdefault(language, score)
        if len(scores) > 8 and (default is None or default in scores):
            break
    return scores


def _is_evidence_for(word: str, language: str, default: str) -> bool:
    """Return whether `word` has letters foreign to `default`, or is a stop word of `language`."""
    if arabic.is_foreign_word(word) if default == "ar" else not word.isascii():
        return True
    # In upper case it is equally likely to be part of a name: DE BEERS.
    if word.isupper() or word.lower() in _ENGLISH_HOMOGRAPHS:
        return False
    return is_stop_form(word, language) and not is_stop_form(word, default)


@cache
def _load_classifier() -> Any:
    from py3langid import langid

    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)
