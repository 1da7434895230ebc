"""The evidence that each word gives for each topic, as a log likelihood ratio to the background."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array

from siyaq.clustering.features import LanguageFeatures
from siyaq.clustering.labels import (
    build_membership,
    count_members,
    multiply_exactly,
    normalize_rows,
    relabel,
)
from siyaq.utils.ragged import expand_segment_ids

WEIGHT_SCALE = 256  # weights are integers in units of 1/256 nat, so that their sums are exact
TOPICAL_RATE = 0.3  # the prior probability that a word of specificity 1 is drawn from the topic
TOPIC_PRIOR_MASS = 10.0  # pseudo-counts of a topic, distributed as the background is
THEME_PRIOR_PER_WORD = 0.1
EMBEDDING_WEIGHT, THEME_WEIGHT = 2.0, 0.3
RESPONSIBILITY_ITERATIONS = 4
DOCUMENTS_PER_BATCH = 8192
# A document with less evidence, in nats, joins no topic. Otherwise the documents of a small
# subject would enter an unrelated topic together, and then be evidence for each other.
MIN_EVIDENCE = 2.5
PRIOR_FRACTION = 0.7


class TopicWeights(NamedTuple):
    """Integers in float32 arrays. A document's score is the prior plus its keywords' weights.

    Attributes:
        priors: Of shape (topics,).
        words: Of shape (words, topics).
        corrections: Added to `words` for a document that is itself counted in the topic, so that
            its own words are no evidence for it. Sparse, of shape (words, topics).
    """

    priors: np.ndarray
    words: np.ndarray
    corrections: coo_array


def estimate_weights(
    features: LanguageFeatures, labels: np.ndarray, themes: np.ndarray | None = None
) -> TopicWeights:
    """Estimate the topics of `labels`. `themes`, one for each topic, add their own evidence."""
    membership = build_membership(labels)
    counts = (membership @ features.keywords).tocoo()
    topics, words = counts.coords
    background = features.frequencies / features.frequencies.sum()
    weights, corrections = _estimate_lexical_weights(counts, features.specificity, background)

    centroids = normalize_rows(membership @ features.document_vectors)
    weights += EMBEDDING_WEIGHT * multiply_exactly(features.word_vectors, centroids)

    if themes is not None:
        theme_counts = (build_membership(relabel(labels, themes)) @ features.keywords).toarray().T
        prior_mass = THEME_PRIOR_PER_WORD * background.size
        smoothed = theme_counts + prior_mass * background[:, None]
        lifts = smoothed / (theme_counts.sum(axis=0) + prior_mass) / background[:, None]
        weights += (THEME_WEIGHT * np.log(lifts))[:, themes]
        corrections += THEME_WEIGHT * np.log1p(-1 / smoothed[words, themes[topics]])

    sizes = count_members(labels)
    return TopicWeights(
        priors=_quantize(np.log(sizes / sizes.sum())),
        words=_quantize(weights),
        corrections=coo_array((_quantize(corrections), (words, topics)), weights.shape),
    )


def reassign_documents(
    keywords: csr_array, labels: np.ndarray, weights: TopicWeights
) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's best topic and its score in nats, leaving the document itself out."""
    rows = expand_segment_ids(keywords.indptr)
    own_corrections = weights.corrections.toarray()[keywords.indices, labels[rows]]
    corrections = np.bincount(rows, own_corrections, labels.size) * (labels >= 0)
    new_labels, best_scores = np.empty_like(labels), np.empty(labels.size)
    for start in range(0, labels.size, DOCUMENTS_PER_BATCH):
        batch = slice(start, start + DOCUMENTS_PER_BATCH)
        scores = keywords[batch] @ weights.words
        scores += weights.priors
        indices = np.arange(len(scores))
        scores[indices, labels[batch]] += corrections[batch]
        new_labels[batch] = scores.argmax(axis=1)
        best_scores[batch] = scores[indices, new_labels[batch]]
    return new_labels, best_scores / WEIGHT_SCALE


def compute_margins(scores: np.ndarray, log_priors: np.ndarray) -> np.ndarray:
    """Return by how many nats each document's evidence exceeds what its topic requires.

    A large topic makes up much of the background, so no word can be strong evidence for it, and it
    requires less. A language's only topic requires none.
    """
    required = np.minimum(MIN_EVIDENCE, -PRIOR_FRACTION * log_priors)
    return np.where(log_priors < 0, scores - log_priors - required, 0)


def _estimate_lexical_weights(
    counts: coo_array, specificity: np.ndarray, background: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return log((1 - rate) + rate × p(word | topic) / p(word)), and its leave-one-out change.

    A word's responsibility is the posterior probability that the topic, and not the background,
    drew it. Weighting the counts by it keeps frequent background words out of the topics.
    """
    topics, words = counts.coords
    rates = TOPICAL_RATE * specificity[words]
    responsibilities = specificity[words] / 2
    for _ in range(RESPONSIBILITY_ITERATIONS):
        totals = np.bincount(topics, counts.data * responsibilities, counts.shape[0])
        totals += TOPIC_PRIOR_MASS
        others = (counts.data - 1) * responsibilities / background[words]
        left_out = rates * (others + TOPIC_PRIOR_MASS) / totals[topics]
        responsibilities = left_out / (left_out + 1 - rates)
    lifts = (counts.data * responsibilities / background[words] + TOPIC_PRIOR_MASS) / totals[topics]
    observed = np.log1p(rates * (lifts - 1))
    # The weight of a word that a topic lacks depends only on its specificity, which has few values.
    levels, level_indices = np.unique(specificity, return_inverse=True)
    weights = np.log1p(TOPICAL_RATE * np.outer(levels, TOPIC_PRIOR_MASS / totals - 1))[
        level_indices
    ]
    weights[words, topics] = observed
    return weights, np.log1p(left_out - rates) - observed


def _quantize(nats: np.ndarray) -> np.ndarray:
    return np.rint(nats * WEIGHT_SCALE).astype(np.float32)
