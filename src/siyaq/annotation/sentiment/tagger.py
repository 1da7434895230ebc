"""Sentiment tagging in context: phrases, negation, intensifiers, contrast and emoji."""

import re
from collections.abc import Iterator
from functools import cache
from operator import contains
from typing import Any, NamedTuple

import numpy as np

from siyaq.annotation.batch import Batch
from siyaq.annotation.sentiment import negation
from siyaq.annotation.sentiment.emoticons import find_emoticons
from siyaq.annotation.sentiment.negation import Role
from siyaq.annotation.sentiment.word_properties import LexiconIndex, make_tag, overrides_entry
from siyaq.lexicon.sentiment import (
    CORRECTION_ORIGIN,
    EVERYDAY_ORIGIN,
    MILD_WEIGHT,
    STRONG_WEIGHT,
    SentimentEntry,
    read_word_table,
)

# Posts often lack clause punctuation, so negation is limited to a window of words. Beyond the near
# window, it applies only to strong entries.
NEGATION_WINDOW, NEAR_NEGATION_WINDOW = 6, 3
INTENSIFIER_FACTOR = 1.5
# The clause before a "but" is a concession, and the clause after it carries the opinion.
PRE_CONTRAST_FACTOR, POST_CONTRAST_FACTOR = 0.5, 1.5
CONTRAST_WINDOW = 10  # words
EMOJI_WEIGHT = 1.5

# Bound to globals, because enum attribute access is slow.
NEGATOR, NEGATED, MA = Role.NEGATOR, Role.NEGATED, Role.MA
EXCEPTIVE, CONTRAST, INTENSIFIER = Role.EXCEPTIVE, Role.CONTRAST, Role.INTENSIFIER

_CLAUSE_PUNCTUATION = re.compile(r"[.,;:!?()\n،؛؟…。，；：！？、（）—]| - ")
_PHRASE_SEPARATORS = frozenset({"", " ", "  ", "-", "_", "\xa0"})


class SentimentMatch(NamedTuple):
    """A word, phrase or emoji that carries sentiment, with its weight in context."""

    start: int
    end: int
    display_start: int  # `start`, or the start of the negator that reversed it
    first_word: int
    word_count: int  # 0 for an emoji
    weight: float
    entry: SentimentEntry


