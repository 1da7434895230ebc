"""The tokens that an entity model tags: words, punctuation, and the parts of some words."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from siyaq.annotation.arrays import to_code_points
from siyaq.annotation.batch import Batch, BatchSentences
from siyaq.annotation.vocabulary import Vocabulary
from siyaq.utils.ragged import compute_offsets, concatenate_ranges

MAX_SENTENCE_TOKENS = 400  # a longer sentence is split
MAX_CHINESE_WORD_LENGTH = 9  # a character's index in its word is 1 digit
HANDLE = "@user"  # the token of every handle, which is never an entity

LANGUAGES = ("en", "ar", "zh")
PUNCTUATION, OTHER_WORD = -1, len(LANGUAGES)  # with the indices of LANGUAGES, the script ids
HAN_CHARACTERS = "〇々\u2f00-\u2fd5\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_CHINESE_CHARACTER = re.compile(f".[0-9][{HAN_CHARACTERS}]")
_SCRIPTS = re.compile(
    "([0-9]*[A-Za-zÀ-ÖØ-öø-ɏＡ-Ｚａ-ｚ])"
    "|([\u0621-\u064a\u0671-\u06d3\ufb50-\ufdef\ufe80-\ufefc])"
    f"|([{HAN_CHARACTERS}])"
    r"|([^\W_])"
)
_PUNCTUATION = re.compile(r"[^\w\s\u200b-\u200f\u061c\ufeff\u064b-\u0652]")
_CONTRACTION = re.compile("(.+)(['’])(s|t|d|m|ll|re|ve)", re.IGNORECASE)

type WordPart = tuple[str, int, int]  # a form, and its bounds within the word


class SentenceTokens(NamedTuple):
    """The tokens of a batch. Sentence `i` is the tokens `offsets[i]:offsets[i + 1]`."""

    form_ids: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    offsets: np.ndarray

    def decode_sentences(self, vocabulary: Vocabulary) -> list[list[str]]:
        """Return each sentence as a list of forms."""
        tokens = vocabulary.decode_forms(self.form_ids)
        return [tokens[first:end] for first, end in pairwise(self.offsets.tolist())]

    def select_tokens(self, is_selected: np.ndarray) -> SentenceTokens:
        """Return the selected tokens. An omitted token ends a sentence."""
        if is_selected.all():
            return self
        is_first = np.append(True, ~is_selected)
        is_first[self.offsets] = True
        offsets = np.flatnonzero(np.append(is_first[:-1][is_selected], True))
        form_ids, starts, ends = (column[is_selected] for column in self[:3])
        return SentenceTokens(form_ids, starts, ends, offsets)


def tokenize_sentences(batch: Batch, sentences: BatchSentences) -> SentenceTokens:
    """Return each sentence's words, with at most 2 punctuation tokens between adjacent words."""
    punctuation_ids, positions = _find_punctuation(batch)
    punctuation_sentences = sentences.find_sentences(positions)
    next_words = batch.word_starts.searchsorted(positions)
    is_kept = np.ones(len(positions), bool)
    is_kept[2:] = next_words[2:] != next_words[:-2]
    is_kept[2:] |= punctuation_sentences[2:] != punctuation_sentences[:-2]
    starts = np.concatenate([batch.word_starts, positions[is_kept]])
    order = starts.argsort(kind="stable")
    ends = np.concatenate([batch.word_ends, positions[is_kept] + 1])
    form_ids = np.concatenate([batch.form_ids, punctuation_ids[is_kept]])
    lengths = np.bincount(
        np.concatenate([sentences.word_sentences, punctuation_sentences[is_kept]])
    )
    (offsets,) = (concatenate_ranges(lengths * 0, lengths) % MAX_SENTENCE_TOKENS == 0).nonzero()
    return SentenceTokens(
        form_ids[order], starts[order], ends[order], np.append(offsets, len(order))
    )


