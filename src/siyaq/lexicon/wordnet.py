"""WordNet 3.0 with its Arabic and Chinese lemmas, read from the shipped Parquet tables.

A synset id is an offset and a part of speech, such as `02084071-n`. Satellite adjectives use `a`.
Each column is read on first use.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import chain, compress, repeat

import pyarrow as pa
import pyarrow.parquet as pq

from siyaq.paths import RESOURCES

WORDNET_DIRECTORY = RESOURCES / "wordnet"
SEPARATOR = "|"
PARTS_OF_SPEECH = "nvar"

# WordNet's rules of detachment, as suffix:replacement.
_DETACHMENT_RULES = {
    "n": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
    "r": "",
}
_SUFFIX_REPLACEMENTS = {
    pos: [rule.split(":") for rule in rules.split()] for pos, rules in _DETACHMENT_RULES.items()
}


@cache
def _load_column(table: str, column: str) -> pa.Array:
    with pq.ParquetFile(WORDNET_DIRECTORY / f"{table}.parquet") as file:
        return file.read([column], use_threads=False)[column].combine_chunks()


@cache
def _load_keys(table: str) -> list[str]:
    """Return the sorted keys. Other columns stay in Arrow, which loads faster and is smaller."""
    return _load_column(table, "key").to_pylist()


def _look_up_values(table: str, column: str, key: str) -> list[str]:
    keys = _load_keys(table)
    row = bisect_left(keys, key, hi=len(keys) - 1)
    joined = keys[row] == key and _load_column(table, column)[row].as_py()
    return joined.split(SEPARATOR) if joined else []


def _get_nonempty_keys(table: str, column: str) -> list[str]:
    return list(compress(_load_keys(table), _load_column(table, column).to_pylist()))


def get_senses(word: str, pos: str) -> list[str]:
    """Return the first 5 synsets of an English word or phrase, most frequent first.

    `pos` is `n`, `v`, `a` or `r`. An unlisted inflected form takes the senses of its base form.
    """
    word = word.lower().replace("_", " ")
    if synsets := _look_up_values("words", pos, word):
        return synsets
    forms = _look_up_values("words", f"base_{pos}", word)
    forms += [
        word.removesuffix(suffix) + replacement
        for suffix, replacement in _SUFFIX_REPLACEMENTS[pos]
        if word.endswith(suffix)
    ]
    return next(filter(None, (_look_up_values("words", pos, form) for form in forms)), [])


def get_lemmas(synset: str, language: str, wiktionary: bool = True) -> list[str]:
    """Return a synset's lemmas in `en`, `zh` or `ar` (vowelled as in the source, without roots)."""
    if not wiktionary or language == "en":
        return _look_up_values("synsets", language, synset)
    return list(dict.fromkeys(chain(*get_lemmas_by_source(synset, language).values())))


def get_lemmas_by_source(synset: str, language: str) -> dict[str, list[str]]:
    """Return a synset's `ar` or `zh` lemmas under the keys `wordnet` and `wiktionary`."""
    return {
        "wordnet": _look_up_values("synsets", language, synset),
        "wiktionary": _look_up_values("synsets", f"{language}_wiktionary", synset),
    }


def get_hypernym(synset: str) -> str | None:
    """Return the synset's first hypernym or instance hypernym. The relation has no cycles."""
    return next(iter(_look_up_values("synsets", "hypernym", synset)), None)


def get_similar_synsets(synset: str) -> list[str]:
    """Return a satellite adjective's head, or a head adjective's satellites."""
    return _look_up_values("synsets", "similar", synset)


def get_derived_synsets(synset: str) -> list[str]:
    """Return the synsets of derivationally related forms and of pertainyms."""
    return _look_up_values("synsets", "derived", synset)


def iterate_lemmas(language: str) -> Iterator[tuple[str, str]]:
    """Yield each (lemma, synset) in `ar` or `zh`, from both sources."""
    for column in language, f"{language}_wiktionary":
        for synset, joined in zip(
            _load_keys("synsets"), _load_column("synsets", column).to_pylist(), strict=True
        ):
            if joined:
                yield from zip(joined.split(SEPARATOR), repeat(synset))


def get_english_words(pos: str) -> list[str]:
    """Return the words and phrases that have a sense with the part of speech `pos`."""
    return _get_nonempty_keys("words", pos)
