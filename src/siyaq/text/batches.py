"""Array operations on batches of documents."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from siyaq.corpus import NEIGHBOUR_OFFSETS, Corpus, Vocabulary
from siyaq.utils.ragged import compute_offsets, concatenate_ranges


def select_tokens(corpus: Corpus, keep_mask: np.ndarray) -> Corpus:
    """Return `corpus` with only the tokens where `keep_mask` is true."""
    assert corpus.opens_sentence is not None
    token_indices = np.flatnonzero(keep_mask)
    sentence_ids = np.cumsum(corpus.opens_sentence, dtype=np.int32)[token_indices]
    return replace(
        corpus,
        words=corpus.words[token_indices],
        starts=np.searchsorted(token_indices, corpus.starts),
        opens_sentence=np.diff(sentence_ids, prepend=-1) > 0,
        neighbours=None if corpus.neighbours is None else corpus.neighbours[token_indices],
    )


def remap_word_ids(corpus: Corpus, new_word_ids: np.ndarray, vocabulary: Vocabulary) -> Corpus:
    """Map `corpus` to `vocabulary` through `new_word_ids`, dropping words whose new id is -1."""
    words = new_word_ids.astype(np.int32, copy=False)[corpus.words]
    return select_tokens(replace(corpus, words=words, vocabulary=vocabulary), words >= 0)


def merge_batches(
    batches: list[Corpus], target_indices: list[np.ndarray], vocabulary: Vocabulary
) -> Corpus:
    """Merge `batches`, moving each document to its index in `target_indices`. -1 drops it."""
    all_indices = np.concatenate(target_indices)
    order = np.argsort(all_indices)[np.count_nonzero(all_indices < 0) :]
    starts = compute_offsets(np.concatenate([batch.lengths for batch in batches])[order])
    words, opens_sentence = np.empty(starts[-1], np.int32), np.empty(starts[-1], bool)
    neighbours = None
    if batches[0].neighbours is not None:
        neighbours = np.empty((starts[-1], len(NEIGHBOUR_OFFSETS)), np.uint16)
    for batch, indices in zip(batches, target_indices, strict=True):
        selected = batch.take(np.flatnonzero(indices >= 0))
        targets = concatenate_ranges(starts[indices[indices >= 0]], selected.lengths)
        words[targets], opens_sentence[targets] = selected.words, selected.opens_sentence
        if neighbours is not None:
            neighbours[targets] = selected.neighbours
    languages = np.concatenate([batch.languages for batch in batches])[order]
    return Corpus(words, starts, languages, vocabulary, opens_sentence, neighbours=neighbours)


def hash_documents(corpus: Corpus, token_values: np.ndarray) -> np.ndarray:
    """Return an order-sensitive 64-bit hash of each document's `token_values`."""
    positions = np.arange(token_values.size) - np.repeat(corpus.starts[:-1], corpus.lengths)
    bits = ((positions + 1) << 32 | token_values).view(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits ^= bits >> np.uint64(shift)  # SplitMix64's finaliser
        bits *= np.uint64(factor)
    totals = np.concatenate([np.zeros(1, np.uint64), np.cumsum(bits)])
    return np.diff(totals[corpus.starts])


class WordIndex(dict[tuple[str, ...], int]):
    """Assigns consecutive ids to keys such as (language, term), in order of first lookup."""

    def __missing__(self, word: tuple[str, ...]) -> int:
        word_id = self[word] = len(self)
        return word_id

    def assign_ids(self, words: Iterable[tuple[str, ...]]) -> np.ndarray:
        return np.fromiter(map(self.__getitem__, words), np.int32)
