"""Finding the topics of one language: start from anchor words, then reassign, merge and split."""

import numpy as np
from scipy.sparse import csr_array, triu

from siyaq.clustering.features import LanguageFeatures
from siyaq.clustering.labels import build_membership, compact_labels, count_members, relabel
from siyaq.clustering.scoring import (
    WEIGHT_SCALE,
    compute_margins,
    estimate_weights,
    reassign_documents,
)
from siyaq.clustering.themes import group_into_themes
from siyaq.utils.ragged import expand_segment_ids

# Multiples of the square root of the document count:
ANCHOR_FACTOR, MIN_SIZE_FACTOR = 3.0, 0.15
MIN_SIZE = 8  # documents, unless the language has fewer than 128
MIN_ANCHOR_SIZE = 3
MAX_TOPICS = 200  # of a language, which bounds the width of every table of proportions
# Topics merge above either cosine. The words of a dominant subject have little lift, so only
# their rates show that its parts belong together.
MERGE_PROFILE_COSINE, MERGE_RATE_COSINE = 0.4, 0.65
# A word can split a topic if this fraction of the topic's documents have it.
MIN_SPLIT_RATE, MAX_SPLIT_RATE = 0.15, 0.7


ROUND_COUNT = 8
RESEED_ROUNDS = (1, 2, 4)
SPLIT_ROUND = 3  # later rounds also use the themes
STEPS_WITHOUT_THEMES, STEPS_WITH_THEMES = 2, 4


def find_topics(features: LanguageFeatures) -> tuple[np.ndarray, list[float]]:
    """Return each document's topic, and the mean score of a document after each round."""
    document_count = features.keywords.shape[0]
    min_initial_size = min(MIN_SIZE, max(document_count // 16, 2))
    min_size = max(min_initial_size, MIN_SIZE_FACTOR * np.sqrt(document_count))
    labels, mean_scores = _assign_to_anchors(features, np.full(document_count, -1)), []
    for round_index in range(ROUND_COUNT):
        if round_index in RESEED_ROUNDS:
            labels = _assign_to_anchors(features, labels)
        if round_index == SPLIT_ROUND:
            labels = compact_labels(_split_topics(features, labels), min_initial_size)
        themes = find_themes(features, labels) if round_index > SPLIT_ROUND else None
        for _ in range(STEPS_WITHOUT_THEMES if themes is None else STEPS_WITH_THEMES):
            weights = estimate_weights(features, labels, themes)
            labels, scores = reassign_documents(features.keywords, labels, weights)
            margins = compute_margins(scores, weights.priors[labels] / WEIGHT_SCALE)
            labels[margins < min(0, np.median(margins))] = -1
            if themes is not None:
                themes = compact_labels(themes[np.flatnonzero(count_members(labels))])
            labels = compact_labels(labels)
        mean_scores.append(float(scores.mean()))
        if round_index < ROUND_COUNT - 1:
            # Parts of one subject are small until they have been merged.
            is_fragmented = round_index in (0, SPLIT_ROUND)
            labels = compact_labels(labels, min_initial_size if is_fragmented else min_size)
            labels = _merge_similar_topics(features, labels)
            if round_index > max(RESEED_ROUNDS) and labels.max() >= MAX_TOPICS:
                labels = compact_labels(labels, np.sort(count_members(labels))[-MAX_TOPICS - 1] + 1)
    return compact_labels(labels, min_initial_size), mean_scores


def find_themes(features: LanguageFeatures, labels: np.ndarray) -> np.ndarray:
    """Return the theme of each topic in `labels`."""
    vector_sums = build_membership(labels) @ features.document_vectors
    return group_into_themes(vector_sums, count_members(labels))


def compute_profiles(features: LanguageFeatures, labels: np.ndarray) -> csr_array:
    """Return unit rows of shape (topics, words): rate × log lift × specificity."""
    profiles = _compute_keyword_rates(features, labels)
    rows, words = expand_segment_ids(profiles.indptr), profiles.indices
    is_repeated = profiles.data * count_members(labels)[rows] > 1.5
    lifts = profiles.data * labels.size / features.frequencies[words]
    profiles.data *= np.log(np.maximum(lifts, 1)) * features.specificity[words] * is_repeated
    return _normalize_sparse_rows(profiles)


def _normalize_sparse_rows(matrix: csr_array) -> csr_array:
    rows = expand_segment_ids(matrix.indptr)
    matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2) + 1e-12)[rows]
    matrix.data = matrix.data.round(6)  # removes the processor's influence on `log`
    matrix.eliminate_zeros()
    return matrix


