"""The model-written senses of frequent Arabic and Chinese words and names."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from siyaq.io.user_tables import read_records
from siyaq.lexicon.translations import LINKS_DIRECTORY
from siyaq.text.arabic import normalize, stems

_ARTICLES = ("ال", "وال", "بال", "فال", "كال", "لل")


class Sense(NamedTuple):
    gloss: str
    cues: str = ""  # English words that are typical of the sense's context


def find_curated_senses(form: str, term: str, language: str) -> list[Sense]:
    """Return the listed senses of an `ar` or `zh` word, the most frequent first.

    An Arabic `form` can be more specific than its `term`: دوري is a league, and دور a role.
    """
    senses = _read_senses(language)
    if language == "zh":
        return senses.get(term.replace(" ", ""), [])
    for spelling in dict.fromkeys([form, normalize(form)]):
        keys = [spelling]
        if spelling.startswith(_ARTICLES):
            bare = spelling[2 if spelling.startswith(("ال", "لل")) else 3 :]
            keys += [f"ال{bare}", bare]
        for key in keys:
            if key in senses:
                return senses[key]
    return []


def find_arabic_senses_by_stem(stem: str) -> list[Sense]:
    """Return the senses of a listed word with this stem, which may be a different word."""
    return _index_arabic_stems().get(stem, [])


@cache
def _index_arabic_stems() -> dict[str, list[Sense]]:
    senses = _read_senses("ar")
    return dict(zip(stems(list(senses)), senses.values(), strict=True))


@cache
def _read_senses(language: str) -> dict[str, list[Sense]]:
    senses = defaultdict(list)
    for _, row in read_records(
        LINKS_DIRECTORY / f"{language}_glosses.tsv", ["word", "gloss"], ["cues"]
    ):
        senses[row["word"]].append(Sense(row["gloss"], row["cues"]))
    return {normalize(word): word_senses for word, word_senses in senses.items()} | senses
