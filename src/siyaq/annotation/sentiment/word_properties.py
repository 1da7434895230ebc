"""The context-independent sentiment properties of a word form: its entry, role and tag."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from sys import intern

import numpy as np

from siyaq.annotation.forms import map_by_language
from siyaq.annotation.sentiment import negation
from siyaq.annotation.sentiment.matching import LexiconMatcher, make_phrase_key
from siyaq.annotation.sentiment.negation import Role
from siyaq.lexicon.sentiment import (
    EVERYDAY_ORIGIN,
    TRANSLATED_ORIGINS,
    SentimentEntry,
    SentimentLexicon,
    fold_words,
)
from siyaq.text.words import MAX_WORD_LENGTH

WORD_PROPERTIES = np.dtype(
    [
        ("language", object),
        ("folded", object),
        ("key", object),  # for phrase lookup
        ("tag", object),  # POS, NEG or NULL, with -NGTN on a negation
        ("entry", object),  # or None
        ("role", object),  # or None
        ("continuations", object),  # prefix hashes of the words that can follow it in a phrase
        ("prefix_hash", np.uint16),
        ("has_entry_or_role", bool),
        ("starts_phrase", bool),
    ],
    align=True,
)


class PhraseTable:
    """One language's entries of several words, or of several characters in Chinese."""

    def __init__(self, matcher: LexiconMatcher) -> None:
        language = matcher.language
        self.separator = "" if language == "zh" else " "
        non_negating_entries = {
            key: SentimentEntry(key, 0.0, EVERYDAY_ORIGIN)
            for key in negation.get_modifier_words(language, "not_negating")
        }
        self.entries: dict[str, SentimentEntry] = {}
        continuations = defaultdict(set)
        for key, entry in (non_negating_entries | matcher.entries).items():
            parts = list(key) if language == "zh" else key.split()
            if len(parts) > 1:
                parts = [make_phrase_key(part, language) for part in parts]
                self.entries[self.separator.join(parts)] = entry
                for length in range(1, len(parts)):
                    continuations[self.separator.join(parts[:length])].add(
                        hash_prefix(parts[length])
                    )
        self.continuations = dict(continuations)  # keyed by each proper prefix of a phrase


def hash_prefix(key: str) -> int:
    """Return a 16-bit hash of the first 3 Arabic letters, or 1 other, to filter phrase lookups."""
    return hash(key[:3] if "ء" <= key < "\u0700" else key[:1]) & 0xFFFF


class LexiconIndex:
    """Lookup tables for a lexicon, built for each language on first use."""

    def __init__(self, lexicon: SentimentLexicon) -> None:
        self._get_matcher = cache(lambda language: LexiconMatcher(lexicon, language))
        self.get_phrases = cache(lambda language: PhraseTable(self._get_matcher(language)))

    def compute_properties(self, forms: list[str]) -> np.ndarray:
        """Return a `WORD_PROPERTIES` record for each form."""
        return np.fromiter(map_by_language(self._iter_properties, forms), WORD_PROPERTIES)

    def _iter_properties(self, forms: list[str], language: str) -> Iterator[tuple]:
        matcher, roles = self._get_matcher(language), negation.get_roles(language)
        continuations_by_prefix = self.get_phrases(language).continuations
        for form, folded in zip(forms, fold_words(forms, language), strict=True):
            entry, role, negates = None, roles.get(folded), False
            if role:
                negates = role is Role.NEGATOR
            elif 0 < len(folded) <= MAX_WORD_LENGTH:
                entry = matcher.find_entry(folded)
                if entry is None or entry.weight:
                    affix_role, stem_entry = negation.split_negation(form, folded, matcher)
                    negates = affix_role is not None
                    # Otherwise the whole word keeps its own polarity.
                    if entry is None or overrides_entry(stem_entry, entry):
                        role, entry = affix_role, stem_entry
            # Reusing the form's string object saves memory.
            folded = (form if folded == form else folded)[:MAX_WORD_LENGTH]
            key = make_phrase_key(folded, language)
            continuations = continuations_by_prefix.get(key)
            tag, flags = make_tag(entry, negates), (bool(entry or role), bool(continuations))
            yield language, folded, key, tag, entry, role, continuations, hash_prefix(key), *flags


def fold_forms(forms: list[str]) -> list[str]:
    """Return each form folded for its script's language, and truncated."""
    return [folded[:MAX_WORD_LENGTH] for folded in map_by_language(fold_words, forms)]


def overrides_entry(part: SentimentEntry | None, whole: SentimentEntry) -> bool:
    """Return whether a stronger `part` overrides a translated compound, such as 不满意."""
    return (
        part is not None
        and whole.origin in TRANSLATED_ORIGINS
        and abs(part.weight) > abs(whole.weight)
    )


def make_tag(entry: SentimentEntry | None, negates: bool) -> str:
    """Return "POS", "NEG" or "NULL", followed by "-NGTN" if the word `negates`."""
    tag = "NULL" if entry is None or not entry.weight else "POS" if entry.weight > 0 else "NEG"
    return intern(f"{tag}-NGTN") if negates else tag