class TaggedWords:
    """The tagged words of a batch. Only posts for which `is_supported` is true are tagged."""

    def __init__(self, batch: Batch, lexicon_index: LexiconIndex, is_supported: np.ndarray) -> None:
        self.batch, self._get_phrases = batch, lexicon_index.get_phrases
        self._properties = batch.get_properties(lexicon_index.compute_properties)
        self.matches: list[SentimentMatch] = []
        self.negated_words: set[int] = set()  # indices in a negator's near window
        # The words whose n-grams do not count: those that a user's correction matches.
        self.is_ignored = np.zeros(len(batch.form_ids), bool)
        self._tag_overrides: dict[int, str] = {}
        self._is_supported_word = is_supported[batch.word_posts]
        # Indexing a memoryview is fast, and returns a Python int.
        self._form_ids = batch.form_ids.data
        self._starts = batch.word_starts.data
        self._ends = batch.word_ends.data
        self._columns = {
            name: self._properties[name] for name in ("language", "folded", "key", "entry", "role")
        }
        self._tag_candidates(self._find_candidates())
        self.matches += _find_emoji(batch, is_supported)
        self.matches += _find_emoticons(batch, is_supported)

    def get_property(self, name: str) -> list[Any]:
        """Return one field of `WORD_PROPERTIES` for every word."""
        return self._properties[name][self.batch.form_ids].tolist()

    def find_role(self, role: Role) -> np.ndarray:
        """Return the indices of the words that have `role`."""
        form_ids = self.batch.form_ids
        candidates = np.flatnonzero(self._properties["has_entry_or_role"][form_ids])
        return candidates[self._properties["role"][form_ids[candidates]] == role]

    def _get_value(self, name: str, index: int) -> Any:
        return self._columns[name][self._form_ids[index]]

    def get_tags(self) -> list[str]:
        """Return each word's tag. Unsupported languages get NULL: French `pain` is not negative."""
        tags = np.where(
            self._is_supported_word, self._properties["tag"][self.batch.form_ids], "NULL"
        ).tolist()
        for index, tag in self._tag_overrides.items():
            tags[index] = tag
        return tags

    def _find_candidates(self) -> np.ndarray:
        """Return the indices of the words that have an entry or a role, or may start a phrase."""
        properties, form_ids = self._properties, self.batch.form_ids
        is_candidate = properties["has_entry_or_role"][form_ids]
        (phrase_starts,) = (properties["starts_phrase"][form_ids] & ~is_candidate)[:-1].nonzero()
        continuations = properties["continuations"][form_ids[phrase_starts]]
        next_hashes = properties["prefix_hash"][form_ids[phrase_starts + 1]]
        is_candidate[phrase_starts] = np.fromiter(
            map(contains, continuations.tolist(), next_hashes.tolist(), strict=True), bool
        )
        return (is_candidate & self._is_supported_word).nonzero()[0]

    def _tag_candidates(self, candidates: np.ndarray) -> None:
        get_value, matches, starts, ends = self._get_value, self.matches, self._starts, self._ends
        word_offsets, form_ids = self.batch.word_offsets.tolist(), self.batch.form_ids[candidates]
        post_words = negation_scope = contrast_scope = range(0)
        negator = end_word = contrasted_count = 0
        for word, post, language, entry, role, starts_phrase in zip(
            candidates.tolist(),
            self.batch.word_posts[candidates].tolist(),
            *(
                self._properties[name][form_ids].tolist()
                for name in ("language", "entry", "role", "starts_phrase")
            ),
            strict=True,
        ):
            if word < end_word:
                continue
            if word >= post_words.stop:
                post_words = range(word_offsets[post], word_offsets[post + 1])
                contrast_scope, contrasted_count = range(0), len(matches)
            end_word = word + 1
            if starts_phrase and (phrase := self._match_phrase(word, post_words, language)):
                (entry, end_word), role = phrase, None
                for index in range(word, end_word):
                    negates = get_value("role", index) is NEGATOR and bool(entry.weight)
                    self._tag_overrides[index] = make_tag(entry, negates)
            if role is MA and self._is_negating_ma(word):
                role = NEGATOR
                self._tag_overrides[word] = make_tag(entry, True)
            if entry and entry.origin == CORRECTION_ORIGIN:
                self.is_ignored[word:end_word] = True
            if entry and (weight := entry.weight):
                # An intensifier follows its word in Arabic, and precedes it in English and Chinese.
                neighbour = end_word if language == "ar" else word - 1
                if neighbour in post_words and get_value("role", neighbour) is INTENSIFIER:
                    weight *= INTENSIFIER_FACTOR
                if word in contrast_scope:
                    weight *= POST_CONTRAST_FACTOR
                display_start = start = starts[word]
                if role in (NEGATOR, NEGATED):
                    weight = -weight
                elif word in negation_scope and self._is_negated(entry, word, end_word, negator):
                    weight, display_start = -weight, starts[negator]
                end, word_count = ends[end_word - 1], end_word - word
                fields = start, end, display_start, word, word_count, weight, entry
                matches.append(SentimentMatch._make(fields))
            if role is NEGATOR:
                negator, negation_scope = word, self._find_negation_scope(word)
                self.negated_words.update(negation_scope[:NEAR_NEGATION_WINDOW])
            elif role is CONTRAST:
                contrasted_count = _weaken_before_contrast(matches, contrasted_count, word)
                contrast_scope = range(word, word + CONTRAST_WINDOW)

    def _match_phrase(
        self, first_word: int, post_words: range, language: str
    ) -> tuple[SentimentEntry, int] | None:
        """Return the entry and the end index of the longest phrase that starts at `first_word`."""
        phrases, get_value = self._get_phrases(language), self._get_value
        key, longest = get_value("key", first_word), None
        for index in range(first_word + 1, post_words.stop):
            key += phrases.separator + get_value("key", index)
            entry, can_continue = phrases.entries.get(key), key in phrases.continuations
            if not (entry or can_continue) or self._get_gap_before(index) not in _PHRASE_SEPARATORS:
                break
            if entry and not any(
                overrides_entry(get_value("entry", word), entry)
                for word in range(first_word, index + 1)
            ):
                longest = entry, index + 1
            if not can_continue:
                break
        return longest

    def _is_negated(
        self, entry: SentimentEntry, first_word: int, end_word: int, negator: int
    ) -> bool:
        """Return whether `negator` applies. An idiom such as "not worth" is not negated again."""
        is_in_range = (
            first_word - negator <= NEAR_NEGATION_WINDOW or abs(entry.weight) > MILD_WEIGHT
        )
        return is_in_range and all(
            self._get_value("role", index) is not NEGATOR for index in range(first_word, end_word)
        )

    def _get_gap_before(self, index: int) -> str:
        return self.batch.text[self._ends[index - 1] : self._starts[index]]

    def _has_punctuation_before(self, index: int) -> bool:
        """Test for clause punctuation. This includes the line break that separates posts."""
        if not 0 < index < len(self._form_ids):
            return True
        gap = self._get_gap_before(index)
        return gap != " " and _CLAUSE_PUNCTUATION.search(gap) is not None

    def _is_negating_ma(self, index: int) -> bool:
        if self._has_punctuation_before(index + 1):
            return False
        previous_word = (
            "" if self._has_punctuation_before(index) else self._get_value("folded", index - 1)
        )
        next_word, entry = self._get_value("folded", index + 1), self._get_value("entry", index + 1)
        is_opinion = entry is not None and abs(entry.weight) >= STRONG_WEIGHT
        # ما أجمل is an exclamation: "how beautiful".
        if (
            is_opinion
            and next_word[0] != "ا"
            and previous_word not in negation.get_modifier_words("ar", "before_ma")
        ):
            return True
        return negation.is_negating_ma(previous_word, next_word)

    def _find_negation_scope(self, negator: int) -> range:
        """Return the indices of the words from `negator` to the end of its clause or window."""
        first = negator + 1
        for index in range(first, first + NEGATION_WINDOW):
            if self._has_punctuation_before(index) or (
                index > first and self._starts_clause(index)
            ):
                return range(first, index)
        return range(first, first + NEGATION_WINDOW)

    def _starts_clause(self, index: int) -> bool:
        folded = self._get_value("folded", index)
        has_conjunction = folded[:1] == "و" and len(folded) > 3  # the stemmer's criterion
        return has_conjunction or self._get_value("role", index) in (CONTRAST, EXCEPTIVE)


