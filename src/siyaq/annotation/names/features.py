"""The features of a token's form: the keys of its word vectors, and its spelling."""

import re
import unicodedata
from collections.abc import Callable, Container
from itertools import compress
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from siyaq.annotation.names.clitics import split_clitic
from siyaq.annotation.names.tokens import HANDLE, LANGUAGES, detect_scripts, is_chinese_character
from siyaq.annotation.ngrams import NGrams, NGramSlice
from siyaq.text import arabic
from siyaq.text.chinese import to_simplified

MAX_FEATURES = 24
IDENTIFYING_FEATURE_COUNT = 3  # the first features identify a word; the others it shares
CHARACTER_MARKER = "+"  # precedes a Chinese character among a model's words

_ARABIC_LETTER = re.compile("[\u0621-\u064a]")
_PUNCTUATION_VARIANTS = str.maketrans("«»“”„,;?–—[]", '"""""،؛؟--()')


class FormFeatures(NamedTuple):
    """The features of distinct forms. A form in another script has only 1, its word shape."""

    vector_keys: list[list[str]]  # up to 2 columns of keys into a model's words
    word_features: NGrams  # the same number for each form
    ngram_features: NGrams
    mask: np.ndarray  # (forms, MAX_FEATURES): word features, then n-gram features

    def to_matrix(self, convert: Callable[[NGrams], np.ndarray]) -> np.ndarray:
        """Return the converted features in the shape of `mask`, with 0 for padding."""
        word_features = convert(self.word_features).reshape(len(self.mask), -1)
        column_count = word_features.shape[1]
        word_mask, ngram_mask = self.mask[:, :column_count], self.mask[:, column_count:]
        matrix = np.zeros(self.mask.shape, word_features.dtype)
        matrix[:, :column_count] = np.where(word_mask, word_features, 0)
        matrix[:, column_count:][ngram_mask] = convert(self.ngram_features)
        return matrix


class _Spellings(NamedTuple):
    """One language's description of some forms."""

    vector_keys: list[list[str]]
    markers: str  # 1 character for each word feature of a form
    word_features: list[str]
    ngram_sources: list[str]
    is_in_script: list[bool]


def extract_features(forms: list[str], language: str, words: Container[str]) -> FormFeatures:
    """Return the features of 1 or more forms. `words` are those that have a vector."""
    vector_keys, markers, word_features, sources, is_in_script = (
        _describe_arabic(forms, words)
        if language == "ar"
        else {"en": _describe_english, "zh": _describe_chinese}[language](forms)
    )
    ngram_features = NGrams.from_slices(sources, list(map(len, sources)), _make_ngram_slices)
    counts = np.where(is_in_script, len(markers) + ngram_features.counts, 1)
    mask = np.arange(MAX_FEATURES) < counts[:, None]
    return FormFeatures(
        vector_keys, NGrams.from_words(word_features, markers), ngram_features, mask
    )


def _make_ngram_slices(length: int) -> list[NGramSlice]:
    """Return the slices of a word's prefixes, suffixes and inner trigrams."""
    slices = [("<", 0, size) for size in (1, 2, 3, 4) if size < length]
    slices += [(">", length - size, length) for size in (2, 3, 4) if size < length]
    return slices + [("-", start, start + 3) for start in range(1, min(length - 3, 12))]


def _get_shape(form: str) -> str:
    """Return the digit count of a number, the letter case of a word, or a punctuation mark."""
    if form[:1].isdigit():
        return "0" * min(len(form), 5)
    if form[:1].isalpha():
        return "AA" if form.isupper() else "Aa" if form[0].isupper() else "a"
    return form[:1].translate(_PUNCTUATION_VARIANTS)


def _get_foreign_features(form: str, markers: str) -> list[str]:
    """Return the word features of a form that is not in the model's script."""
    shape = form if form == HANDLE else _get_shape(unicodedata.normalize("NFKC", form))
    return ["*" + shape.replace("’", "'")] * len(markers)


