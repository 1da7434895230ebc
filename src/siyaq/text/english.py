"""Snowball stemming and stop words for English, and for Latin words in Arabic or Chinese text."""

import re
import threading
from collections.abc import Sequence
from functools import cache

from Stemmer import Stemmer

from siyaq.text.bounded_cache import BoundedCache
from siyaq.text.builtin_stop_lists import read_builtin_stop_lists

# In upper case these are names rather than stop words.
ACRONYMS = frozenset({"US", "WHO", "IT"})
# Next to another upper-case word, as in a headline, these are more probably stop words.
AMBIGUOUS_ACRONYMS = ACRONYMS - {"US"}
_QUANTITY = re.compile(r"[\d.,]+(?:st|nd|rd|th|s|k|m|mln|bn|am|pm|pct|p)", re.IGNORECASE)
_LANGUAGE_MARKERS = frozenset(
    """about after against and any are because been before being between but by can could did does
    during each from have him his how if into it its just more most much not now of only other our
    said says should some than that the their them then there these they this those through too
    under were what when where which while who why with would you your
    can't didn't don't i'm it's that's""".split()  # noqa: SIM905
)


def stems(words: Sequence[str]) -> list[str]:
    """Return the Snowball stem of each word. Non-alphabetic words are only case-folded."""
    return list(map(_STEM_CACHE.__getitem__, words))


def _stem_word(word: str) -> str:
    word = _strip_periods_and_clitic(word)
    if word in ACRONYMS:
        return word
    return _STEMMER.stem(word.casefold()) if word.isalpha() else word.casefold()


class _ThreadLocalStemmer(threading.local):
    def __init__(self) -> None:
        self.stem = Stemmer("english", 0).stemWord  # not thread-safe


_STEMMER, _STEM_CACHE = _ThreadLocalStemmer(), BoundedCache(_stem_word)


def is_stop_word(word: str) -> bool:
    """Return whether the unstemmed `word` is a function word or a negative contraction."""
    word = _strip_periods_and_clitic(word)
    return word not in ACRONYMS and (
        word.lower() in _load_stop_words() or word.lower().endswith("n't")
    )


def is_quantity(word: str) -> bool:
    """Return whether `word` is a number with a suffix: 21st, 1990s, 40bn, 9pm."""
    return bool(_QUANTITY.fullmatch(word))


def is_language_marker(word: str) -> bool:
    """Return whether `word` is a function word that is rare in other Latin-script languages."""
    return word.lower() in _LANGUAGE_MARKERS


def _strip_periods_and_clitic(word: str) -> str:
    """Remove the periods of U.S. and the clitics of Iran's and we'll."""
    head, _, tail = word.rpartition("'")
    if head and tail.lower() in ("s", "d", "m", "ll", "re", "ve"):
        word = head
    return word.replace(".", "") if word[1:2] == "." and word[0].isalpha() else word


@cache
def _load_stop_words() -> frozenset[str]:
    return frozenset(
        word for words in read_builtin_stop_lists("english").values() for word in words
    )
