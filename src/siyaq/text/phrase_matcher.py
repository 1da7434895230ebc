"""Matching of term sequences against the tokens of a batch."""

from collections.abc import Iterable, Iterator
from itertools import repeat

import numpy as np

from siyaq.corpus import Corpus
from siyaq.text.terms import compute_terms
from siyaq.text.words import PHRASE_BREAK, SENTENCE_BREAK, split_chunk, split_pretokenized_chunk

type Phrase = tuple[str, ...]  # consecutive terms


class PhraseMatcher:
    """Finds phrases, given as (language, terms), in the documents of their language."""

    def __init__(self, phrases: Iterable[tuple[str, Phrase]]) -> None:
        self._single_terms: set[tuple[str, str]] = set()
        self._term_ids: dict[tuple[str, str], int] = {}  # from 1: 0 is for terms in no phrase
        self._sequences: set[tuple[int, ...]] = set()
        for language, phrase in phrases:
            if len(phrase) == 1:
                self._single_terms.add((language, phrase[0]))
            elif phrase:
                self._sequences.add(tuple(self._assign_id(language, term) for term in phrase))
        self._lengths = sorted(set(map(len, self._sequences)), reverse=True)
        first_bigrams = [sequence[0] << 32 | sequence[1] for sequence in self._sequences]
        self._first_bigrams = np.unique(np.array(first_bigrams, np.int64))

    def _assign_id(self, language: str, term: str) -> int:
        return self._term_ids.setdefault((language, term), len(self._term_ids) + 1)

    def match_single_terms(self, corpus: Corpus) -> np.ndarray:
        """Return a mask of the vocabulary's words that equal a 1-term phrase."""
        return np.array([word in self._single_terms for word in _iterate_words(corpus)], bool)

    def find_matches(self, corpus: Corpus) -> Iterator[tuple[int, int]]:
        """Yield the start and length of each multiword match: leftmost-longest, no overlap."""
        if not self._sequences:
            return
        term_ids = list(map(self._term_ids.get, _iterate_words(corpus), repeat(0)))
        tokens = np.array(term_ids, np.int64)[corpus.words]
        tokens[corpus.starts[1:] - 1] = 0  # no match may cross the end of a text
        indices = np.flatnonzero((tokens[:-1] > 0) & (tokens[1:] > 0))
        indices = indices[np.isin(tokens[indices] << 32 | tokens[indices + 1], self._first_bigrams)]
        match_end = 0
        for index in indices.tolist():
            if index >= match_end:
                window = tuple(tokens[index : index + self._lengths[0]].tolist())
                for length in self._lengths:
                    if length <= len(window) and window[:length] in self._sequences:
                        yield index, length
                        match_end = index + length
                        break


def parse_phrases(entries: Iterable[str], languages: Iterable[str]) -> set[tuple[str, Phrase]]:
    """Return the terms of the user's `entries` in each language, both segmented and as given."""
    tokenizations = {
        _strip_breaks([form for chunk in entry.split() for form in split(chunk)])
        for entry in entries
        for split in (split_chunk, split_pretokenized_chunk)
    }
    return {
        (language, tuple(compute_terms(forms, language)))
        for language in languages
        for forms in tokenizations
        if forms
    }


def _strip_breaks(forms: list[str]) -> Phrase:
    indices = [
        index for index, form in enumerate(forms) if form not in (PHRASE_BREAK, SENTENCE_BREAK)
    ]
    return tuple(forms[indices[0] : indices[-1] + 1]) if indices else ()


def _iterate_words(corpus: Corpus) -> Iterator[tuple[str, str]]:
    return zip(corpus.vocabulary.languages, corpus.vocabulary.terms, strict=True)
