"""Topic coherence: the normalised pointwise mutual information (NPMI) of the top words."""

from collections.abc import Iterator, Sequence

import numpy as np

from siyaq.corpus import Corpus
from siyaq.utils.ragged import split_into_batches

SCORED_WORD_COUNT = 10
TOKENS_PER_BATCH = 4_000_000


def npmi(
    corpus: Corpus, word_lists: Sequence[np.ndarray], copies: np.ndarray | None = None
) -> np.ndarray:
    """Compute the mean NPMI of the pairs among the first 10 words of each list.

    Two words co-occur if a document contains both (Bouma, 2009; Lau, Newman and Baldwin, 2014).

    Args:
        corpus: The reference documents. Only those in a list's language count for it.
        word_lists: Arrays of word ids. The words of one list must share a language.
        copies: The weight of each document, of shape (documents,). The default is 1.

    Returns:
        Scores from -1 to 1, of shape (lists,). A pair that never co-occurs scores -1, and a list
        with no pair scores 0.
    """
    top_words = [words[:SCORED_WORD_COUNT] for words in word_lists]
    weights = np.ones(len(corpus)) if copies is None else copies
    post_counts = {
        language: weights[corpus.languages == language].sum()
        for language in set(corpus.vocabulary.languages)
    }
    scores = np.zeros(len(top_words))
    for index, counts in enumerate(_count_cooccurrences(corpus, top_words, weights)):
        words = top_words[index]
        if len(words) > 1:
            first, second = np.triu_indices(len(words), 1)
            probabilities = counts / max(post_counts[corpus.vocabulary.languages[words[0]]], 1)
            joint = probabilities[first, second]
            independent = probabilities[first, first] * probabilities[second, second]
            pair_scores = np.where(joint > 0, 1.0, -1.0)  # the limits at probabilities 1 and 0
            defined = (joint > 0) & (joint < 1)
            pmi = np.log(joint[defined] / independent[defined])
            pair_scores[defined] = pmi / -np.log(joint[defined])
            scores[index] = pair_scores.mean()
    return scores


def iter_inverted_indexes(
    corpus: Corpus, word_mask: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield, for each batch of documents, a ragged array of those that contain each masked word.

    Each item is the offsets, of shape (words + 1,), and the document indices.
    """
    for first, end in split_into_batches(corpus.starts, TOKENS_PER_BATCH):
        words = corpus.words[corpus.starts[first] : corpus.starts[end]]
        documents = np.repeat(np.arange(first, end), np.diff(corpus.starts[first : end + 1]))
        selected = word_mask[words]
        keys = np.sort(words[selected].astype(np.int64) * len(corpus) + documents[selected])
        keys = keys[np.diff(keys, prepend=-1) > 0]
        yield keys.searchsorted(np.arange(len(word_mask) + 1) * len(corpus)), keys % len(corpus)


def _count_cooccurrences(
    corpus: Corpus, word_lists: list[np.ndarray], weights: np.ndarray
) -> np.ndarray:
    """Return the weight of the documents with both words, of shape (lists, words, words)."""
    word_mask = np.zeros(len(corpus.vocabulary), bool)
    for words in word_lists:
        word_mask[words] = True
    # A document's bitmask has one bit for each word of the current list.
    bitmasks = np.zeros(len(corpus), np.uint16)
    ranks = np.arange(SCORED_WORD_COUNT)
    bit_table = (np.arange(1 << SCORED_WORD_COUNT)[:, None] >> ranks & 1).astype(float)
    counts = np.zeros((len(word_lists), SCORED_WORD_COUNT, SCORED_WORD_COUNT))
    for offsets, documents in iter_inverted_indexes(corpus, word_mask):
        for index, words in enumerate(word_lists):
            postings = [documents[offsets[word] : offsets[word + 1]] for word in words]
            for rank, posting in enumerate(postings):
                bitmasks[posting] |= 1 << rank
            for rank, posting in enumerate(postings):
                histogram = np.bincount(bitmasks[posting], weights[posting], len(bit_table))
                counts[index, rank] += histogram @ bit_table
            for posting in postings:
                bitmasks[posting] = 0
    return counts
