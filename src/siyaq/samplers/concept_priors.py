"""The document prior of each language: the shared alphas, restricted to the topics that it has."""

import numpy as np

from siyaq.corpus import Corpus, Vocabulary
from siyaq.samplers import priors


def index_word_languages(vocabulary: Vocabulary) -> np.ndarray:
    """Return each word's language, as an index into the vocabulary's sorted language codes."""
    return np.unique(vocabulary.languages, return_inverse=True)[1]


def index_document_languages(corpus: Corpus, word_languages: np.ndarray) -> np.ndarray:
    """Return the language index of each document's words, or -1 for an empty document."""
    languages, has_words = np.full(len(corpus), -1), corpus.lengths > 0
    languages[has_words] = word_languages[corpus.words[corpus.starts[:-1][has_words]]]
    return languages


def compute_language_alphas(alphas: np.ndarray, presence: np.ndarray) -> np.ndarray:
    """Return priors of shape (languages, topics): 0 if absent, each summing like `alphas`."""
    masked = alphas * presence
    return masked * (alphas.sum() / masked.sum(axis=1, keepdims=True))


def estimate_shared_alphas(
    tail_counts: list[np.ndarray],
    lengths: list[np.ndarray],
    alphas: np.ndarray,
    presence: np.ndarray,
) -> np.ndarray:
    """Return each topic's alpha, from the documents of only those languages that have the topic.

    This is `priors.estimate_alphas`, with `tail_counts` and `lengths` for each language. Estimated
    from all documents, an exclusive topic's alpha would be too small to retain its documents.
    """
    length_tail_counts = list(map(priors.compute_length_tail_counts, lengths))
    for _ in range(priors.FIXED_POINT_STEPS):
        numerators, denominators = np.zeros((2, alphas.size))
        for language, prior in enumerate(compute_language_alphas(alphas, presence)):
            topics = presence[language]
            weights, tails = prior[topics], tail_counts[language][topics]
            numerators[topics] += weights * priors.sum_digamma_terms(tails, weights)
            length_term = priors.sum_digamma_terms(length_tail_counts[language], alphas.sum())
            denominators[topics] += weights * length_term
        ratios = numerators / np.where(denominators > 0, denominators, 1)
        alphas = np.clip(alphas * ratios, priors.MIN_PRIOR, priors.MAX_PRIOR)
    return alphas
