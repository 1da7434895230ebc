"""The rows of the index's `senses` table: the concepts of the words and phrases in a corpus."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise, product

from siyaq.analysis.search.dictionary import (
    load_table,
    parse_gloss,
    read_equivalents,
    read_listed_senses,
)
from siyaq.analysis.search.index import SenseRow, WordRow, compute_name_frequencies
from siyaq.analysis.search.keys import compute_keys
from siyaq.analysis.search.postings import PostEncoder
from siyaq.analysis.search.senses import MAX_WEIGHT, SenseFinder
from siyaq.analysis.search.words import BOUND, fold_phrase, is_arabic, is_han
from siyaq.io.files import StrPath
from siyaq.io.user_tables import read_records
from siyaq.lexicon.dictionaries import read_dictionary
from siyaq.paths import RESOURCES
from siyaq.text import arabic
from siyaq.text.terms import LANGUAGES

WELL_KNOWN_NAMES = RESOURCES / "entities" / "well_known.tsv"
_AMBIGUOUS_ALIAS = re.compile(r".|[A-Z]{2}|[A-Z][a-z]+")


def list_corpus_senses(
    encoder: PostEncoder, words: list[WordRow], dictionaries: Sequence[StrPath]
) -> list[SenseRow]:
    """Return the senses in sorted order. A word of the user's `dictionaries` has no others."""
    words = sorted(words, key=lambda row: -row.occurrence_count)
    counts = {row.word: row.occurrence_count for row in words}
    token_count = sum(counts.values())
    finder = SenseFinder(lambda: compute_name_frequencies(words, token_count))
    spellings = _list_arabic_keys(words) | _list_chinese_keys(encoder, words)
    user_rows = list(_read_user_senses(dictionaries, words))
    user_keys = {row.key for row in user_rows}
    builtin_rows = chain(
        chain.from_iterable(
            finder.find_senses(key, spelling, counts.get(spelling, 0) / token_count)
            for key, spelling in spellings.items()
        ),
        _list_shipped_senses(counts),
    )
    rows = chain((row for row in builtin_rows if row.key not in user_keys), user_rows)
    return sorted({(row.key, row.concept): row for row in rows if row.key != row.concept}.values())


def _list_arabic_keys(words: list[WordRow]) -> dict[str, str]:
    """Return a spelling of each Arabic key, and of each listed phrase whose words all occur."""
    spellings = {row.key: row.word for row in reversed(words) if is_arabic(row.word)}
    for phrase in read_listed_senses("ar") if spellings else ():
        if " " in phrase:
            keys = compute_keys(phrase.split(), {})
            if all(key in spellings for key in keys):
                spellings[" ".join(keys)] = phrase
    return spellings


def _list_chinese_keys(encoder: PostEncoder, words: list[WordRow]) -> dict[str, str]:
    """Return the segmenter's words, and the listed ones that it may have cut or joined."""
    terms = {row.word for row in words if is_han(row.word) and row.word == row.key}
    if bigrams := encoder.han_bigrams:
        terms.update(
            "".join(characters).replace(BOUND, "")
            for characters in encoder.words_by_form.values()
            if characters and characters[0].endswith(BOUND)
        )
        terms.update(
            term
            for term in chain(load_table("zh").glosses, read_listed_senses("zh"))
            if term[:2] in bigrams and bigrams.issuperset(map("".join, pairwise(term)))
        )
    return {" ".join(term): term for term in terms}


def _list_shipped_senses(counts: Mapping[str, int]) -> Iterator[SenseRow]:
    """Give every spelling of an entry the concept of each of its English spellings."""
    for phrases in _read_shipped_entries():
        keys = [" ".join(compute_keys(fold_phrase(phrase), counts)) for phrase in phrases]
        english = [text for text in phrases if not any(is_arabic(c) or is_han(c) for c in text)]
        for concept, gloss, is_name in map(parse_gloss, english):
            yield from (SenseRow(key, concept, MAX_WEIGHT, gloss, is_name) for key in keys)


def _read_shipped_entries() -> Iterator[list[str]]:
    for _, row in read_records(WELL_KNOWN_NAMES, ["entity", "type", "names"]):
        aliases = row["names"].split("|")
        # Unlike a recognised name, a short alias may be another word here: Labour, LA, 美.
        if row["type"] != "PER":
            aliases = [alias for alias in aliases if not _AMBIGUOUS_ALIAS.fullmatch(alias)]
        yield [row["entity"], *aliases]
    for row in read_equivalents():
        yield "|".join(row.values()).split("|")


def _read_user_senses(paths: Sequence[StrPath], words: list[WordRow]) -> Iterator[SenseRow]:
    """Give every word of an entry its English concepts, or else one concept of the entry's own."""
    keys_by_stem: dict[str, set[str]] = defaultdict(set)  # an entry's Arabic words are stemmed
    rows = [row for row in words if is_arabic(row.word)] if paths else []
    for row, stem in zip(rows, arabic.stems([row.word for row in rows]), strict=True):
        keys_by_stem[stem].add(row.key)

    def list_keys(language: str, term: str) -> list[str]:
        parts = fold_phrase(term)
        if language not in LANGUAGES:  # its terms are not stemmed
            parts = compute_keys(parts, {})
        return list(map(" ".join, product(*({part, *keys_by_stem[part]} for part in parts))))

    for entry in chain.from_iterable(map(read_dictionary, paths)):
        keys = [key for word in entry for key in list_keys(*word) if key]
        concepts = [key for word in entry if word[0] == "en" for key in list_keys(*word) if key]
        for concept in concepts or [f"?{entry[0][1]}"]:
            yield from (SenseRow(key, concept, MAX_WEIGHT) for key in keys)
