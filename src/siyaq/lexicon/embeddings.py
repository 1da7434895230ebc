"""The shipped word embeddings and general-language frequencies of English, Arabic and Chinese."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from siyaq.io.archive import read_archive
from siyaq.paths import RESOURCES

DIRECTORY = RESOURCES / "embeddings"
LANGUAGES = ("en", "ar", "zh")
KIND, FORMAT_VERSION = "embeddings", 1
DIMENSION = 96
SCALE = 128  # the mean length of a stored vector


class TermEmbeddings(NamedTuple):
    """What the shipped tables know of some terms. An unknown term has zeros.

    Attributes:
        vectors: int8 of shape (terms, DIMENSION), in one space for all languages.
        frequencies: Each term's frequency per token of general text, float32 of shape (terms,).
    """

    vectors: np.ndarray
    frequencies: np.ndarray


def look_up_terms(terms: Sequence[str], languages: Sequence[str]) -> TermEmbeddings:
    """Return the embeddings of `terms`. An ASCII term in Arabic or Chinese text is English."""
    vectors = np.zeros((len(terms), DIMENSION), np.int8)
    frequencies = np.zeros(len(terms), np.float32)
    indices_by_language: dict[str, list[int]] = {language: [] for language in LANGUAGES}
    for index, (term, language) in enumerate(zip(terms, languages, strict=True)):
        if language in LANGUAGES:
            indices_by_language["en" if term.isascii() else language].append(index)
    for language, indices in indices_by_language.items():
        if indices:
            row_by_term, table = _read_table(language)
            known = [index for index in indices if terms[index] in row_by_term]
            rows = [row_by_term[terms[index]] for index in known]
            vectors[known], frequencies[known] = table.vectors[rows], table.frequencies[rows]
    return TermEmbeddings(vectors, frequencies)


@cache
def _read_table(language: str) -> tuple[dict[str, int], TermEmbeddings]:
    header, arrays = read_archive(DIRECTORY / language, KIND, FORMAT_VERSION)
    row_by_term = {term: row for row, term in enumerate(header["terms"])}
    return row_by_term, TermEmbeddings(arrays["vectors"], arrays["frequencies"])