def normalize_english_word(word: str) -> str:
    """Return the key of a word's vector."""
    return (word if word.isascii() else anyascii(word)).lower()


def _describe_english(forms: list[str]) -> _Spellings:
    markers = "wbscne"  # word, cased word, cased prefix; case, cased length, cased suffix
    is_english = (detect_scripts(forms) == LANGUAGES.index("en")).tolist()
    words, features = [], []
    for form, is_english_word in zip(forms, is_english, strict=True):
        if not is_english_word:
            words.append("")
            features += _get_foreign_features(form, markers)
            continue
        word = normalize_english_word(form)
        case = "a" if form.islower() else "A" if form.isupper() else "T" if form.istitle() else "m"
        words.append(word)
        length = "0123456789"[min(len(word), 9)]
        features += word, case + word, case + word[:5], case, case + length, case + word[-2:]
    return _Spellings([words], markers, features, words, is_english)


def normalize_arabic_token(token: str) -> str:
    """Return the normalized spelling of an Arabic word, or the word shape of any other token."""
    return _mask_non_arabic(arabic.normalize(token))


def _mask_non_arabic(normalized: str) -> str:
    return normalized if _ARABIC_LETTER.search(normalized) else _get_shape(normalized)


def _describe_arabic(forms: list[str], base_words: Container[str]) -> _Spellings:
    markers = "wbscne"  # word, base, stem; clitic and article, length, last letter
    lines = arabic.normalize_spelling("\n".join(forms))
    normalized = arabic.apply_light_normalization(lines).split("\n")
    clitic_splits = [split_clitic(_mask_non_arabic(word), base_words) for word in normalized]
    bases = [base for _, base in clitic_splits]
    is_arabic = list(map(bool, map(_ARABIC_LETTER.search, bases)))
    features: list[str] = []
    cores = []
    for spelling, (clitic, base), stem, is_arabic_word in zip(
        lines.split("\n"), clitic_splits, arabic.split_words(bases)[1], is_arabic, strict=True
    ):
        core = base[2:] if len(base) > 4 and base.startswith("ال") else base
        prefix_code, length = clitic + "01"[core != base], "0123456789"[min(len(core), 9)]
        word = spelling if is_arabic_word else base
        features += word, base, stem, prefix_code, length, spelling[-1:]
        cores.append(core if is_arabic_word else "")
    return _Spellings([bases], markers, features, cores, is_arabic)


def _describe_chinese(forms: list[str]) -> _Spellings:
    import rjieba  # deferred: it loads a dictionary that other languages do not need

    # Word, previous and next bigram; character, character in position, position and length,
    # jieba's part of speech, and the word's first and last character.
    markers = "wlrcpntfe"
    is_chinese = list(map(is_chinese_character, forms))
    distinct_words = list({form[2:] for form in compress(forms, is_chinese)})
    lines = to_simplified(unicodedata.normalize("NFKC", "\n".join(distinct_words)))
    simplified_by_word = dict(zip(distinct_words, lines.split("\n"), strict=False))
    tagged_by_word = {word: rjieba.tag(word, False) for word in simplified_by_word.values()}
    words, characters, features = [], [], []
    for form, is_character in zip(forms, is_chinese, strict=True):
        if not is_character:
            words.append("")
            characters.append("")
            features += _get_foreign_features(form, markers)
            continue
        word, index = simplified_by_word[form[2:]], int(form[1])
        character, tagged = word[index : index + 1], tagged_by_word[word]
        position = "SEBM"[(index > 0) + 2 * (index < len(word) - 1)]
        words.append(word)
        characters.append(CHARACTER_MARKER + character)
        features += (
            form[1] + word,
            word[index - 1 : index] + character,
            word[index : index + 2],
            character,
            position + character,
            position + str(min(len(word), 5)),
            position + (tagged[0][1] if len(tagged) == 1 else "?"),
            position + word[0],
            position + word[-1],
        )
    return _Spellings([words, characters], markers, features, [""] * len(forms), is_chinese)
