"""Embeddings of each language's most frequent words, from which translations are induced.

The words come from general frequency lists, never from an evaluation corpus.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import numpy as np
import regex

from siyaq.errors import SiyaqError
from siyaq.io.archive import read_archive, write_archive
from siyaq.io.files import StrPath
from siyaq.text.terms import compute_term, is_stop_word
from siyaq.utils.factorize import factorize

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORD_COUNT_AND_PATTERN = {
    "en": (40_000, r"[a-z]{2,}"),
    "ar": (70_000, r"\p{Arabic}{2,}"),
    "zh": (40_000, r"\p{Han}+"),
}
FORMAT_VERSION = 1


def read_word_frequencies() -> dict[str, dict[str, float]]:
    """Return each language's most frequent words with their frequencies, in decreasing order."""
    with _require_maintenance_group():
        import wordfreq

    words = {}
    for language, (count, pattern) in WORD_COUNT_AND_PATTERN.items():
        pairs = wordfreq.get_frequency_dict(language).items()
        words[language] = dict(
            [pair for pair in pairs if regex.fullmatch(pattern, pair[0])][:count]
        )
    return words


def encode_words(words: list[str]) -> np.ndarray:
    """Return the encoder's vectors, float32 of shape (words, 384)."""
    with _require_maintenance_group():
        from sentence_transformers import SentenceTransformer

    return np.asarray(SentenceTransformer(ENCODER, device="cpu").encode(words, batch_size=512))


@contextmanager
def _require_maintenance_group() -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise SiyaqError(
            "sentence-transformers and wordfreq are required: run `uv sync --group maintenance`"
        ) from None


def encode_common_words(path: StrPath) -> None:
    """Write the words with their frequencies and embeddings to `path`."""
    words = read_word_frequencies()
    vectors = {language: encode_words(list(listed)) for language, listed in words.items()}
    write_archive(path, "vectors", FORMAT_VERSION, {"words": words}, vectors)


@dataclass(frozen=True, eq=False)
class TermVectors:
    """Embeddings of 1 language's terms, each the frequency-weighted mean over the term's words."""

    term_ids: dict[str, int]
    forms: list[str]  # the most frequent word of each term
    frequencies: np.ndarray
    vectors: np.ndarray  # unit vectors, after subtracting the language's mean

    @classmethod
    def load(cls, path: StrPath, language: str) -> Self:
        header, arrays = read_archive(path, "vectors", FORMAT_VERSION)
        word_frequencies = header["words"][language]
        keep_mask = np.array([not is_stop_word(word, language) for word in word_frequencies])
        words = [word for word, keep in zip(word_frequencies, keep_mask, strict=True) if keep]
        terms, rows = factorize(compute_term(word, language) for word in words)
        term_ids = {term: term_id for term_id, term in enumerate(terms)}
        frequencies = np.array([word_frequencies[word] for word in words])
        pooled = np.zeros((len(term_ids), arrays[language].shape[1]), np.float32)
        np.add.at(pooled, rows, _normalize_rows(arrays[language][keep_mask]) * frequencies[:, None])
        pooled = _normalize_rows(pooled)
        forms = [words[index] for index in np.unique(rows, return_index=True)[1]]
        return cls(
            term_ids,
            forms,
            np.bincount(rows, frequencies),
            _normalize_rows(pooled - pooled.mean(0)),
        )


def _normalize_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
