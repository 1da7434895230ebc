"""English glosses of Arabic and Chinese words, chosen by the other words of their topic."""

from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np

from siyaq.corpus import Vocabulary
from siyaq.lexicon import wordnet
from siyaq.lexicon.curated import find_curated_senses
from siyaq.lexicon.embeddings import look_up_terms
from siyaq.lexicon.gloss_candidates import MAX_TABLE_SCORE, GlossCandidate, find_gloss_candidates
from siyaq.lexicon.translations import CONFIDENT_SCORE, TRANSLATED_LANGUAGES
from siyaq.lexicon.transliteration import NameIndex
from siyaq.text.characters import LATIN, detect_script
from siyaq.text.terms import compute_term, is_stop_word

# In log odds. A gloss's support is its mean cosine with the nearest context words.
SUPPORT_WEIGHT, SUPPORTING_WORD_COUNT = 8.0, 3
CORPUS_NAME_PENALTY, CONTEXT_WORD_BONUS = 0.5, 2.0


def gloss_words(
    vocabulary: Vocabulary, word_ids: Iterable[int], context_word_ids: Iterable[int] | None = None
) -> list[str]:
    """Return the English gloss of each word.

    Args:
        vocabulary: The words that the ids refer to. Its English names give names their spelling.
        word_ids: The words to gloss.
        context_word_ids: The top words of their topic, in all languages. The default is `word_ids`.

    Returns:
        A gloss for each Arabic or Chinese word, which is a romanisation if the word is unknown.
        Any other word has "".
    """
    word_ids = list(word_ids)
    glosser = _get_glosser(vocabulary)
    context = _Context(glosser, word_ids if context_word_ids is None else context_word_ids)
    return [
        glosser.join_parts(
            word_id,
            [context.select_gloss(word_id, part) for part in glosser.find_candidates(word_id)],
        )
        for word_id in word_ids
    ]


def list_possible_glosses(vocabulary: Vocabulary, word_id: int) -> list[str]:
    """Return every gloss that some context can give to the word, or to a word of the phrase."""
    parts = _get_glosser(vocabulary).find_candidates(word_id)
    return [candidate.gloss for part in parts for candidate in part]


class _Glosser:
    """Finds the candidate glosses of the words of 1 vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        forms = zip(vocabulary.forms, vocabulary.languages, strict=True)
        self._names = sorted({
            name
            for form, language in forms
            if language == "en" or form.isascii()
            for name in form.split()
            if name.isalpha() and not name.islower()
        })  # fmt: skip
        self._get_name_index = cache(lambda language: NameIndex(self._names, language))
        self.find_candidates = cache(self._find_candidates)

    def join_parts(self, word_id: int, glosses: list[str]) -> str:
        """Join the glosses of a phrase's words in English order."""
        # An Arabic noun precedes its adjective or possessor, but a name keeps its position.
        is_reversed = (
            self.vocabulary.languages[word_id] == "ar"
            and len(glosses) > 1
            and glosses[0].islower()
            and (glosses[-1].islower() or wordnet.get_senses(glosses[-1].lower(), "a"))
        )
        return " ".join(reversed(glosses) if is_reversed else glosses)

    def _find_candidates(self, word_id: int) -> list[list[GlossCandidate]]:
        """Return the candidates of the word, or of each word of an unlisted phrase."""
        vocabulary = self.vocabulary
        form, term = vocabulary.forms[word_id], vocabulary.terms[word_id]
        language = vocabulary.languages[word_id]
        if language not in TRANSLATED_LANGUAGES or all(map(_is_latin, form.split())):
            return []
        if find_curated_senses(form, term, language):
            return [find_gloss_candidates(form, term, language)]
        # The term of a Chinese phrase has spaces, which its form may lack.
        words = (form if language == "ar" else compute_term(term, language)).split()
        content_words = [
            word
            for word in words
            if not is_stop_word(word, language) or find_curated_senses(word, word, language)
        ]
        return [self._find_word_candidates(word, language) for word in content_words or words]

    def _find_word_candidates(self, form: str, language: str) -> list[GlossCandidate]:
        if _is_latin(form):
            return [GlossCandidate(form, 0)]
        candidates = find_gloss_candidates(form, compute_term(form, language), language)
        if candidates[0].score >= MAX_TABLE_SCORE:
            return candidates
        names = []
        for index, score in self._get_name_index(language).find_matches(form).items():
            name = self._names[index]
            if name.lower() == candidates[0].gloss.lower():  # the corpus has the name's capitals
                return [candidates[0]._replace(gloss=name), *candidates[1:]]
            if candidates[0].score < CONFIDENT_SCORE:
                names.append(GlossCandidate(name, score - CORPUS_NAME_PENALTY))
        return sorted([*candidates, *names], key=lambda candidate: -candidate.score)


class _Context:
    """The English terms of the context words, for which a foreign word gives its best gloss."""

    def __init__(self, glosser: _Glosser, word_ids: Iterable[int]) -> None:
        vocabulary = glosser.vocabulary
        owners, terms = [], []
        self._english_words: set[str] = set()
        for word_id in dict.fromkeys(word_ids):
            words = [part[0].gloss for part in glosser.find_candidates(word_id)]
            if not words:
                words = vocabulary.forms[word_id].split()
                self._english_words.update(words)
            for term in compute_term(" ".join(words)).split():
                owners.append(word_id)
                terms.append(term)
        self._word_ids = np.array(owners, int)
        self._vectors = _look_up_unit_vectors(terms)

    def select_gloss(self, word_id: int, candidates: list[GlossCandidate]) -> str:
        """Return the most probable candidate, given the context words other than `word_id`."""
        if len(candidates) == 1:
            return candidates[0].gloss
        vectors = self._vectors[self._word_ids != word_id]

        def score_candidate(candidate: GlossCandidate) -> float:
            score = candidate.score + CONTEXT_WORD_BONUS * (candidate.gloss in self._english_words)
            cosines = np.einsum("cd,wd->cw", _look_up_cue_vectors(candidate), vectors)
            nearest = np.sort(cosines.max(axis=0, initial=0))[-SUPPORTING_WORD_COUNT:]
            return float(score + SUPPORT_WEIGHT * nearest.sum() / SUPPORTING_WORD_COUNT)

        return max(candidates, key=score_candidate).gloss


# A `Vocabulary` is not hashable, and callers gloss many topics of the same one.
_last_glosser: list[_Glosser] = []


def _get_glosser(vocabulary: Vocabulary) -> _Glosser:
    glosser = next((glosser for glosser in _last_glosser if glosser.vocabulary is vocabulary), None)
    if glosser is None:
        glosser = _Glosser(vocabulary)
        _last_glosser[:] = [glosser]
    return glosser


def _is_latin(form: str) -> bool:
    return detect_script(form) in (LATIN, None)


@lru_cache(maxsize=1 << 12)
def _look_up_cue_vectors(candidate: GlossCandidate) -> np.ndarray:
    return _look_up_unit_vectors(compute_term(f"{candidate.gloss} {candidate.cues}").split())


def _look_up_unit_vectors(terms: list[str]) -> np.ndarray:
    """Return the English terms' vectors, of shape (terms, DIMENSION). An unknown one is zero."""
    vectors = look_up_terms(terms, ["en"] * len(terms)).vectors.astype(float)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
