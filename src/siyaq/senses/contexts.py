"""Context extraction from a corpus: the features of the text around each occurrence."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from siyaq.corpus import Corpus
from siyaq.kernels.hdp.contexts import (
    Contexts,
    collect_context_keys,
    count_possible_keys,
    encode_context_keys,
    find_repeated_keys,
    group_tokens_by_word,
)
from siyaq.utils.ragged import compute_offsets, expand_segment_ids, split_into_batches

DEFAULT_WINDOW = 10
TOKENS_PER_BATCH = 250_000
OCCURRENCES_PER_TASK = 20_000


def extract_contexts(
    corpus: Corpus,
    max_occurrences: np.ndarray,
    window: int,
    known_keys: tuple[np.ndarray, np.ndarray] | None = None,
    spans_sentences: bool = True,
) -> Contexts:
    """Return the contexts of the first `max_occurrences[word_id]` occurrences of each word.

    `known_keys` is the `key_starts` and `keys` of an earlier extraction, whose feature ids are
    reused. By default, a word's keys are those in 2 or more of its contexts. A window ends at
    its document's ends, and at its sentence's unless `spans_sentences` is true.
    """
    occurrences = _find_occurrences(corpus, max_occurrences)
    is_boundary = _mark_boundaries(corpus, spans_sentences)
    return _encode_contexts(corpus, *occurrences, is_boundary, window, known_keys)


def iter_context_ranges(
    corpus: Corpus,
    max_occurrences: np.ndarray,
    window: int,
    known_keys: tuple[np.ndarray, np.ndarray],
    spans_sentences: bool,
) -> Iterator[tuple[range, Contexts]]:
    """Yield `extract_contexts` for ranges of word ids, which do not depend on the thread count.

    The words of each `Contexts` count from the start of its range, and its features are compact.
    """
    word_starts, tokens = _find_occurrences(corpus, max_occurrences)
    is_boundary, (key_starts, keys) = _mark_boundaries(corpus, spans_sentences), known_keys
    dtype = np.uint16 if np.diff(key_starts).max() <= 2**16 else np.int32
    for first, end in split_into_batches(word_starts, OCCURRENCES_PER_TASK):
        starts, key_range = word_starts[first : end + 1], key_starts[first : end + 1]
        occurrences = starts - starts[0], tokens[starts[0] : starts[-1]]
        range_keys = key_range - key_range[0], keys[key_range[0] : key_range[-1]]
        contexts = _encode_contexts(corpus, *occurrences, is_boundary, window, range_keys)
        yield range(first, end), contexts._replace(features=contexts.features.astype(dtype))


def _find_occurrences(corpus: Corpus, max_occurrences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the `word_starts` and `tokens` of `Contexts`."""
    frequencies = np.bincount(corpus.words, minlength=len(corpus.vocabulary))
    word_starts = compute_offsets(np.minimum(frequencies, max_occurrences))
    return word_starts, group_tokens_by_word(corpus.words, word_starts)


def _mark_boundaries(corpus: Corpus, spans_sentences: bool) -> np.ndarray:
    is_boundary = np.zeros(corpus.words.size + 1, bool)
    if not spans_sentences and corpus.opens_sentence is not None:
        is_boundary[:-1] = corpus.opens_sentence
    is_boundary[corpus.starts] = True
    return is_boundary


def _encode_contexts(
    corpus: Corpus,
    word_starts: np.ndarray,
    tokens: np.ndarray,
    is_boundary: np.ndarray,
    window: int,
    known_keys: tuple[np.ndarray, np.ndarray] | None,
) -> Contexts:
    vocabulary_size, neighbours = len(corpus.vocabulary), corpus.neighbours
    if neighbours is None:
        neighbours = np.empty((corpus.words.size, 0), np.uint16)
    starts, context_keys = collect_context_keys(
        corpus.words, neighbours, vocabulary_size, is_boundary, tokens, window
    )
    key_limit = count_possible_keys(vocabulary_size)
    if known_keys:
        key_starts, keys = known_keys
    else:
        key_starts, keys = find_repeated_keys(word_starts, starts, context_keys, key_limit)
        shifts = expand_segment_ids(key_starts, np.int64) * key_limit  # to sort within each word
        keys = (np.sort(shifts + keys) - shifts).astype(np.int32)
    encode_context_keys(word_starts, starts, context_keys, key_starts, keys, key_limit)
    features = context_keys[: starts[-1]].copy()
    return Contexts(word_starts, tokens, starts, features, key_starts, keys)


def split_corpus(
    corpus: Corpus, batch_size: int = TOKENS_PER_BATCH
) -> Iterator[tuple[Corpus, int]]:
    """Yield batches of whole documents, to bound memory, each with its first token's index."""
    opens_sentence, neighbours = corpus.opens_sentence, corpus.neighbours
    for first, end in split_into_batches(corpus.starts, batch_size):
        starts = corpus.starts[first : end + 1]
        tokens = slice(starts[0], starts[-1])
        batch = replace(
            corpus,
            words=corpus.words[tokens],
            starts=starts - starts[0],
            languages=corpus.languages[first:end],
            opens_sentence=None if opens_sentence is None else opens_sentence[tokens],
            neighbours=None if neighbours is None else neighbours[tokens],
        )
        yield batch, int(starts[0])
