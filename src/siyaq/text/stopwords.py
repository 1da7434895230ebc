"""Removal of punctuation, numbers, function words and user-listed words."""

from collections.abc import Iterable, Mapping
from functools import partial
from operator import getitem
from typing import Any, Self

import numpy as np

from siyaq.corpus import Vocabulary
from siyaq.text import english
from siyaq.text.bounded_cache import BoundedCache
from siyaq.text.characters import detect_script
from siyaq.text.elongation import reduce_elongation
from siyaq.text.languages import LanguageResolver
from siyaq.text.phrase_matcher import PhraseMatcher, parse_phrases
from siyaq.text.terms import is_stop_form, is_stop_word
from siyaq.text.tokenized_batch import TokenizedBatch
from siyaq.text.words import PHRASE_BREAK, SENTENCE_BREAK


class StopWords:
    """The tokens to remove before modelling. Punctuation is always removed.

    Args:
        builtin: Whether to remove each language's function words.
        numbers: Whether to remove numbers. Words with a digit, such as 5G, are not numbers.
        words: Further words to remove, in any inflection, and phrases to remove as a whole.
    """

    def __init__(self, builtin: bool = True, numbers: bool = True, words: Iterable[str] = ()):
        self.builtin, self.numbers, self.words = builtin, numbers, sorted(set(words))
        self._matchers: dict[str, PhraseMatcher] = {}
        self._drop_caches: dict[str, BoundedCache[str, bool]] = {}  # keyed by language
        self._exempt_forms: set[tuple[str, str]] = set()  # language, folded form

    @classmethod
    def from_json(cls, settings: Mapping[str, Any]) -> Self:
        """Invert `to_json`. A missing key takes its default."""
        return cls(
            settings.get("builtin", True), settings.get("numbers", True), settings.get("words", ())
        )

    def to_json(self) -> dict[str, Any]:
        """Return the settings as they are stored in a corpus or model."""
        return {"builtin": self.builtin, "numbers": self.numbers, "words": self.words}

    def exempt_vocabulary(self, vocabulary: Vocabulary) -> None:
        """Keep a trained model's words, even those that the built-in lists have gained since."""
        words = zip(vocabulary.languages, vocabulary.forms, strict=True)
        self._exempt_forms = {
            (language, _fold_form(form)) for language, form in words if is_stop_form(form, language)
        }
        self._drop_caches.clear()

    def compute_keep_mask(self, batch: TokenizedBatch, resolver: LanguageResolver) -> np.ndarray:
        """Return a bool array of shape (tokens,) that is false for the tokens to remove."""
        languages = resolver.resolve_languages(batch.language_labels)
        corpus = batch.to_corpus(languages, stem=bool(self.words))
        forms, word_ids = corpus.vocabulary.forms, corpus.words
        for language in set(corpus.vocabulary.languages).difference(self._drop_caches):
            self._drop_caches[language] = BoundedCache(
                partial(self._should_drop, language=language)
            )
        caches = map(self._drop_caches.__getitem__, corpus.vocabulary.languages)
        is_dropped = np.fromiter(map(getitem, caches, forms, strict=True), bool, len(forms))
        drop_mask = is_dropped[word_ids]
        if self.builtin and not english.AMBIGUOUS_ACRONYMS.isdisjoint(forms):
            drop_mask |= _find_headline_stop_words(forms, word_ids)
        if self.words:
            for language in set(resolver.modelled).intersection(corpus.vocabulary.languages):
                matcher = self._get_matcher(language)
                drop_mask |= matcher.match_single_terms(corpus)[word_ids]
                for start, length in matcher.find_matches(corpus):
                    drop_mask[start : start + length] = True
        return ~drop_mask

    def _should_drop(self, form: str, language: str) -> bool:
        if form in (PHRASE_BREAK, SENTENCE_BREAK):
            return True
        if form[0].isdigit() and (detect_script(form) is None or english.is_quantity(form)):
            return self.numbers
        return (
            self.builtin
            and is_stop_form(form, language)
            and (language, _fold_form(form)) not in self._exempt_forms
        )

    def _get_matcher(self, language: str) -> PhraseMatcher:
        if language not in self._matchers:
            # A function word may share its stem with a content word: على would also remove علي.
            words = [
                word for word in self.words if not (self.builtin and is_stop_word(word, language))
            ]
            self._matchers[language] = PhraseMatcher(parse_phrases(words, [language]))
        return self._matchers[language]


def _fold_form(form: str) -> str:
    return reduce_elongation(form).lower()


def _find_headline_stop_words(forms: list[str], word_ids: np.ndarray) -> np.ndarray:
    """Return a mask of the tokens such as IT and WHO that are next to an upper-case word."""
    is_ambiguous = np.array([form in english.AMBIGUOUS_ACRONYMS for form in forms])[word_ids]
    is_upper_case = np.array([form.isupper() and form.isalpha() for form in forms])[word_ids]
    return is_ambiguous & (np.roll(is_upper_case, 1) | np.roll(is_upper_case, -1))
