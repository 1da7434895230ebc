"""The shipped English translations of Arabic and Chinese terms."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, count, islice, product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from siyaq.paths import RESOURCES

LINKS_DIRECTORY = RESOURCES / "links"
TRANSLATED_LANGUAGES = ("ar", "zh")
CONFIDENT_SCORE, PARTIAL_MATCH_PENALTY = 2.0, 1.0  # in log odds
# Affixes that light stemming does not remove: prepositions, persons, cases and pronouns.
_PREFIXES = ("", "ب", "ل", "و", "ف", "ك", "ي", "ت", "سي", "ست", "لي", "لت")
_SUFFIXES = ("", "ا", "ت", "هم", "نا", "وا", "كم", "تهم", "تنا", "يا")


class Translation(NamedTuple):
    english: str  # a term
    score: float  # the log odds that the translation is correct
    synset: str = ""


class _Table(NamedTuple):
    rows: pa.Table
    index_by_term: dict[str, int]
    offsets: list[int]  # of each term's rows

    def get_row_range(self, term: str) -> range:
        index = self.index_by_term.get(term)
        return range(0) if index is None else range(self.offsets[index], self.offsets[index + 1])


@cache
def _load_table(language: str) -> _Table:
    with pq.ParquetFile(LINKS_DIRECTORY / f"{language}.parquet") as file:
        rows = file.read(use_threads=False)
    terms, counts = (column.to_pylist() for column in rows["term"].value_counts().flatten())
    return _Table(rows, dict(zip(terms, count(), strict=False)), [0, *accumulate(counts)])


def find_translations(terms: Sequence[str], language: str) -> dict[str, list[Translation]]:
    """Return each term's translations. An unlisted term takes those of its listed parts."""
    translations: dict[str, list[Translation]] = defaultdict(list)
    if language not in TRANSLATED_LANGUAGES:
        return translations
    table = _load_table(language)
    parts = [(term, part) for term in terms for part in _find_listed_parts(term, language)]
    ranges = [table.get_row_range(part) for _, part in parts]
    indices = np.fromiter(chain.from_iterable(ranges), np.int64)
    # `pa.array` would import pandas, which takes longer than all the linking.
    rows = table.rows.take(
        pa.Array.from_buffers(pa.int64(), indices.size, [None, pa.py_buffer(indices)])
    )
    lengths = list(map(len, ranges))
    penalties = np.repeat([PARTIAL_MATCH_PENALTY * (term != part) for term, part in parts], lengths)
    scores = np.array(rows["score"].to_pylist()) / 10 - penalties
    columns = rows["english"].to_pylist(), scores.tolist(), rows["synset"].to_pylist()
    found = map(Translation._make, zip(*columns, strict=True))
    for (term, _), length in zip(parts, lengths, strict=True):
        translations[term] += islice(found, length)
    return translations


def get_table_rows(term: str, language: str) -> list[tuple[Translation, str]]:
    """Return the translations of exactly `term`, best first. Only the first may have a gloss."""
    table = _load_table(language)
    indices = table.get_row_range(term)
    return [
        (Translation(row["english"], row["score"] / 10, row["synset"]), row["gloss"])
        for row in table.rows.slice(indices.start, len(indices)).to_pylist()
    ]


def _find_listed_parts(term: str, language: str) -> list[str]:
    rows = _load_table(language).index_by_term
    if term in rows:
        return [term]
    candidates = _generate_decompositions(term, language)
    return next((parts for parts in candidates if all(part in rows for part in parts)), [])


def _generate_decompositions(term: str, language: str) -> Iterator[list[str]]:
    if " " in term:
        yield term.split()
    elif language == "ar":
        yield from ([base] for base in generate_arabic_bases(term))
    elif 3 <= len(term) <= 8:  # a Chinese compound, or a word with one character added
        yield from ([term[:index], term[index:]] for index in range(2, len(term) - 1))
        yield from ([term[:-1]], [term[1:]])


def generate_arabic_bases(term: str) -> list[str]:
    """Return the terms of which `term` may be an inflection, longest first."""
    affixes = product(filter(term.startswith, _PREFIXES), filter(term.endswith, _SUFFIXES))
    bases = (term[len(prefix) : len(term) - len(suffix)] for prefix, suffix in affixes)
    return sorted((base for base in bases if 3 <= len(base) < len(term)), key=len, reverse=True)
