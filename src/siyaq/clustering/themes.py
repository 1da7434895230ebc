"""Grouping topics into broad themes by their embeddings."""

import numpy as np

from siyaq.clustering.labels import (
    build_membership,
    compact_labels,
    multiply_exactly,
    normalize_rows,
)

MAX_THEMES = 15
ENTROPY_PENALTY = 0.18  # per nat of the themes' size distribution
REFINEMENT_STEPS = 5


def group_into_themes(vector_sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return each topic's theme, numbered by decreasing size.

    Agglomerative spherical k-means: each step merges the 2 groups that lose the least cohesion,
    the summed length of the groups' vectors. The level that is returned maximises the retained
    fraction of cohesion, minus a penalty on the entropy of the themes.

    Args:
        vector_sums: The sum of each topic's centred document vectors, of shape (topics, dimension).
        sizes: Each topic's document count.
    """
    vectors = vector_sums * (1024 / max(sizes.sum(), 1))  # in the range of `multiply_exactly`
    products = multiply_exactly(vectors, vectors)
    fractions = sizes / max(sizes.sum(), 1)
    total_cohesion = max(np.sqrt(products.diagonal()).sum(), 1e-9)
    groups, active = np.arange(len(sizes)), np.arange(len(sizes))
    best_objective, themes = -np.inf, groups.copy()
    while active.size >= 2:
        squares = products.diagonal()[active]
        lengths, shares = np.sqrt(squares), np.maximum(fractions[active], 1e-12)
        objective = (
            lengths.sum() / total_cohesion + ENTROPY_PENALTY * (shares * np.log(shares)).sum()
        )
        if active.size <= MAX_THEMES and objective > best_objective:
            best_objective, themes = objective, groups.copy()
        merged_lengths = np.sqrt(squares[:, None] + squares + 2 * products[np.ix_(active, active)])
        losses = lengths[:, None] + lengths - merged_lengths
        np.fill_diagonal(losses, np.inf)
        first, second = active[list(np.unravel_index(losses.argmin(), losses.shape))]
        products[first] += products[second]
        products[:, first] += products[:, second]
        fractions[first] += fractions[second]
        groups[groups == second] = first
        active = active[active != second]
    for _ in range(REFINEMENT_STEPS):
        centroids = normalize_rows(build_membership(compact_labels(themes)) @ vectors)
        themes = multiply_exactly(vectors, centroids).argmax(axis=1)
    themes = compact_labels(themes)
    return np.argsort(np.argsort(-np.bincount(themes, sizes), kind="stable"))[themes]
