"""Held-out likelihood by document completion (Wallach et al., 2009)."""

from dataclasses import replace

import numpy as np

from siyaq.corpus import Corpus
from siyaq.errors import SiyaqError
from siyaq.models.base import BaseTopicModel
from siyaq.utils.ragged import compute_offsets, expand_segment_ids


def split_train_test(corpus: Corpus, test_fraction: float) -> tuple[Corpus, Corpus]:
    """Return the training and the held-out documents, chosen by their content alone."""
    test_count = round(test_fraction * len(corpus))
    if not 0 < test_count < len(corpus):
        raise SiyaqError(
            f"`held_out: {test_fraction}` of {len(corpus)} documents leaves the training set or "
            "the held-out set empty"
        )
    order = corpus.get_content_order()
    return corpus.take(order[test_count:]), corpus.take(order[:test_count])


def split_document_halves(corpus: Corpus, word_mask: np.ndarray) -> tuple[Corpus, Corpus]:
    """Return the first and the second half of each document, with only the masked words."""
    documents = expand_segment_ids(corpus.starts)
    midpoints = corpus.starts[:-1] + (corpus.lengths + 1) // 2
    in_first_half = np.arange(documents.size) < midpoints[documents]

    def select_tokens(token_mask: np.ndarray) -> Corpus:
        opens_sentence = corpus.opens_sentence
        return replace(
            corpus,
            words=corpus.words[token_mask],
            starts=compute_offsets(np.bincount(documents[token_mask], minlength=len(corpus))),
            opens_sentence=None if opens_sentence is None else opens_sentence[token_mask],
            neighbours=None,  # they would reveal tokens of the other half
        )

    is_selected = word_mask[corpus.words]
    return select_tokens(is_selected & in_first_half), select_tokens(is_selected & ~in_first_half)


def compute_log_likelihood(corpus: Corpus, proportions: np.ndarray, emissions: np.ndarray) -> float:
    """Return the mean log probability per token, given the documents' topic `proportions`."""
    if not corpus.words.size:
        raise SiyaqError("The held-out documents have no word left to score: raise `held_out`")
    documents = corpus.split_by_document(corpus.words)
    total = sum(
        np.log((emissions[words] * theta).sum(axis=1)).sum()
        for words, theta in zip(documents, proportions.astype(np.float64), strict=True)
    )
    return float(total / corpus.words.size)


def score_document_completion(model: BaseTopicModel, held_out: Corpus) -> float:
    """Return the log likelihood per token of the second halves. Unseen words are ignored."""
    observed, scored = split_document_halves(held_out, model.word_topic.sum(axis=1) > 0)
    return compute_log_likelihood(scored, model.transform(observed), model.emissions)
