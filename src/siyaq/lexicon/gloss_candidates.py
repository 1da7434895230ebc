"""The possible English glosses of an Arabic or Chinese word, before any context is known."""

from functools import cache, lru_cache
from itertools import compress
from math import inf, log
from typing import NamedTuple

import pyarrow.parquet as pq

from siyaq.io.user_tables import read_records
from siyaq.lexicon import wordnet
from siyaq.lexicon.curated import find_arabic_senses_by_stem, find_curated_senses
from siyaq.lexicon.embeddings import look_up_terms
from siyaq.lexicon.romanization import is_chinese_name, romanize_arabic, romanize_chinese
from siyaq.lexicon.translations import (
    LINKS_DIRECTORY,
    Translation,
    generate_arabic_bases,
    get_table_rows,
)
from siyaq.lexicon.transliteration import NameIndex
from siyaq.text.terms import compute_term

# Scores are log odds, on the scale of the shipped table.
CURATED_SCORE, LATER_SENSE_PENALTY = 6.0, 0.6
MAX_TABLE_SCORE, MIN_ALTERNATIVE_SCORE, ALTERNATIVE_PENALTY = 4.0, 0.5, 1.0
DICTIONARY_SCORE, DERIVED_SCORE, ROMANIZATION_SCORE = 1.9, 0.0, -0.5
# A shipped name must have this sound score to replace a romanisation, or a derived gloss.
MIN_NAME_SCORES, CLEAR_NAME_SCORE = {"ar": -0.2, "zh": 1.2}, 1.5
MIN_NAME_MARGIN = 0.5  # over the second best name
MIN_LEMMA_FREQUENCY = 2e-5  # a rarer word in a weak pair is usually an obscure sense
NAME_SCORE, NAME_RANK_PENALTY = 0.25, 0.4  # the second is per unit of log frequency rank
MIN_STEM_LENGTH, MAX_CHINESE_WORD_LENGTH = 4, 4


class GlossCandidate(NamedTuple):
    gloss: str
    score: float
    cues: str = ""  # further English words that are typical of the gloss's context


@lru_cache(maxsize=1 << 14)
def find_gloss_candidates(form: str, term: str, language: str) -> list[GlossCandidate]:
    """Return at least 1 gloss of an `ar` or `zh` word, the most probable first."""
    if listed := _find_listed_glosses(form, term, language):
        return listed
    spelling = form if language == "ar" else term
    derived = _derive_arabic_gloss(form, term) if language == "ar" else _derive_chinese_gloss(term)
    if name := _find_frequent_name(
        spelling, language, CLEAR_NAME_SCORE if derived else MIN_NAME_SCORES[language]
    ):
        return [GlossCandidate(name, NAME_SCORE)]
    if derived:
        return [GlossCandidate(derived, DERIVED_SCORE)]
    romanize = romanize_arabic if language == "ar" else romanize_chinese
    return [GlossCandidate(romanize(spelling), ROMANIZATION_SCORE)]


def _find_frequent_name(word: str, language: str, min_score: float) -> str:
    """Return the name in general English that sounds most like `word`, or "" if none does."""
    names, index = _load_frequent_names(language)
    matches = [
        (score - NAME_RANK_PENALTY * log(rank + 1), names[rank])
        for rank, score in index.find_matches(word).items()
        if score >= min_score
    ]
    (second_score, _), (best_score, name) = sorted([(-inf, ""), (-inf, ""), *matches])[-2:]
    return name if best_score >= second_score + MIN_NAME_MARGIN else ""


@cache
def _load_frequent_names(language: str) -> tuple[list[str], NameIndex]:
    names = [row["name"] for _, row in read_records(LINKS_DIRECTORY / "en_names.csv", ["name"])]
    return names, NameIndex(names, language)


