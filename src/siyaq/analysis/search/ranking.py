"""Evaluation of a query against the index, with Okapi BM25 scores.

A word's spellings and translations count as occurrences of one term, so that a rare translation
does not outrank the word itself (Pirkola's structured query). FTS5's `bm25` cannot pool terms.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from siyaq.analysis.search.expansion import Expander, Pattern, join_words
from siyaq.analysis.search.index import OFFSET_BITS, SearchIndex
from siyaq.analysis.search.query import Conjunction, Phrase, Unit, parse_query
from siyaq.analysis.search.words import BOUND, fold_phrase, is_han
from siyaq.text.terms import is_stop_form

K1, B = 1.2, 0.75
MAX_NAME_WORDS = 4
MAX_DISTANCE = 6  # tokens from one word of a translated phrase to each other word
NEAR_WEIGHT = 0.7
MIN_SCORE = 1e-9  # a match always has a positive score


class Hits(NamedTuple):
    """The posts that match a query.

    Attributes:
        rows: The posts' indices, best first, and in input order among equal scores.
        scores: Their BM25 scores.
        translations: The translations of each of the query's words that occur in the corpus.
        words: The folded words with which a match may start.
    """

    rows: np.ndarray
    scores: np.ndarray
    translations: dict[str, list[str]]
    words: set[str]


class _Occurrences(NamedTuple):
    positions: np.ndarray
    weights: np.ndarray


def search_index(
    index: SearchIndex, query: str, translate: bool = True, skipped: Collection[str] = ()
) -> Hits:
    """Return every post that matches `query`.

    Args:
        index: The posts.
        query: See `siyaq.analysis.search.query`.
        translate: Whether a word also matches its translations.
        skipped: Translations to leave out.
    """
    scorer = _Scorer(index, translate, skipped)
    scores = scorer.score_node(parse_query(query))
    rows = np.flatnonzero(scores)
    # Rounding keeps the order independent of the processor's logarithm.
    hit_scores = scores[rows].round(4)
    order = np.argsort(-hit_scores, kind="stable")
    translations = {text: list(labels) for text, labels in scorer.translations.items()}
    return Hits(rows[order], hit_scores[order], translations, scorer.words)


class _Scorer:
    """Computes arrays with a score for each post, which is 0 where the post does not match."""

    def __init__(self, index: SearchIndex, translate: bool, skipped: Collection[str]) -> None:
        self._index, self._translate = index, translate
        self._expander = expander = Expander(index)
        self._expand_words = cache(expander.expand_words)
        self._find_positions = cache(index.find_positions)
        self._skipped_keys = {expander.get_key(fold_phrase(text)) for text in skipped}
        self._lengths = index.post_lengths
        self._mean_length = max(self._lengths.sum() / max(self._lengths.size, 1), 1)
        self.translations: dict[str, dict[str, None]] = defaultdict(dict)
        self.words: set[str] = set()

    def score_node(self, node: Phrase | Conjunction) -> np.ndarray:
        if isinstance(node, Phrase):
            return self._score_occurrences(self._match_phrase(node))
        scores, run = np.full(self._lengths.size, MIN_SCORE), []
        for alternatives in node.required:
            match alternatives:
                case [Phrase(is_quoted=False, is_prefix=False) as phrase]:
                    run.append(phrase)
                case _:
                    any_scores = sum(map(self.score_node, alternatives), np.zeros(scores.size))
                    scores, run = _intersect(scores, any_scores, *self._score_run(run)), []
        scores = _intersect(scores, *self._score_run(run))
        for excluded in node.excluded:
            scores[self.score_node(excluded) > 0] = 0
        return scores

    def _score_run(self, run: list[Phrase]) -> list[np.ndarray]:
        """Score consecutive words, of which several may form a name with its own translation."""
        if len(run) < 2:
            return list(map(self.score_node, run))
        has_content = not all(_is_function_word(*phrase.units) for phrase in run)
        scores = function_scores = own_scores = np.full(self._lengths.size, MIN_SCORE)
        start = 0
        while start < len(run):
            end, name_occurrences = self._match_longest_name(run, start)
            phrases, start = run[start:end], end
            untranslated = _intersect(*map(self._score_untranslated, phrases))
            if has_content and len(phrases) == 1 and _is_function_word(*phrases[0].units):
                function_scores = _intersect(function_scores, untranslated)
            else:
                word_scores = _intersect(*map(self.score_node, phrases))
                name_scores = len(phrases) * self._score_occurrences(name_occurrences)
                scores = _intersect(scores, np.maximum(word_scores, name_scores))
                own_scores = _intersect(own_scores, untranslated)
        # A function word has no counterpart in a translation, so only other posts need it.
        scores = _intersect(scores, function_scores + MIN_SCORE * (own_scores == 0))
        units = [unit for phrase in run for unit in phrase.units]
        phrase_scores = self._score_occurrences(self._match_spellings(units))
        return [scores + phrase_scores]

    def _match_longest_name(self, run: list[Phrase], start: int) -> tuple[int, list[_Occurrences]]:
        for end in range(min(len(run), start + MAX_NAME_WORDS), start + 1, -1):
            units = [unit for phrase in run[start:end] for unit in phrase.units]
            if occurrences := self._match_translations(units):
                return end, occurrences
        return start + 1, []

    def _score_untranslated(self, phrase: Phrase) -> np.ndarray:
        return self._score_occurrences(self._match_spellings(phrase.units))

    def _match_phrase(self, phrase: Phrase) -> list[_Occurrences]:
        units, words = phrase.units, phrase.words
        if phrase.is_quoted or phrase.is_prefix:
            slots = self._expander.create_literal_pattern(words).slots
            if phrase.is_prefix:
                completions = tuple(row.word for row in self._index.list_words(words[-1]))
                return self._match_patterns([Pattern((*slots[:-1], completions))])
            occurrences = self._match_patterns([Pattern(slots)])
        else:
            occurrences = self._match_spellings(units)
        translated = self._match_translations(units)
        if not translated and len(units) > 1:
            translated = self._match_nearby_words(phrase)
        return occurrences + translated

    def _match_spellings(self, units: Sequence[Unit]) -> list[_Occurrences]:
        """Match the words in sequence, and as a handle or a hashtag without spaces."""
        words, joined = _list_words(units), "".join(_list_words(units))
        joined_slot = (f"@{joined}", joined) if len(words) > 1 else (f"@{joined}",)
        patterns = self._expand_words(words, _is_capitalized(units)).spellings
        return self._match_patterns([*patterns, Pattern((joined_slot,))])

    def _match_translations(self, units: Sequence[Unit]) -> list[_Occurrences]:
        words, found = _list_words(units), []
        if self._translate:
            for pattern in self._expand_words(words, _is_capitalized(units)).translations:
                if pattern.key not in self._skipped_keys and (
                    occurrences := self._match_patterns([pattern])
                ):
                    found += occurrences
                    self.translations[join_words([unit.form for unit in units])][pattern.label] = (
                        None
                    )
        return found

    def _match_nearby_words(self, phrase: Phrase) -> list[_Occurrences]:
        """Match a phrase word by word in any order, as a translation may have it."""
        units = [unit for unit in phrase.units if not _is_function_word(unit)]
        if len(units) < 2:
            return []
        translated = [_merge_positions(self._match_translations([unit])) for unit in units]
        positions = [
            np.union1d(translations, _merge_positions(self._match_spellings([unit])))
            for unit, translations in zip(units, translated, strict=True)
        ]
        # Chinese has no spaces, so its unquoted words are not meant as a phrase.
        is_loose = is_han(phrase.words[0]) and not phrase.is_quoted
        anchors = np.unique(np.concatenate(positions if is_loose else translated))
        distance = MAX_DISTANCE + len(units)
        for word_positions in positions:
            ends = word_positions.searchsorted(anchors + distance, "right")
            anchors = anchors[word_positions.searchsorted(anchors - distance) < ends]
        return [_Occurrences(anchors, np.full(anchors.size, NEAR_WEIGHT / len(units)))]

    def _match_patterns(self, patterns: list[Pattern]) -> list[_Occurrences]:
        """Return the occurrences of each pattern that has some."""
        found = []
        for pattern in patterns:
            starts = self._find_positions(pattern.slots[0])
            for offset, slot in enumerate(pattern.slots[1:], 1):
                if starts.size:
                    following = self._find_positions(slot) - offset
                    starts = np.intersect1d(starts, following, assume_unique=True)
            if starts.size:
                self.words.update(word.removesuffix(BOUND) for word in pattern.slots[0])
                found.append(_Occurrences(starts, np.full(starts.size, pattern.weight)))
        return found

    def _score_occurrences(self, occurrences: list[_Occurrences]) -> np.ndarray:
        post_count = self._lengths.size
        scores = np.zeros(post_count)
        if occurrences:
            positions, weights = map(np.concatenate, zip(*occurrences, strict=True))
            positions, first_indices = np.unique(positions, return_index=True)
            frequencies = np.bincount(positions >> OFFSET_BITS, weights[first_indices])
            rows = np.flatnonzero(frequencies)
            idf = np.log1p((post_count - rows.size + 0.5) / (rows.size + 0.5))
            norms = K1 * (1 - B + B * self._lengths[rows] / self._mean_length)
            scores[rows] = idf * (K1 + 1) * frequencies[rows] / (frequencies[rows] + norms)
        return scores


def _intersect(*scores: np.ndarray) -> np.ndarray:
    return reduce(lambda first, second: (first + second) * (first > 0) * (second > 0), scores)


def _merge_positions(occurrences: list[_Occurrences]) -> np.ndarray:
    return np.concatenate([np.zeros(0, np.int64), *(item.positions for item in occurrences)])


def _list_words(units: Sequence[Unit]) -> tuple[str, ...]:
    return tuple(word for unit in units for word in unit.words)


def _is_capitalized(units: Sequence[Unit]) -> bool:
    return units[0].form[0].isupper()


def _is_function_word(*units: Unit) -> bool:
    """Return whether all `units` are stop words. The capital of Will Smith makes it none."""
    return all(
        is_stop_form(unit.form, "en") and (unit.form == "The" or not unit.form[0].isupper())
        for unit in units
    )
