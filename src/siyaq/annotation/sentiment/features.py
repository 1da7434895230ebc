"""The features of the sentiment models: character n-grams, word pairs, symbols and matches."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from siyaq.annotation.arrays import to_code_points
from siyaq.annotation.batch import Batch
from siyaq.annotation.ngrams import HashIndex, NGrams, NGramSlice
from siyaq.annotation.sentiment.tagger import SentimentMatch
from siyaq.lexicon.sentiment import CORRECTION_ORIGIN, MILD_WEIGHT, USER_LIST_ORIGIN
from siyaq.utils.factorize import factorize

NEGATION_MARKER = "¬"
NGRAM_SIZES = (3, 4, 5)
# The bits of a match kind. 0: negative; 1: negated; 2 and 3: a strong, mild or weak entry, or an
# emoji; 4: an entry that the user supplied.
USER_MATCH_BIT, MATCH_KIND_COUNT = 16, 32

IS_EMOJI = np.zeros(0x110000, bool)  # indexed by code point; skin tones are excluded
IS_EMOJI[0x2600:0x27C0] = IS_EMOJI[0x1F300:0x1F3FB] = IS_EMOJI[0x1F400:0x1FB00] = True
_IS_SYMBOL = IS_EMOJI.copy()
_IS_SYMBOL[to_code_points('!?"…“«؟！？')] = True
_PAIR_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """The weights of named features.

    Attributes:
        lines: The names, each followed by a line break. A word pair has 2 lines. A single string
            loads several times faster than a list of 400,000.
        weights: Complex log-odds, of shape (features, ...).
        is_paired: Whether the features are word pairs.
    """

    lines: str
    weights: np.ndarray
    is_paired: bool = False

    def __post_init__(self) -> None:
        if self.lines.count("\n") != len(self.weights) * (1 + self.is_paired):
            raise ValueError("the numbers of features and weights differ")

    @classmethod
    def from_names(cls, names: Iterable[str], weights: np.ndarray, is_paired: bool = False) -> Self:
        """Return a table of `names`. A line break separates the 2 words of a pair."""
        return cls("".join(f"{name}\n" for name in names), weights, is_paired)

    def add_weights(self, names: list[str], weights: np.ndarray) -> Self:
        """Return a table with `weights` added, and with a row for each new one of `names`."""
        lines = self.lines.split("\n")[:-1]
        if self.is_paired:
            lines = list(map("{}\n{}".format, lines[::2], lines[1::2], strict=True))
        all_names, rows = factorize(lines + names)
        totals = sum_by_group(rows, np.concatenate([self.weights, weights]), len(all_names))
        return self.from_names(all_names, totals, self.is_paired)

    def look_up(self, hashes: np.ndarray) -> np.ndarray:
        """Return the weights of the features with these hashes, and 0 for an unknown feature."""
        index, padded_weights = self._lookup_tables
        return padded_weights[index.find_ids(hashes)]

    @cached_property
    def _lookup_tables(self) -> tuple[HashIndex, np.ndarray]:
        hashes = NGrams.from_lines(self.lines).compute_hashes()
        if self.is_paired:
            hashes = hash_pairs(hashes[::2], hashes[1::2])
        return HashIndex(hashes), np.insert(self.weights, 0, 0, axis=0)


def sum_by_group(groups: np.ndarray, log_odds: np.ndarray, group_count: int) -> np.ndarray:
    """Sum each group sequentially, so that rounding does not depend on the rest of the batch."""
    totals = np.zeros(group_count, complex)
    np.add.at(totals, groups, log_odds)
    return totals


def extract_ngrams(words: list[str]) -> NGrams:
    """Return the n-grams of folded words. A negated word has each one with and without a marker."""
    unmarked_words = [word.removeprefix(NEGATION_MARKER) for word in words]
    shapes = [
        (len(unmarked), unmarked >= "\u2e80", unmarked != word)
        for unmarked, word in zip(unmarked_words, words, strict=True)
    ]
    return NGrams.from_slices([f"<{word}>" for word in unmarked_words], shapes, _make_ngram_slices)


def _make_ngram_slices(shape: tuple[int, bool, bool]) -> list[NGramSlice]:
    """Return the n-grams of a word with its boundary symbols, plus the whole word if longer."""
    letter_count, is_han, is_negated = shape
    sizes = (1, 2) if is_han else NGRAM_SIZES  # a Han character is a syllable
    length = letter_count + 2
    bounds = [(start, start + size) for size in sizes for start in range(length - size + 1)]
    bounds += [(0, length)] * (length > sizes[-1])
    markers = ("", NEGATION_MARKER) if is_negated else ("",)
    return [(marker, start, end) for marker in markers for start, end in bounds if letter_count]


def compute_word_scales(words: list[str]) -> np.ndarray:
    """Return factors that keep a long word, with more n-grams, from outweighing a short one."""
    return 1 / np.sqrt([len(word.removeprefix(NEGATION_MARKER)) + 1 for word in words])


def hash_pairs(first_hashes: np.ndarray, second_hashes: np.ndarray) -> np.ndarray:
    """Return the hash of each ordered pair of words."""
    return first_hashes * _PAIR_MULTIPLIER + second_hashes


def find_pairs(batch: Batch, codes: np.ndarray, is_ignored: np.ndarray) -> np.ndarray:
    """Return the index of each word that only a space, or nothing, separates from the next one.

    `codes` are the code points of `batch.text`. No pair contains a word that `is_ignored`.
    """
    ends = batch.word_ends[:-1]
    is_adjacent = batch.word_starts[1:] - ends == (codes[ends] == ord(" "))
    return np.flatnonzero(is_adjacent & ~is_ignored[:-1] & ~is_ignored[1:])


def find_symbols(codes: np.ndarray) -> np.ndarray:
    """Return the positions of emoji and expressive punctuation. A run of 1 symbol counts once."""
    positions = np.flatnonzero(_IS_SYMBOL[codes])
    return positions[codes[positions - 1] != codes[positions]]  # the text ends in a line break


class MatchColumns(NamedTuple):
    """A batch's `SentimentMatch`es as arrays of shape (matches,)."""

    starts: np.ndarray
    ends: np.ndarray
    display_starts: np.ndarray
    first_words: np.ndarray
    word_counts: np.ndarray
    weights: np.ndarray
    kinds: np.ndarray  # below `MATCH_KIND_COUNT`

    @classmethod
    def from_matches(cls, matches: list[SentimentMatch]) -> Self:
        *integer_columns, context_weights, entries = (
            zip(*matches, strict=True) if matches else [()] * len(SentimentMatch._fields)
        )
        starts, ends, display_starts, first_words, word_counts = np.array(integer_columns, np.intp)
        weights, entry_weights = np.array(
            [context_weights, [entry.weight for entry in entries]], float
        )
        entry_class = np.where(
            word_counts,
            (abs(entry_weights) <= MILD_WEIGHT) * 1 + (abs(entry_weights) < MILD_WEIGHT),
            3,
        )
        is_from_user = np.array(
            [entry.origin in (CORRECTION_ORIGIN, USER_LIST_ORIGIN) for entry in entries], bool
        )
        kinds = (weights < 0) + 2 * (weights * entry_weights < 0) + 4 * entry_class
        kinds += USER_MATCH_BIT * is_from_user
        return cls(starts, ends, display_starts, first_words, word_counts, weights, kinds)
