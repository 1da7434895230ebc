"""Construction of the shipped English translations of Arabic and Chinese terms.

Dictionaries are precise, but list rare senses and few inflections or names. An encoder's nearest
neighbours have the opposite weaknesses. Each pair's score is the sum of the evidence from both.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from siyaq.builders.cedict import read_cedict_glosses
from siyaq.builders.compact_parquet import write_compact_parquet
from siyaq.builders.word_vectors import TermVectors
from siyaq.io.files import StrPath
from siyaq.lexicon import wordnet
from siyaq.lexicon.translations import generate_arabic_bases
from siyaq.text.terms import compute_term, is_stop_word

MAX_SENSES, MAX_GLOSSES = 3, 6  # per entry of WordNet and of CC-CEDICT
# A source's evidence for a pair in the first sense, and its decrease for each later sense.
EVIDENCE_BY_SOURCE = {
    "wordnet": (1.0, 0.27),
    "wiktionary": (1.7, 0.27),
    "cedict": (2.3, 0.2),
    "cedict phrase": (1.0, 0.13),
}
INFLECTION_FACTOR = 0.5  # the fraction of a base form's evidence that its inflections get
COSINE_WEIGHT, CSLS_WEIGHT = 4.0, 2.0  # CSLS: cross-domain similarity local scaling
DEFAULT_COSINE = 0.45  # for a dictionary pair with a word too rare to have a vector
# Per unit of log frequency by which the English term is rarer or more frequent.
RARER_PENALTY, MORE_FREQUENT_PENALTY = 0.47, 0.1
EVEN_ODDS_EVIDENCE = 3.0  # the total evidence at which the log odds are 0
NEIGHBOUR_COUNT = 10
PAIRS_PER_TERM, PAIRS_PER_ENGLISH_TERM, MIN_SCORE = 5, 3, -1.0
MIN_GLOSS_SCORE = 0.8  # for a pair that no dictionary lists
# A second gloss must be nearly as probable as the first, and differ from it in meaning.
MAX_SECOND_GLOSS_GAP, MAX_SECOND_GLOSS_COSINE = 1.5, 0.4


@dataclass
class _CandidatePair:
    evidence: dict[str, float] = field(default_factory=dict)  # by source
    gloss: str = ""  # from the source with the highest evidence
    # The evidence for `gloss`, and whether it is the term's most frequent form.
    priority: tuple[float, bool] = (0, False)
    synset: str = ""
    score: float = 0.0  # log odds


type CandidatePairs = dict[str, dict[str, _CandidatePair]]  # keyed by term, then by English term


def build_translation_table(vectors_path: StrPath, language: str, path: StrPath) -> None:
    """Write 1 row per pair: term, English term, 10 times the log odds, synset and gloss."""
    source = TermVectors.load(vectors_path, language)
    english = TermVectors.load(vectors_path, "en")
    pairs = _collect_dictionary_pairs(
        language, dict(zip(english.term_ids, english.forms, strict=True))
    )
    if language == "ar":
        _add_inflections(pairs, source)
    source_hubness = _find_neighbours(source, english)[1]
    english_hubness = _find_neighbours(english, source)[1]
    _add_neighbours(pairs, source, english, source_hubness, english_hubness)
    _score_pairs(pairs, source, english, source_hubness, english_hubness)
    table = pa.Table.from_pylist(list(_select_rows(pairs, english)))
    write_compact_parquet(table.set_column(2, "score", table["score"].cast(pa.int8())), path)


def _add_neighbours(
    pairs: CandidatePairs,
    source: TermVectors,
    english: TermVectors,
    source_hubness: np.ndarray,
    english_hubness: np.ndarray,
) -> None:
    """Add the encoder's nearest neighbours in both directions as candidates."""
    terms, english_terms = list(source.term_ids), list(english.term_ids)

    def add_pair(term_id: int, english_id: int) -> None:
        pair = _CandidatePair(gloss=english.forms[english_id])
        pairs[terms[term_id]].setdefault(english_terms[english_id], pair)

    for term_id, neighbours in enumerate(_find_neighbours(source, english, english_hubness)[0]):
        for english_id in neighbours:
            add_pair(term_id, english_id)
    for english_id, neighbours in enumerate(_find_neighbours(english, source, source_hubness)[0]):
        for term_id in neighbours[: NEIGHBOUR_COUNT // 2]:
            add_pair(term_id, english_id)


def _score_pairs(
    pairs: CandidatePairs,
    source: TermVectors,
    english: TermVectors,
    source_hubness: np.ndarray,
    english_hubness: np.ndarray,
) -> None:
    """Set each pair's log odds from dictionary evidence, similarity and frequency mismatch."""
    source_floor, english_floor = source.frequencies.min() / 2, english.frequencies.min() / 2
    for term, candidates in pairs.items():
        term_id = source.term_ids.get(term)
        for english_term, pair in candidates.items():
            english_id = english.term_ids.get(english_term)
            similarity = COSINE_WEIGHT * DEFAULT_COSINE
            if term_id is not None and english_id is not None:
                cosine = source.vectors[term_id] @ english.vectors[english_id]
                csls = max(2 * cosine - source_hubness[term_id] - english_hubness[english_id], -0.5)
                similarity = COSINE_WEIGHT * cosine + CSLS_WEIGHT * csls
            gap = np.log(source_floor if term_id is None else source.frequencies[term_id])
            gap -= np.log(english_floor if english_id is None else english.frequencies[english_id])
            penalty = RARER_PENALTY * max(gap - 0.5, 0) + MORE_FREQUENT_PENALTY * max(-gap, 0)
            pair.score = sum(pair.evidence.values()) + similarity - penalty - EVEN_ODDS_EVIDENCE


def _iterate_dictionary_rows(language: str) -> Iterator[tuple[str, str, str, str, int, str]]:
    """Yield (word, English word, gloss, source, sense rank, synset)."""
    for pos in wordnet.PARTS_OF_SPEECH:
        for english in wordnet.get_english_words(pos):
            for rank, synset in enumerate(wordnet.get_senses(english, pos)[:MAX_SENSES]):
                cased_lemmas = (
                    lemma for lemma in wordnet.get_lemmas(synset, "en") if lemma.lower() == english
                )
                gloss = next(cased_lemmas, english)
                for source, words in wordnet.get_lemmas_by_source(synset, language).items():
                    yield from ((word, english, gloss, source, rank, synset) for word in words)
    if language == "zh":
        for word, glosses in read_cedict_glosses().items():
            for rank, gloss in enumerate(glosses[:MAX_GLOSSES]):
                content_words = [part for part in gloss.split() if not is_stop_word(part)]
                source = "cedict" if len(content_words) == 1 else "cedict phrase"
                if len(content_words) <= 2:
                    yield from ((word, part, gloss, source, rank, "") for part in content_words)


def _collect_dictionary_pairs(language: str, most_frequent_forms: dict[str, str]) -> CandidatePairs:
    pairs: CandidatePairs = defaultdict(dict)
    for word, english, gloss, source, rank, synset in _iterate_dictionary_rows(language):
        if " " in word or " " in english or is_stop_word(english):
            continue
        pair = pairs[compute_term(word, language)].setdefault(
            compute_term(english), _CandidatePair()
        )
        evidence = EVIDENCE_BY_SOURCE[source][0] - EVIDENCE_BY_SOURCE[source][1] * rank
        priority = evidence, english == most_frequent_forms.get(compute_term(english))
        if priority > pair.priority:
            pair.priority, pair.gloss, pair.synset = priority, gloss, synset or pair.synset
        pair.evidence[source] = max(evidence, pair.evidence.get(source, 0))
    return pairs


def _add_inflections(pairs: CandidatePairs, arabic: TermVectors) -> None:
    """Copy each base form's pairs to its inflections, with reduced evidence."""
    dictionary_pairs = {term: dict(candidates) for term, candidates in pairs.items()}
    for term in arabic.term_ids:
        for base in generate_arabic_bases(term):
            for english, pair in dictionary_pairs.get(base, {}).items():
                evidence = {"base": INFLECTION_FACTOR * sum(pair.evidence.values())}
                pairs[term].setdefault(english, replace(pair, evidence=evidence))


def _find_neighbours(
    source: TermVectors, target: TermVectors, target_hubness: np.ndarray | float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Return each source term's neighbours, nearest first, and its hubness: their mean cosine.

    Hubs are penalised, because words that the encoder does not know would otherwise match all.
    """
    neighbours, mean_cosines = [], []
    for start in range(0, len(source.vectors), 100):
        cosines = source.vectors[start : start + 100] @ target.vectors.T - target_hubness / 2
        indices = np.argpartition(cosines, -NEIGHBOUR_COUNT)[:, -NEIGHBOUR_COUNT:]
        cosines = np.take_along_axis(cosines, indices, 1)
        neighbours.append(np.take_along_axis(indices, np.argsort(-cosines), 1))
        mean_cosines.append(cosines.mean(axis=1))
    return np.concatenate(neighbours), np.concatenate(mean_cosines)


def _select_rows(pairs: CandidatePairs, vectors: TermVectors) -> Iterator[dict[str, Any]]:
    """Yield the pairs that rank among the best for either of their terms."""
    scores = defaultdict(list)
    for candidates in pairs.values():
        for english, pair in candidates.items():
            scores[english].append(pair.score)
    thresholds = {
        english: sorted(term_scores)[-PAIRS_PER_ENGLISH_TERM:][0]
        for english, term_scores in scores.items()
    }
    for term in sorted(pairs):
        ranked = sorted(pairs[term].items(), key=lambda item: (-item[1].score, item[0]))
        for rank, (english, pair) in enumerate(ranked):
            if pair.score > MIN_SCORE and (
                rank < PAIRS_PER_TERM or pair.score >= thresholds[english]
            ):
                yield {
                    "term": term,
                    "english": english,
                    "score": round(10 * pair.score),
                    "synset": pair.synset,
                    "gloss": "" if rank else _select_gloss(ranked, vectors),
                }


def _select_gloss(ranked: list[tuple[str, _CandidatePair]], english: TermVectors) -> str:
    eligible = [
        (english.term_ids.get(term), pair)
        for term, pair in ranked
        if pair.score > MIN_GLOSS_SCORE or (pair.evidence and pair.score > -MIN_GLOSS_SCORE / 2)
    ]
    if not eligible:
        return ""
    best_id, best = eligible[0]
    for second_id, pair in eligible[1:]:
        if best_id is None or second_id is None or pair.score < best.score - MAX_SECOND_GLOSS_GAP:
            continue
        is_distinct = pair.evidence and pair.gloss != best.gloss
        if (
            is_distinct
            and english.vectors[best_id] @ english.vectors[second_id] < MAX_SECOND_GLOSS_COSINE
        ):
            return f"{best.gloss}, {pair.gloss}"
    return best.gloss
