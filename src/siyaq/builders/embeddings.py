"""Building resources/embeddings: a compact vector and a frequency for each common term."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from siyaq.io.archive import write_archive
from siyaq.io.files import StrPath
from siyaq.lexicon.embeddings import DIMENSION, FORMAT_VERSION, KIND, SCALE
from siyaq.text.terms import compute_term, is_stop_word

PCA_TERM_COUNT = 10_000  # of each language: the encoder knows the frequent terms best
WHITENING_EXPONENT = 0.25  # 0.5 would give every component the same variance


class _Terms(NamedTuple):
    forms: dict[str, str]  # each term's most frequent word
    frequencies: dict[str, float]


def build_embeddings(
    word_frequencies: Mapping[str, Mapping[str, float]],
    encode: Callable[[list[str]], np.ndarray],
    paths: Mapping[str, StrPath],
) -> None:
    """Write one table for each language.

    Args:
        word_frequencies: For each language, its words with their frequencies, in decreasing order.
        encode: Returns the encoder's vector for each word.
        paths: The output file of each language.
    """
    terms = {code: _group_by_term(words, code) for code, words in word_frequencies.items()}
    vectors = {code: encode(list(table.forms.values())) for code, table in terms.items()}
    # The mean of a language's vectors marks the language and no subject.
    vectors = {code: array - array.mean(axis=0) for code, array in vectors.items()}
    sample = np.vstack([array[:PCA_TERM_COUNT] for array in vectors.values()])
    sample /= np.linalg.norm(sample, axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(sample.T @ sample)
    projection = axes[:, ::-1][:, :DIMENSION] * variances[::-1][:DIMENSION] ** -WHITENING_EXPONENT
    for code, table in terms.items():
        projected = vectors[code] @ projection
        projected *= SCALE / np.linalg.norm(projected, axis=1).mean()
        arrays = {
            "vectors": projected.round().clip(-127, 127).astype(np.int8),
            "frequencies": np.array([table.frequencies[term] for term in table.forms], np.float32),
        }
        write_archive(paths[code], KIND, FORMAT_VERSION, {"terms": list(table.forms)}, arrays)


def _group_by_term(word_frequencies: Mapping[str, float], language: str) -> _Terms:
    terms = _Terms({}, defaultdict(float))
    for word, frequency in word_frequencies.items():
        if not is_stop_word(word, language):
            term = compute_term(word, language)
            terms.forms.setdefault(term, word)
            terms.frequencies[term] += frequency
    return terms
