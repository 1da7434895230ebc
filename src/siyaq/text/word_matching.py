"""Matching of the words that a user lists, in any case, inflection or spelling."""

from collections.abc import Iterable, Sequence

import numpy as np

from siyaq.corpus import Vocabulary
from siyaq.text.phrase_matcher import parse_phrases
from siyaq.text.terms import is_stop_word


def match_words(vocabulary: Vocabulary, entries: Sequence[str]) -> np.ndarray:
    """Return a mask of the vocabulary's words that are among `entries`, or are phrases with one.

    An entry of several words matches that phrase, if the vocabulary has it, or else each word.
    """
    if not entries:
        return np.zeros(len(vocabulary), bool)
    word_index = vocabulary.build_word_index()
    terms: set[tuple[str, str]] = set()
    # An acronym is a term of its own, which a user may type in lower case.
    spellings = {spelling for e in entries for spelling in (e, e.lower(), e.upper())}
    for language, phrase in parse_phrases(spellings, set(vocabulary.languages)):
        if (joined := (language, " ".join(phrase))) in word_index:
            terms.add(joined)
        else:
            terms.update((language, term) for term in phrase)
    return np.array(
        [
            any((language, part) in terms for part in (term, *term.split()))
            for language, term in zip(vocabulary.languages, vocabulary.terms, strict=True)
        ],
        bool,
    )


def match_texts(texts: Iterable[str], entries: Sequence[str]) -> list[bool]:
    """Return whether each English text, such as a title or a gloss, has a word of `entries`."""
    terms = _compute_terms(entries)
    return [bool(terms and terms & _compute_terms([text])) for text in texts]


def _compute_terms(texts: Iterable[str]) -> set[str]:
    phrases = parse_phrases((text.lower() for text in texts), ["en"])
    terms = {term for _, phrase in phrases for term in phrase}
    return {term for term in terms if any(map(str.isalnum, term)) and not is_stop_word(term)}
