"""A cross-lingual vector for each word of a corpus, from the words that occur with it."""

from itertools import pairwise

import numpy as np

from siyaq.corpus import Corpus
from siyaq.lexicon.embeddings import TermEmbeddings

MAX_SAMPLED_TOKENS = 160_000
HALF_WEIGHT_FREQUENCY = 3e-4  # a word of this general frequency has half the weight of a rare one
HALF_RELIABILITY_DOCUMENTS = 2
MIN_DOCUMENTS = 50
PAIRS_PER_BATCH = 4096


class WordContexts:
    """The mean embedding of each word's documents, without the word itself."""

    def __init__(self, corpus: Corpus, embeddings: TermEmbeddings) -> None:
        documents = _sample_documents(corpus)
        word_count = len(corpus.vocabulary)
        rows = np.arange(documents.size).repeat(corpus.lengths[documents])
        pairs = np.sort(rows * word_count + corpus.gather_tokens(corpus.words, documents))
        rows, words = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], word_count)
        weights = HALF_WEIGHT_FREQUENCY / (HALF_WEIGHT_FREQUENCY + embeddings.frequencies)
        # Vectors are columns, so that each dimension is contiguous.
        word_vectors = np.ascontiguousarray(embeddings.vectors.T) * weights
        document_vectors = _sum_columns(word_vectors, words, rows, documents.size)
        scales = _normalize_columns(document_vectors)
        # Each language's mean reflects its genre, which would dominate every cosine.
        starts = np.unique(corpus.languages[documents], return_index=True)[1]
        for start, end in pairwise([*starts.tolist(), documents.size]):
            columns = document_vectors[:, start:end]
            columns -= columns.mean(axis=1, keepdims=True)
        order = np.argsort(words, kind="stable")
        vectors = _sum_columns(document_vectors, rows[order], words[order], word_count)
        vectors -= word_vectors * np.bincount(words, scales[rows], word_count).astype(np.float32)
        _normalize_columns(vectors)
        self._vectors = np.ascontiguousarray(vectors.T)
        counts = np.bincount(words, minlength=word_count)
        # Without enough other documents, a language's mean is the word's own context.
        counts[~self._vectors.any(axis=1) | (documents.size < MIN_DOCUMENTS)] = 0
        self._reliabilities = counts / (counts + HALF_RELIABILITY_DOCUMENTS)

    def compare_words(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the cosine of each pair of word ids, and its reliability between 0 and 1."""
        cosines = np.zeros(first.size)
        for start in range(0, first.size, PAIRS_PER_BATCH):
            batch = slice(start, start + PAIRS_PER_BATCH)
            cosines[batch] = np.einsum(
                "ij,ij->i", self._vectors[first[batch]], self._vectors[second[batch]]
            )
        return cosines, np.minimum(self._reliabilities[first], self._reliabilities[second])


def _sample_documents(corpus: Corpus) -> np.ndarray:
    """Return distinct documents of about `MAX_SAMPLED_TOKENS` tokens, sorted by language."""
    # A hash of the words makes the sample independent of row order. `get_content_order` is slower.
    word_hashes = np.random.default_rng(0).integers(
        1 << 63, size=len(corpus.vocabulary), dtype=np.uint64
    )
    documents = np.flatnonzero(corpus.lengths)
    hashes = np.add.reduceat(word_hashes[corpus.words], corpus.starts[documents])
    hashes *= np.uint64(0x9E3779B97F4A7C15)  # so that the order does not depend on the length
    order = np.argsort(hashes)
    is_distinct = np.concatenate([[True], np.diff(hashes[order]) != 0])[: order.size]
    documents = documents[order[is_distinct]]
    # Each language has the same budget, so that a minority language keeps its contexts.
    languages, lengths = corpus.languages[documents], corpus.lengths[documents]
    codes = sorted(set(corpus.vocabulary.languages))
    samples = []
    for code in codes:
        mask = languages == code
        offsets = lengths[mask].cumsum() - lengths[mask]
        samples.append(documents[mask][offsets < MAX_SAMPLED_TOKENS / len(codes)])
    return np.concatenate(samples)


def _sum_columns(
    vectors: np.ndarray, columns: np.ndarray, groups: np.ndarray, group_count: int
) -> np.ndarray:
    """Sum the `columns` of `vectors` by their ascending `groups`, without the import of SciPy."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    sums = np.zeros((len(vectors), group_count), np.float32)
    sums[:, groups[starts]] = [np.add.reduceat(row.take(columns), starts) for row in vectors]
    return sums


def _normalize_columns(vectors: np.ndarray) -> np.ndarray:
    """Scale the columns to unit length in place, and return the scales, which are 0 for zeros."""
    norms = np.sqrt(np.einsum("ij,ij->j", vectors, vectors))
    scales = np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)
    vectors *= scales
    return scales