@cache
def _load_chinese_dictionary() -> dict[str, str]:
    with pq.ParquetFile(LINKS_DIRECTORY / "zh_dictionary.parquet") as file:
        columns = file.read(use_threads=False).to_pydict()
    return dict(zip(columns["term"], columns["glosses"], strict=True))


def _find_listed_glosses(form: str, term: str, language: str) -> list[GlossCandidate]:
    if senses := find_curated_senses(form, term, language):
        return [
            GlossCandidate(
                sense.gloss, CURATED_SCORE - LATER_SENSE_PENALTY * (rank > 0), sense.cues
            )
            for rank, sense in enumerate(senses)
        ]
    if language == "zh" and (definitions := _load_chinese_dictionary().get(term)):
        return [
            GlossCandidate(gloss, DICTIONARY_SCORE - ALTERNATIVE_PENALTY * rank)
            for rank, gloss in enumerate(definitions.split("|"))
        ]
    rows = get_table_rows(term, language)
    if not rows or not rows[0][1]:
        return []
    best, glosses = rows[0]
    best_score = min(best.score, MAX_TABLE_SCORE)
    scores = {
        gloss: best_score - LATER_SENSE_PENALTY * rank
        for rank, gloss in enumerate(glosses.split(", "))
    }
    for translation, _ in rows[1:]:
        if translation.score >= MIN_ALTERNATIVE_SCORE and (lemma := _get_lemma(translation)):
            gap = best.score - translation.score
            scores.setdefault(lemma, best_score - gap - ALTERNATIVE_PENALTY)
    candidates = [GlossCandidate(gloss, score) for gloss, score in scores.items()]
    # The table has the encoder's neighbours in lower case, even if they are names.
    if not best.synset and glosses.islower() and language == "ar":
        name = _find_frequent_name(form, language, MIN_NAME_SCORES[language])
        if name.lower() == glosses:
            candidates[0] = GlossCandidate(name, best_score)
    return candidates


def _get_lemma(translation: Translation) -> str:
    """Return the word for the translation's stem, which only a synset gives, or else ""."""
    lemmas = wordnet.get_lemmas(translation.synset, "en") if translation.synset else []
    return next((lemma for lemma in lemmas if compute_term(lemma) == translation.english), "")


def _get_listed_gloss(form: str, term: str, language: str) -> str:
    return next((gloss for gloss, *_ in _find_listed_glosses(form, term, language)), "")


def _derive_arabic_gloss(form: str, term: str) -> str:
    """Return the gloss of a word of which `form` is an inflection, or ""."""
    for base in generate_arabic_bases(form):
        if senses := find_curated_senses(base, base, "ar"):
            return senses[0].gloss
    if len(term) >= MIN_STEM_LENGTH and (senses := find_arabic_senses_by_stem(term)):
        return senses[0].gloss
    for base in generate_arabic_bases(term):
        if (gloss := _get_listed_gloss("", base, "ar")).islower():
            return gloss
    # A dictionary's pair that the encoder does not confirm.
    pairs = [translation for translation, _ in get_table_rows(term, "ar") if translation.synset]
    frequencies = look_up_terms([pair.english for pair in pairs], ["en"] * len(pairs)).frequencies
    return next(map(_get_lemma, compress(pairs, frequencies >= MIN_LEMMA_FREQUENCY)), "")


def _derive_chinese_gloss(term: str) -> str:
    """Return the glosses of the longest listed words in `term`, or "" if it may be a name."""
    is_compound = any(
        _get_listed_gloss("", part, "zh") for part in (term[:-1], term[1:]) if len(part) > 1
    )
    if len(term) == 1 or (is_chinese_name(term) and not is_compound):
        return ""
    glosses, start = [], 0
    while start < len(term):
        for end in range(min(start + MAX_CHINESE_WORD_LENGTH, len(term)), start, -1):
            if gloss := _get_listed_gloss("", term[start:end], "zh"):
                break
        glosses.append(gloss or romanize_chinese(term[start]))
        start = end
    return " + ".join(dict.fromkeys(glosses))
