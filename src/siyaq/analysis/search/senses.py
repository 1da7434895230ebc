"""The English concepts of Arabic and Chinese words, through which a query crosses languages."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from math import inf

from siyaq.analysis.search.dictionary import (
    Candidate,
    create_candidate,
    list_listed_candidates,
    list_table_candidates,
    load_table,
    read_listed_senses,
)
from siyaq.analysis.search.index import SenseRow, WordRow
from siyaq.analysis.search.keys import LISTED, PARTICLE, SHARED_PREFIX_LENGTH, get_listed_glosses
from siyaq.analysis.search.words import is_han
from siyaq.annotation.linking.known_names import find_known_name
from siyaq.annotation.linking.spelling import parse_name
from siyaq.io.user_tables import read_records
from siyaq.lexicon.translations import CONFIDENT_SCORE, LINKS_DIRECTORY, generate_arabic_bases
from siyaq.lexicon.transliteration import NameIndex
from siyaq.text import arabic, chinese

# In log odds. A word brings all its posts, so the concept must be one of its main senses, and the
# word one of the concept's usual translations.
MIN_SCORE = 1.2
MAX_GAP_TO_MAIN_SENSE, MAX_GAP_TO_BEST_TRANSLATION = 2.0, 2.5
MAX_SCORE = 4.5  # a higher score says nothing more
UNLISTED_PENALTY, INFLECTION_PENALTY = 1.0, 0.5
MIN_SOUND_SCORE, MAX_SOUND_GAP, CORPUS_NAME_BONUS = 1.0, 1.0, 1.0
KNOWN_NAME_SCORE, ADJECTIVE_SCORE = 3.0, 2.6
MIN_FREQUENT_NAME_FREQUENCY = 1e-4  # per token
# The weight of a translation's occurrence, where the query's own word has 1.
MIN_WEIGHT, MAX_WEIGHT = 0.5, 0.9


class SenseFinder:
    """Finds senses in the shipped tables, or else by the sound of English names.

    Args:
        get_name_frequencies: Returns the relative frequency of the corpus's capitalised words.
    """

    def __init__(self, get_name_frequencies: Callable[[], Mapping[str, float]]) -> None:
        self._get_name_frequencies = cache(get_name_frequencies)
        self._get_name_index = cache(lambda language: _index_names(self._names, language))

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return _add_shipped_names(frozenset(self._get_name_frequencies()))

    def find_senses(self, key: str, spelling: str, frequency: float = 0) -> list[SenseRow]:
        """Return the senses of an Arabic or Chinese `key`.

        Args:
            key: The key of a word or phrase.
            spelling: A folded spelling that has the key.
            frequency: Its relative frequency in the corpus.
        """
        language = "zh" if is_han(key) else "ar"
        if key.endswith(PARTICLE) or (len(key) == 1 and chinese.is_stop_word(key)):
            return []  # any sense, such as "right" of 对, is rare beside its grammatical use
        candidates = _list_candidates(key, spelling, language)
        if not any(candidate.score >= CONFIDENT_SCORE for candidate in candidates):
            name_key = spelling if language == "zh" else parse_name(spelling).key
            if len(name_key) > 1 and (name := find_known_name(name_key)):
                candidates.append(create_candidate(name.entity, KNOWN_NAME_SCORE))
            elif " " not in spelling:
                evidence = 0 if candidates else frequency
                candidates += self._list_sound_candidates(spelling, language, evidence)
        return _select_senses(key, candidates, language) if candidates else []

    def _list_sound_candidates(
        self, spelling: str, language: str, frequency: float
    ) -> list[Candidate]:
        """A name in the corpus is more probable, above all if both it and the word are frequent."""
        scores, name_frequencies = {}, self._get_name_frequencies()
        for index, score in self._get_name_index(language).find_matches(spelling).items():
            if (name := self._names[index]) in name_frequencies:
                is_frequent = min(frequency, name_frequencies[name]) >= MIN_FREQUENT_NAME_FREQUENCY
                score += CORPUS_NAME_BONUS * (1 + is_frequent)
            scores[name] = score
        threshold = max(MIN_SOUND_SCORE, max(scores.values(), default=0) - MAX_SOUND_GAP)
        return [
            create_candidate(name.title(), max(score, MIN_SCORE))
            for name, score in scores.items()
            if score >= threshold
        ]


def find_transliterations(name: str, words: Sequence[WordRow]) -> list[SenseRow]:
    """Return a sense for each of the Arabic `words` that sounds like the English `name`."""
    index = NameIndex([name], "ar")
    return [
        SenseRow(row.key, name, MIN_WEIGHT, name, is_name=True)
        for row in words
        if index.find_matches(row.word).get(0, -inf) + CORPUS_NAME_BONUS >= MIN_SOUND_SCORE
    ]


def _select_senses(key: str, candidates: list[Candidate], language: str) -> list[SenseRow]:
    candidates = sorted(candidates, key=lambda candidate: -candidate.score)
    threshold = max(MIN_SCORE, min(candidates[0].score, MAX_SCORE) - MAX_GAP_TO_MAIN_SENSE)
    best_scores = load_table(language).best_scores
    rows: dict[str, SenseRow] = {}
    for concept, score, gloss, is_name in candidates:
        if score < threshold:
            break
        gap = min(best_scores.get(concept, 0), MAX_SCORE) - score
        if concept and concept not in rows and (is_name or gap <= MAX_GAP_TO_BEST_TRANSLATION):
            weight = MIN_WEIGHT + (MAX_WEIGHT - MIN_WEIGHT) * min(score / MAX_SCORE, 1)
            rows[concept] = SenseRow(key, concept, round(weight, 3), gloss, is_name)
    return list(rows.values())


@lru_cache(maxsize=1)
def _add_shipped_names(corpus_names: frozenset[str]) -> tuple[str, ...]:
    records = read_records(LINKS_DIRECTORY / "en_names.csv", ["name"])
    return tuple(sorted(corpus_names.union(row["name"].lower() for _, row in records)))


_index_names = lru_cache(maxsize=2)(NameIndex)  # successive queries of one corpus share them


def _list_candidates(key: str, spelling: str, language: str) -> list[Candidate]:
    if language == "zh" or " " in key:
        listed = list_listed_candidates(read_listed_senses(language).get(spelling, []))
        others = _penalize(
            list_table_candidates(spelling, language), UNLISTED_PENALTY * bool(listed)
        )
        return listed + others + _list_adjectives(listed or others, others)
    if key.startswith(LISTED):
        return _list_listed_arabic_candidates(key)
    if candidates := list_table_candidates(key, "ar"):
        # The table's senses of the stem لبن are those of لبنان, which has a key of its own.
        name_prefix = _index_name_stems().get(key)
        return [item for item in candidates if item.concept[:SHARED_PREFIX_LENGTH] != name_prefix]
    bases = (list_table_candidates(base, "ar") for base in generate_arabic_bases(key))
    return _penalize(next(filter(None, bases), []), INFLECTION_PENALTY)


def _list_listed_arabic_candidates(key: str) -> list[Candidate]:
    word = key.removeprefix(LISTED)
    stem = arabic.stem_word(word)
    listed = list_listed_candidates(get_listed_glosses(key))
    others = list_table_candidates(stem, "ar")
    listed += _list_adjectives(listed, others)
    if listed[0].is_name and word.removeprefix("ال").removesuffix("ه") != stem:
        return listed  # the stem of طالبان, the Taliban, is a student
    return listed + _penalize(others, UNLISTED_PENALTY)


def _list_adjectives(senses: list[Candidate], others: list[Candidate]) -> list[Candidate]:
    """If the main sense is a name, promote the `others` like it: one word serves for Syria(n)."""
    if not (senses and senses[0].is_name):
        return []
    prefix = senses[0].concept[:SHARED_PREFIX_LENGTH]
    return [
        item._replace(score=max(item.score, min(senses[0].score, ADJECTIVE_SCORE)), is_name=True)
        for item in others
        if item.concept[:SHARED_PREFIX_LENGTH] == prefix
    ]


@cache
def _index_name_stems() -> dict[str, str]:
    """Return the first letters of each listed Arabic name's gloss, by the name's stem."""
    senses = read_listed_senses("ar")
    return {
        stem: glosses[0][:SHARED_PREFIX_LENGTH].lower()
        for stem, word, glosses in zip(
            arabic.stems(list(senses)), senses, senses.values(), strict=True
        )
        if glosses[0].istitle() and stem != word.removeprefix("ال")
    }


def _penalize(candidates: list[Candidate], penalty: float) -> list[Candidate]:
    return (
        [item._replace(score=item.score - penalty) for item in candidates]
        if penalty
        else candidates
    )
