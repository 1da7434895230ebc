"""Expansion of a query's words into the corpus's spellings and translations of them."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple, Protocol

from siyaq.analysis.search.index import SenseRow, WordRow
from siyaq.analysis.search.keys import CLITICS, LISTED, compute_keys
from siyaq.analysis.search.senses import MAX_WEIGHT, SenseFinder, find_transliterations
from siyaq.analysis.search.words import BOUND, is_arabic, is_han
from siyaq.text.characters import detect_script

VARIANT_WEIGHT = 0.95
MIN_PIVOT_WEIGHT = 0.5  # of a translation between Arabic and Chinese, which has 2 steps
MIN_ALIAS_WEIGHT = 0.8  # of 2 words in one script that are taken for one name
MIN_UNKNOWN_WORD_LENGTH = 4  # a shorter word after a clitic's letter is usually another word
_WEAK_LETTERS = re.compile("^ال|[اويهءئؤ ]")
_HARD_G = str.maketrans("غق", "جج")  # غوغل, قوقل and جوجل all spell Google


class Vocabulary(Protocol):
    def find_words(self, column: str, value: str) -> list[WordRow]: ...
    def find_senses(self, column: str, value: str) -> list[SenseRow]: ...
    def list_untranslated_words(self) -> list[WordRow]: ...
    def get_name_frequencies(self) -> dict[str, float]: ...


class Pattern(NamedTuple):
    """Matches consecutive tokens, each of which is one of the words in its slot."""

    slots: tuple[tuple[str, ...], ...]
    weight: float = 1.0
    key: str = ""
    label: str = ""


class Expansion(NamedTuple):
    spellings: list[Pattern]  # the words themselves, and their inflections
    translations: list[Pattern]  # the best first


class Expander:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._sense_finder = SenseFinder(vocabulary.get_name_frequencies)
        self._get_word_key = cache(self._find_word_key)
        self._list_inflections = cache(self._find_inflections)
        self._get_pattern = cache(self._create_pattern)

    def expand_words(self, words: Sequence[str], is_capitalized: bool = False) -> Expansion:
        """Expand a word or a phrase. If it `is_capitalized`, names are preferred."""
        key = self.get_key(words)
        own_slots = tuple(map(self._list_inflections, words))
        expansion = Expansion([Pattern(own_slots, key=key)], [])
        targets = self._find_targets(words, key, is_capitalized)
        for target, (weight, is_name) in targets.items():
            if not _contains_other_key(target, key, targets) and (
                pattern := self._get_pattern(target)
            ):
                if _is_arabic_variant(key, target):
                    expansion.spellings.append(pattern._replace(weight=VARIANT_WEIGHT))
                elif is_name or detect_script(target) != detect_script(key) or key.isascii():
                    expansion.translations.append(pattern._replace(weight=weight))
        expansion.translations.sort(key=lambda pattern: (-pattern.weight, pattern.label))
        return expansion

    def create_literal_pattern(self, words: Sequence[str]) -> Pattern:
        """Return the pattern of a quoted phrase, in which only an Arabic clitic may differ."""
        slots: list[tuple[str, ...]] = [
            (word, word + BOUND) if is_han(word) else (word,) for word in words
        ]
        if is_arabic(words[0]):
            spellings = {clitic + words[0] for clitic in ("", *CLITICS)}
            if words[0].startswith("ال"):
                spellings.add(f"ل{words[0][1:]}")
            slots[0] = tuple(word for word in self._list_inflections(words[0]) if word in spellings)
        return Pattern(tuple(slots))

    def get_key(self, words: Sequence[str]) -> str:
        return " ".join(map(self._get_word_key, words))

    def _find_word_key(self, word: str) -> str:
        rows = self._vocabulary.find_words("word", word)
        return rows[0].key if rows else compute_keys([word], {})[0]

    def _find_inflections(self, word: str) -> tuple[str, ...]:
        words = [row.word for row in self._vocabulary.find_words("key", self._get_word_key(word))]
        if is_arabic(word) and len(word) >= MIN_UNKNOWN_WORD_LENGTH:
            words += [
                row.word
                for clitic in CLITICS
                for row in self._vocabulary.find_words("word", clitic + word)
                if not self._vocabulary.find_senses("key", row.key)
            ]
        return tuple(dict.fromkeys(words))

    def _find_targets(
        self, words: Sequence[str], key: str, is_capitalized: bool
    ) -> dict[str, tuple[float, bool]]:
        """Return the other keys that share a concept with `key`: a weight, and if it is a name."""
        targets: dict[str, tuple[float, bool]] = defaultdict(lambda: (0.0, False))
        is_english = not (is_arabic(words[0]) or is_han(words[0]))
        sources = self._find_senses(words, key, is_english)
        for source in [SenseRow(key, key, 1.0)] * is_english + sources:
            rows = self._vocabulary.find_senses("concept", source.concept)
            if source.concept == key:
                rows = _select_english_senses(rows, " ".join(words), is_capitalized)
                rows = rows or self._find_unknown_name(words)
            elif source.is_name:
                rows = [row for row in rows if row.is_name]
            for row in [SenseRow(source.concept, source.concept, MAX_WEIGHT), *rows]:
                weight = row.weight * min(source.weight / MAX_WEIGHT, 1)
                if row.key != key and weight >= MIN_PIVOT_WEIGHT:
                    is_name = source.is_name and min(row.weight, source.weight) >= MIN_ALIAS_WEIGHT
                    targets[row.key] = max(targets[row.key], (weight, is_name))
        return targets

    def _find_unknown_name(self, words: Sequence[str]) -> list[SenseRow]:
        """Match by sound a name that the index could not, because no post has it in English."""
        word = words[0]
        is_candidate = len(words) == 1 and word.isalpha() and len(word) >= MIN_UNKNOWN_WORD_LENGTH
        if not is_candidate or self._vocabulary.find_words("word", word):
            return []
        return find_transliterations(word, self._vocabulary.list_untranslated_words())

    def _find_senses(self, words: Sequence[str], key: str, is_english: bool) -> list[SenseRow]:
        """Return the stored senses, or compute those of a word that the corpus lacks."""
        rows = self._vocabulary.find_senses("key", key)
        if rows or is_english or self._vocabulary.find_words("key", key):
            return rows
        return self._sense_finder.find_senses(key, join_words(words))

    def _create_pattern(self, key: str) -> Pattern | None:
        """Return the pattern of a translation, or None if the corpus lacks one of its words."""
        slots = [self._vocabulary.find_words("key", part) for part in key.split()]
        if len(slots) == 1:  # a single Han character must be a whole word
            slots = [[row for row in slots[0] if not row.word.endswith(BOUND)]]
        if not all(slots):
            return None
        label = join_words([rows[0].key if is_han(key) else rows[0].spelling for rows in slots])
        return Pattern(tuple(tuple(row.word for row in rows) for rows in slots), 1.0, key, label)


def join_words(words: Sequence[str]) -> str:
    return ("" if is_han(words[0]) else " ").join(words)


def _select_english_senses(rows: list[SenseRow], text: str, is_capitalized: bool) -> list[SenseRow]:
    """Keep Turkey from finding the bird, and `job` from finding Steve Jobs."""
    names = [row for row in rows if row.is_name and row.gloss == text]
    if is_capitalized and names:
        return [row for row in rows if row.is_name]
    common_words = [row for row in rows if not row.is_name]
    return names + common_words if common_words and not is_capitalized else rows


def _contains_other_key(phrase: str, own_key: str, keys: Container[str]) -> bool:
    """Return whether a part of `phrase` already finds its posts, as Obama does for Barack Obama."""
    if " " not in phrase:
        return False
    parts = phrase.split()
    for start, end in combinations(range(len(parts) + 1), 2):
        part = " ".join(parts[start:end])
        if part != phrase and len(part) > 1 and (part == own_key or part in keys):
            return True
    return False


def _is_arabic_variant(key: str, other_key: str) -> bool:
    """Return whether 2 keys of one concept share their consonants, as a broken plural does."""
    keys = key.removeprefix(LISTED), other_key.removeprefix(LISTED)
    if not all(map(is_arabic, keys)):
        return False
    short, long = sorted((_WEAK_LETTERS.sub("", item).translate(_HARD_G) for item in keys), key=len)
    return len(short) >= 2 and short in long and len(long) - len(short) <= 2
