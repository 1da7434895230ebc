"""The shipped translation tables, as scored English concepts of Arabic and Chinese words."""

from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from siyaq.analysis.search.words import IRREGULAR_STEMS, fold_phrase, stem_english
from siyaq.io.user_tables import read_records
from siyaq.lexicon.translations import LINKS_DIRECTORY
from siyaq.paths import RESOURCES
from siyaq.text import arabic

# Scores, bonuses and penalties are log odds, on the scale of the shipped tables.
MIN_ROW_SCORE = 0.5
GLOSS_BONUS, LATER_GLOSS_PENALTY, PART_OF_GLOSS_PENALTY = 1.0, 0.8, 1.0
LISTED_SCORE, DICTIONARY_SCORE = 4.5, 1.9


class Candidate(NamedTuple):
    concept: str  # the stems of an English word or phrase
    score: float
    gloss: str = ""  # its folded spelling, if the table has that
    is_name: bool = False


class Table:
    """The rows of the `ar` or `zh` table that have a gloss or reach `MIN_ROW_SCORE`.

    Attributes:
        glosses: Each term's glosses, the best first, separated by `|`.
        best_scores: The highest score of each concept.
    """

    def __init__(self, language: str) -> None:
        with pq.ParquetFile(LINKS_DIRECTORY / f"{language}.parquet") as file:
            rows = file.read(["term", "english", "score", "gloss"], use_threads=False)
        is_strong = pc.greater_equal(rows["score"], np.int8(10 * MIN_ROW_SCORE))
        rows = rows.filter(pc.or_(is_strong, pc.not_equal(rows["gloss"], "")))
        terms, counts = (column.to_pylist() for column in rows["term"].value_counts().flatten())
        self._index_by_term = dict(zip(terms, range(len(terms)), strict=True))
        self._offsets = [0, *accumulate(counts)]  # a term's rows are consecutive, the best first
        concepts, scores = rows["english"].to_pylist(), rows["score"].to_numpy() / 10
        self._concepts = [IRREGULAR_STEMS.get(concept) or concept for concept in concepts]
        self._scores = scores.tolist()
        order = np.argsort(scores).tolist()
        self.best_scores = {self._concepts[index]: self._scores[index] for index in order}
        glosses = pc.replace_substring(rows["gloss"].take(self._offsets[:-1]), ", ", "|")
        self.glosses: dict[str, str] = dict(zip(terms, glosses.to_pylist(), strict=True))
        if language == "zh":
            with pq.ParquetFile(LINKS_DIRECTORY / "zh_dictionary.parquet") as file:
                definitions = file.read(["term", "glosses"], use_threads=False).to_pydict()
            self.glosses.update(zip(*definitions.values(), strict=True))

    def get_scores(self, term: str) -> dict[str, float]:
        """Return the score of each of the term's concepts."""
        if (index := self._index_by_term.get(term)) is None:
            return {}
        rows = reversed(range(self._offsets[index], self._offsets[index + 1]))
        return {self._concepts[row]: self._scores[row] for row in rows}


load_table = cache(Table)


def list_table_candidates(term: str, language: str) -> list[Candidate]:
    """Return the concepts that the tables give to `term`. A concept may occur more than once."""
    table = load_table(language)
    if term not in table.glosses:
        return []
    scores, glosses = table.get_scores(term), list(filter(None, table.glosses[term].split("|")))
    gloss_score = max([*scores.values(), DICTIONARY_SCORE * (language == "zh") - GLOSS_BONUS])
    candidates = _list_gloss_candidates(glosses, gloss_score + GLOSS_BONUS)
    # A word that means "go to war" is weaker evidence of war than a word that means "war".
    is_name = bool(candidates) and candidates[0].is_name
    parts = candidates[0].concept.split() if candidates and not is_name else []
    return candidates + [
        Candidate(concept, score - PART_OF_GLOSS_PENALTY * (concept in parts), "", is_name)
        for concept, score in scores.items()
    ]


@cache
def read_listed_senses(language: str) -> dict[str, list[str]]:
    """Return the glosses of the model-written lists, by folded word or phrase."""
    records = read_records(LINKS_DIRECTORY / f"{language}_glosses.tsv", ["word", "gloss"])
    rows = [row for _, row in records]
    listed = {row["word"] for row in rows}
    rows += [
        {"word": word, "gloss": row["en"].partition("|")[0]}
        for row in read_equivalents()
        for word in row[language].split("|")
        if word not in listed
    ]
    words = arabic.normalize("\n".join(row["word"] for row in rows)).split("\n")
    senses: dict[str, list[str]] = {}
    for word, row in zip(words, rows, strict=True):
        if row["gloss"] not in senses.setdefault(word, []):
            senses[word].append(row["gloss"])
    return senses


def read_equivalents() -> list[dict[str, str]]:
    """Return each meaning's spellings by language, separated by `|`."""
    path = RESOURCES / "search" / "equivalents.csv"
    return [row for _, row in read_records(path, ["en", "ar", "zh"])]


def list_listed_candidates(glosses: list[str]) -> list[Candidate]:
    return _list_gloss_candidates(glosses, LISTED_SCORE)


def _list_gloss_candidates(glosses: list[str], best_score: float) -> list[Candidate]:
    return [
        create_candidate(gloss, best_score - LATER_GLOSS_PENALTY * rank)
        for rank, gloss in enumerate(glosses)
    ]


def create_candidate(english_text: str, score: float) -> Candidate:
    concept, gloss, is_name = parse_gloss(english_text)
    return Candidate(concept, score, gloss, is_name)


@cache
def parse_gloss(gloss: str) -> tuple[str, str, bool]:
    """Return an English phrase's concept, its folded spelling, and whether it is a name."""
    text = gloss.removeprefix("the ")
    words = fold_phrase(text)
    return " ".join(stem_english(words)), " ".join(words), not text.split(" ")[0].islower()
