"""The expansions of a corpus's frequent words as JSON, for a page that searches offline."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice, product
from typing import Any

from siyaq.analysis.search.expansion import Expander, Pattern, join_words
from siyaq.analysis.search.index import SearchIndex, SenseRow, WordRow
from siyaq.analysis.search.ranking import MAX_NAME_WORDS
from siyaq.analysis.search.words import BOUND, is_han
from siyaq.text import chinese
from siyaq.utils.garbage_collection import disable_gc

MAX_SLOT_SPELLINGS, MAX_PHRASE_SPELLINGS = 6, 36
_HAN_RANGE = range(0x4E00, 0xA000)


class _LoadedVocabulary:
    """The index's tables as dictionaries, which answer many lookups faster than SQLite."""

    def __init__(self, index: SearchIndex) -> None:
        self.words, self.senses = index.list_words(), index.list_senses()
        self.get_name_frequencies = index.get_name_frequencies
        self._rows: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for column in ("word", "key"):
            for word in self.words:
                self._rows[f"words.{column}"][getattr(word, column)].append(word)
        for column in ("key", "concept"):
            for sense in self.senses:
                self._rows[f"senses.{column}"][getattr(sense, column)].append(sense)

    def list_untranslated_words(self) -> list[WordRow]:
        return []  # the table has no entry for a name that only a reader knows

    def find_words(self, column: str, value: str) -> list[WordRow]:
        return self._rows[f"words.{column}"].get(value, [])

    def find_senses(self, column: str, value: str) -> list[SenseRow]:
        return self._rows[f"senses.{column}"].get(value, [])


@disable_gc()
def build_word_table(index: SearchIndex, max_words: int = 60_000) -> dict[str, Any]:
    """Return what `siyaq search` matches for the corpus's words and their English glosses.

    Args:
        index: The corpus's index.
        max_words: The number of the most frequent words to expand.

    Returns:
        `groups`, a list of lists of folded words or phrases; `queries`, which maps a folded query
        to the index of the group of its own spellings, followed by those of its translations; and
        `simplified`, which maps traditional characters to those of the corpus. A query that
        matches only itself is absent. One has a second entry with an initial capital if that
        changes its sense, as for Turkey.
    """
    vocabulary = _LoadedVocabulary(index)
    expander = Expander(vocabulary)
    group_ids: dict[tuple[str, ...], int] = {}

    @cache
    def get_group_id(*patterns: Pattern) -> int:
        return group_ids.setdefault(_list_spellings(patterns), len(group_ids))

    def expand_query(words: tuple[str, ...], is_capitalized: bool = False) -> list[int]:
        spellings, translations = expander.expand_words(words, is_capitalized)
        # The page does not segment Chinese, so a single character would match inside words.
        usable = [item for item in translations if len(item.key) > 1]
        return [get_group_id(*spellings), *map(get_group_id, usable)]

    queries: dict[str, list[int]] = {}
    entries_by_key: dict[str, list[int]] = {}
    for words in _list_queries(vocabulary, max_words):
        text, key = join_words(words), expander.get_key(words)
        if any(row.is_name for row in vocabulary.find_senses("concept", key)):
            queries[text] = expand_query(words)
            if (name_entry := expand_query(words, is_capitalized=True)) != queries[text]:
                queries[text.capitalize()] = name_entry
        elif _has_other_matches(vocabulary, text, key):
            if key not in entries_by_key:
                entries_by_key[key] = expand_query(words)
            queries[text] = entries_by_key[key]
    return {
        "groups": list(map(list, group_ids)),
        "queries": queries,
        "simplified": _map_traditional_characters({row.key for row in vocabulary.words}),
    }


def _list_queries(vocabulary: _LoadedVocabulary, max_words: int) -> Iterator[tuple[str, ...]]:
    """Yield the frequent words, the phrases that have senses, and the glosses of both."""
    rows = [row for row in vocabulary.words if row.word[0] != "@"][:max_words]
    yield from ((row.word,) for row in rows if not row.word.endswith(BOUND))
    spellings = {row.key: row.word.removesuffix(BOUND) for row in reversed(rows)}
    texts: dict[str, None] = {}
    for sense in vocabulary.senses:
        if all(key in spellings for key in sense.key.split()):
            texts[" ".join(spellings[key] for key in sense.key.split())] = None
            if sense.gloss and sense.gloss.count(" ") < MAX_NAME_WORDS:
                texts[sense.gloss] = None
                if " " not in sense.gloss and not sense.is_name:
                    texts[f"{sense.gloss}s"] = None
    yield from (tuple(text.split()) for text in texts)


def _has_other_matches(vocabulary: _LoadedVocabulary, text: str, key: str) -> bool:
    return bool(
        vocabulary.find_senses("key", key)
        or vocabulary.find_senses("concept", key)
        or any(row.word.removesuffix(BOUND) != text for row in vocabulary.find_words("key", key))
    )


def _list_spellings(patterns: Iterable[Pattern]) -> tuple[str, ...]:
    spellings: dict[str, None] = {}
    for pattern in patterns:
        if is_han(pattern.key):
            spellings[pattern.key.replace(" ", "")] = None
            continue
        slots = [dict.fromkeys(word.removesuffix(BOUND) for word in slot) for slot in pattern.slots]
        if len(slots) > 1:
            slots = [dict.fromkeys(islice(slot, MAX_SLOT_SPELLINGS)) for slot in slots]
        limit = MAX_PHRASE_SPELLINGS if len(slots) > 1 else None
        spellings.update(dict.fromkeys(map(join_words, islice(product(*slots), limit))))
    return tuple(spellings)


def _map_traditional_characters(keys: set[str]) -> dict[str, str]:
    if not any(map(is_han, keys)):
        return {}
    characters = list(map(chr, _HAN_RANGE))
    pairs = zip(characters, chinese.stems(characters), strict=True)
    return {old: new for old, new in pairs if old != new and new in keys}