def _weaken_before_contrast(
    matches: list[SentimentMatch], first_match: int, contrast_word: int
) -> int:
    """Down-weight the matches just before a "but", and return the number of matches processed."""
    for index, match in enumerate(matches[first_match:], start=first_match):
        if contrast_word - (match.first_word + match.word_count) < CONTRAST_WINDOW:
            matches[index] = match._replace(weight=match.weight * PRE_CONTRAST_FACTOR)
    return len(matches)


@cache
def _load_emoji_entries() -> tuple[re.Pattern[str], dict[str, SentimentEntry]]:
    table = read_word_table("modifiers")["emoji"]
    entries = {
        emoji: SentimentEntry(emoji, sign * EMOJI_WEIGHT, EVERYDAY_ORIGIN)
        for sign, label in ((1, "positive"), (-1, "negative"))
        for emoji in "".join(table[label])
    }
    # `re` tests a class's non-BMP characters one by one, so those are matched by a range.
    bmp_emoji = "".join(emoji for emoji in entries if emoji <= "\uffff")
    return re.compile(rf"([{bmp_emoji}\U00010000-\U0010ffff])(?:\ufe0f?\1)*"), entries


def _find_emoticons(batch: Batch, is_supported: np.ndarray) -> Iterator[SentimentMatch]:
    for start, end, sign in find_emoticons(batch.text):
        if is_supported[batch.find_posts(np.array(start))]:
            entry = SentimentEntry(batch.text[start:end], sign * EMOJI_WEIGHT, EVERYDAY_ORIGIN)
            yield SentimentMatch(start, end, start, 0, 0, entry.weight, entry)


def _find_emoji(batch: Batch, is_supported: np.ndarray) -> Iterator[SentimentMatch]:
    pattern, entries = _load_emoji_entries()
    for text, offset, is_supported_post in zip(
        batch.texts, batch.post_offsets.tolist(), is_supported.tolist(), strict=False
    ):
        for run in pattern.finditer(text) if is_supported_post and not text.isascii() else ():
            if entry := entries.get(run[1]):
                start = offset + run.start()
                yield SentimentMatch(start, start + 1, start, 0, 0, entry.weight, entry)
