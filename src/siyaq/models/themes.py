"""Themes from a model's word counts, for topics that have no document embeddings."""

import numpy as np

from siyaq.clustering.features import look_up_vectors
from siyaq.clustering.labels import build_membership, multiply_exactly, normalize_rows
from siyaq.clustering.themes import group_into_themes
from siyaq.corpus import Vocabulary

MAX_GROUPED_TOPICS = 1000  # the grouping takes cubic time; above this, all share one theme
MIN_THEME_COSINE = 0.2  # of a new topic and the theme that it joins


def group_topics(vocabulary: Vocabulary, word_topic: np.ndarray) -> np.ndarray:
    """Return each topic's theme, by the embeddings of its words."""
    if word_topic.shape[1] > MAX_GROUPED_TOPICS:
        return np.zeros(word_topic.shape[1], np.int32)
    sizes = word_topic.sum(axis=0, dtype=float)
    return group_into_themes(_embed_topics(vocabulary, word_topic) * sizes[:, None], sizes)


def extend_themes(vocabulary: Vocabulary, word_topic: np.ndarray, themes: np.ndarray) -> np.ndarray:
    """Return the first topics' `themes`, and for each further topic the nearest or a new one."""
    vectors = _embed_topics(vocabulary, word_topic)
    for vector in vectors[themes.size :]:
        centroids = normalize_rows(build_membership(themes) @ vectors[: themes.size])
        cosines = multiply_exactly(centroids, vector[None])[:, 0]
        themes = np.append(themes, np.append(cosines, MIN_THEME_COSINE).argmax())
    return themes.astype(np.int32)


def _embed_topics(vocabulary: Vocabulary, word_topic: np.ndarray) -> np.ndarray:
    """Return the unit vector of each topic's centred word vectors."""
    sums, languages = [], np.array(vocabulary.languages)
    for language in np.unique(languages):
        word_ids = np.flatnonzero(languages == language)
        counts = word_topic[word_ids].astype(float)
        vectors = look_up_vectors(vocabulary, word_ids)
        vectors -= np.average(vectors, axis=0, weights=counts.sum(axis=1) + 1e-9)
        sums.append(counts.T @ np.rint(vectors * 1024))  # integers, which BLAS sums exactly
    return normalize_rows(np.sum(sums, axis=0))