def _compute_keyword_rates(features: LanguageFeatures, labels: np.ndarray) -> csr_array:
    rates = build_membership(labels) @ features.keywords
    rates.data /= count_members(labels)[expand_segment_ids(rates.indptr)]
    return rates


def _assign_to_anchors(features: LanguageFeatures, labels: np.ndarray) -> np.ndarray:
    """Give the documents without a topic new ones, by their most frequent and specific word."""
    unassigned = np.flatnonzero(labels < 0)
    keywords = features.keywords[unassigned]
    frequencies = np.bincount(keywords.indices, minlength=keywords.shape[1])
    strengths = features.specificity * frequencies / np.sqrt(features.frequencies)
    anchor_count = int(ANCHOR_FACTOR * np.sqrt(unassigned.size))
    strengths[np.argsort(-strengths, kind="stable")[anchor_count:]] = 0
    anchors = compact_labels(
        _find_best_words(keywords, strengths[keywords.indices]), MIN_ANCHOR_SIZE
    )
    new_labels = labels.copy()
    new_labels[unassigned] = np.where(anchors < 0, -1, anchors + labels.max() + 1)
    return new_labels


def _split_topics(features: LanguageFeatures, labels: np.ndarray) -> np.ndarray:
    """Divide each topic by its secondary words, such as Beckham and Cameron under David.

    Parts that differ in little else are merged again.
    """
    keywords, rates = features.keywords, _compute_keyword_rates(features, labels)
    rates.data = ((rates.data >= MIN_SPLIT_RATE) & (rates.data <= MAX_SPLIT_RATE)).astype(float)
    strengths = (compute_profiles(features, labels) * rates).toarray()
    token_labels = labels[expand_segment_ids(keywords.indptr)]
    words = _find_best_words(keywords, strengths[token_labels, keywords.indices])
    parts = np.unique(labels * (keywords.shape[1] + 1) + words + 1, return_inverse=True)[1]
    return np.where(labels >= 0, parts, -1)


def _find_best_words(keywords: csr_array, strengths: np.ndarray) -> np.ndarray:
    """Return each document's keyword of the highest positive strength, or -1."""
    rows = expand_segment_ids(keywords.indptr)
    order = np.lexsort((-strengths, rows))
    best = order[keywords.indptr[:-1][np.diff(keywords.indptr) > 0]]
    best = best[strengths[best] > 0]
    words = np.full(keywords.shape[0], -1)
    words[rows[best]] = keywords.indices[best]
    return words


def _merge_similar_topics(features: LanguageFeatures, labels: np.ndarray) -> np.ndarray:
    """Merge disjoint pairs, most similar first, and repeat, so that no chain of topics merges."""
    while True:
        profiles = compute_profiles(features, labels)
        rates = _compute_keyword_rates(features, labels)
        rates.data *= features.specificity[rates.indices]
        rates = _normalize_sparse_rows(rates)
        cosines = profiles @ profiles.T / MERGE_PROFILE_COSINE, rates @ rates.T / MERGE_RATE_COSINE
        similarities = triu(cosines[0].maximum(cosines[1]), 1, "coo")
        pairs = np.flatnonzero(similarities.data > 1)
        if not pairs.size:
            return labels
        targets, merged = np.arange(profiles.shape[0]), set[int]()
        for pair in pairs[np.argsort(-similarities.data[pairs], kind="stable")]:
            first, second = similarities.row[pair], similarities.col[pair]
            if merged.isdisjoint((first, second)):
                merged.update((first, second))
                targets[second] = first
        labels = compact_labels(relabel(labels, targets))
