"""Chinese: conversion to simplified characters, segmentation with jieba, and stop words."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from siyaq.text.builtin_stop_lists import read_builtin_stop_lists
from siyaq.text.characters import normalize_unicode

_NUMERALS = "〇零一二三四五六七八九十百千万亿两几多"
_REPETITION = re.compile(f"([^{_NUMERALS}])\\1{{2,}}")
_DEGREE_ADVERBS = "太很超最真巨"  # 太太太好 does not contain 太太, a wife


def to_simplified(text: str) -> str:
    """Convert traditional characters to simplified ones."""
    return _load_converter().convert(text)


def stems(words: Sequence[str]) -> list[str]:
    """Return the term of each word, which is its spelling in simplified characters."""
    return to_simplified("\n".join(words)).split("\n")


def find_word_ends(text: str) -> list[int]:
    """Return the end offset of each word in a string of simplified or traditional characters."""
    import rjieba  # slow to import, because it loads its dictionary

    indices: Sequence[int] = range(len(text))
    normalized = normalize_unicode(text)
    if normalized != text:
        indices = [index for index, character in enumerate(text) if normalize_unicode(character)]
        normalized = "".join(normalize_unicode(text[index])[0] for index in indices)
    # jieba's dictionary is in simplified characters. OpenCC's tables preserve a word's length.
    simplified = to_simplified(normalized)
    if redundant := _find_redundant_repeats(simplified):
        retained = [index for index in range(len(simplified)) if index not in redundant]
        simplified = "".join(simplified[index] for index in retained)
        indices = [indices[index] for index in retained]
    return [indices[end - 1] + 1 for _, _, end in rjieba.tokenize(simplified)]


def _find_redundant_repeats(text: str) -> set[int]:
    """Return the indices to hide from jieba, so that it does not cut 哈哈哈哈哈 into words."""
    import rjieba

    indices: set[int] = set()
    for run in _REPETITION.finditer(text):
        start, end = run.span()
        ends_word = start > 0 and len(rjieba.cut(text[start - 1 : start + 1], False)) == 1
        indices.update(range(start, end - (1 if ends_word or run[1] in _DEGREE_ADVERBS else 2)))
    return indices


def reduce_repetition(word: str) -> str:
    """Shorten a run of 3 or more equal characters: 哈哈哈 to 哈哈, 加油油油 to 加油."""
    if _REPETITION.fullmatch(word) and word[0] not in _DEGREE_ADVERBS:
        return word[:2]
    return _REPETITION.sub(r"\1", word)


def is_stop_word(word: str) -> bool:
    """Return whether `word` is a function word, or a quantity such as 三个 or 第二."""
    word = to_simplified(word)
    remainder = word.removeprefix("第").lstrip(_NUMERALS)
    is_quantity = remainder != word and (
        not remainder or remainder in read_builtin_stop_lists("chinese")["measures"]
    )
    return is_quantity or word in _load_stop_words()


@cache
def _load_stop_words() -> frozenset[str]:
    return frozenset(
        word for words in read_builtin_stop_lists("chinese").values() for word in words
    )


@cache
def _load_converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
