"""Evidence of Arabizi: Arabic in Latin letters, with digits for the letters that Latin lacks."""

import re
from functools import cache

from siyaq.text.builtin_stop_lists import read_builtin_stop_lists

# 3 is ع, 5 خ, 7 ح and 9 ق. The other digits are more often English: b2b, log4j, gr8.
_WORD_WITH_DIGIT = re.compile(
    r"(?=.*[aeiou])(?:[a-z]+[3579]{1,2}|[3579])[a-z]++(?:[23579][a-z]*+)*"
)
_QUANTITY = re.compile(
    r"\d(?:[ap]m|ish|e?s|ers?|sos|in|oz|(?:day|hour|min|minute|month|night|sec|star|time|week|year"
    r"|mile|point|game|way|piece|inch|zip)s?)"
)
_MAX_WORD_LENGTH = 14  # longer ones are identifiers


def is_distinctive_word(word: str) -> bool:
    """Return whether `word` is rare outside Arabizi: as3ar, 7abibi, awi."""
    lower = word.lower()
    if word.isalpha() or lower in _load_words("distinctive"):
        return lower in _load_words("distinctive")
    return (
        len(word) <= _MAX_WORD_LENGTH
        and word[1:].islower()
        and bool(_WORD_WITH_DIGIT.fullmatch(lower))
        and not _QUANTITY.fullmatch(lower)
    )


def is_stop_word(word: str) -> bool:
    """Return whether `word` is a function word of Arabizi. Many are words in other languages."""
    return word.lower() in _load_words("shared") or word.lower() in _load_words("distinctive")


@cache
def _load_words(section: str) -> frozenset[str]:
    return frozenset(read_builtin_stop_lists("arabizi")[section])