def _find_punctuation(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """Return the form ids and positions of the punctuation and symbols between words."""
    codes, gap_starts = to_code_points(batch.text), np.append(0, batch.word_ends)
    is_gap = np.zeros(len(codes), bool)
    is_gap[
        concatenate_ranges(gap_starts, np.append(batch.word_starts, len(codes)) - gap_starts)
    ] = True
    is_gap &= (codes != ord(" ")) & (codes != ord("\n"))
    (positions,) = is_gap.nonzero()
    distinct_codes, code_indices = np.unique(codes[positions], return_inverse=True)
    characters = list(map(chr, distinct_codes.tolist()))
    is_punctuation = np.fromiter(map(bool, map(_PUNCTUATION.match, characters)), bool)[code_indices]
    form_ids = batch.vocabulary.encode_forms(characters)[code_indices]
    # A handle is not a word, so its characters are in the gap. The text ends with a line break.
    is_handle = (codes[positions] == ord("@")) & is_gap[positions + 1]
    form_ids[is_handle] = batch.vocabulary.encode_forms([HANDLE])
    return form_ids[is_punctuation], positions[is_punctuation]


def detect_scripts(forms: list[str]) -> np.ndarray:
    """Return each form's index in `LANGUAGES`, or else `PUNCTUATION` or `OTHER_WORD`."""
    group_numbers = [match.lastindex if match else 0 for match in map(_SCRIPTS.match, forms)]
    return np.array(group_numbers, np.int8) - 1


def split_words(tokens: SentenceTokens, vocabulary: Vocabulary, language: str) -> SentenceTokens:
    """Split the words that an entity can end within: English contractions, and Chinese words."""
    if language not in _WORD_SPLITTERS:
        return tokens
    flag_forms, split_word = _WORD_SPLITTERS[language]
    is_split = vocabulary.get_properties(flag_forms, tokens.form_ids)[tokens.form_ids]
    if not is_split.any():
        return tokens
    word_ids, word_indices = np.unique(tokens.form_ids[is_split], return_inverse=True)
    parts_by_word = list(map(split_word, vocabulary.decode_forms(word_ids)))
    part_offsets = compute_offsets(map(len, parts_by_word))
    part_forms, part_starts, part_ends = zip(*chain.from_iterable(parts_by_word), strict=True)
    counts = np.ones(len(is_split), np.intp)
    counts[is_split] = np.diff(part_offsets)[word_indices]
    part_indices = concatenate_ranges(part_offsets[word_indices], counts[is_split])
    form_ids, starts, ends = (column.repeat(counts) for column in tokens[:3])
    is_part = is_split.repeat(counts)
    form_ids[is_part] = vocabulary.encode_forms(part_forms)[part_indices]
    ends[is_part] = starts[is_part] + np.array(part_ends)[part_indices]
    starts[is_part] += np.array(part_starts)[part_indices]
    return SentenceTokens(form_ids, starts, ends, compute_offsets(counts)[tokens.offsets])


def is_chinese_character(form: str) -> bool:
    """Return whether `form` is a part of a Chinese word, as `split_words` writes it."""
    return bool(_CHINESE_CHARACTER.match(form))


def _flag_contractions(forms: list[str]) -> np.ndarray:
    return np.fromiter(map(bool, map(_CONTRACTION.fullmatch, forms)), bool)


def _split_contraction(word: str) -> list[WordPart]:
    """Split "Trump's" as the text "Trump 's" is split."""
    match = _CONTRACTION.fullmatch(word)
    assert match
    return [(match[group], *match.span(group)) for group in (1, 2, 3)]


def _flag_chinese_words(forms: list[str]) -> np.ndarray:
    return detect_scripts(forms) == LANGUAGES.index("zh")


@lru_cache(maxsize=50_000)
def split_chinese_word(word: str) -> list[WordPart]:
    """Return a form for each character: the character, its index in `word`, and `word`."""
    is_long = len(word) > MAX_CHINESE_WORD_LENGTH
    return [
        (f"{character}0{character}" if is_long else f"{character}{index}{word}", index, index + 1)
        for index, character in enumerate(word)
    ]


_WORD_SPLITTERS: dict[
    str, tuple[Callable[[list[str]], np.ndarray], Callable[[str], list[WordPart]]]
] = {
    "en": (_flag_contractions, _split_contraction),
    "zh": (_flag_chinese_words, split_chinese_word),
}
