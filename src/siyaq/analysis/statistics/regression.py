"""Least squares for all topics from one factorisation, with clustered standard errors."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr, stdtrit

from siyaq.analysis.statistics import inference
from siyaq.analysis.statistics.clusters import (
    Clustering,
    build_clusterings,
    has_few_authors,
    varies_between_authors,
)
from siyaq.analysis.statistics.prevalence import Prevalence, build_indicator

RANK_TOLERANCE = 1e-7
MIN_DEGREES_OF_FREEDOM = 0.75  # 2 clusters of similar size have just under 1


class Estimates(NamedTuple):
    """Arrays of shape (contrasts, topics)."""

    estimate: np.ndarray
    std_error: np.ndarray
    ci_low: np.ndarray
    ci_high: np.ndarray
    p_value: np.ndarray
    is_testable: np.ndarray


class Factorization:
    """An orthonormal basis for the columns of `matrix`, whose row i stands for `counts[i]` posts.

    Attributes:
        is_independent: Whether each column is independent of those before it.
        basis: Of shape (rows, rank).
    """

    def __init__(self, matrix: np.ndarray, counts: np.ndarray) -> None:
        triangle = np.linalg.qr(matrix * np.sqrt(counts)[:, None], mode="r")
        self._norms = np.linalg.norm(triangle, axis=0)
        self.is_independent = np.zeros(matrix.shape[1], bool)
        directions = np.zeros((len(triangle), 0))
        for index, column in enumerate(triangle.T):
            for _ in range(2):  # the second pass removes the rounding error of the first
                column = column - directions @ (directions.T @ column)
            if (norm := np.linalg.norm(column)) > RANK_TOLERANCE * self._norms[index]:
                self.is_independent[index] = True
                directions = np.column_stack([directions, column / norm])
        self._coordinates = directions.T @ triangle
        self._inverse = np.linalg.inv(self._coordinates[:, self.is_independent])
        self.basis = self.transform_rows(matrix)

    def transform_rows(self, rows: np.ndarray) -> np.ndarray:
        """Express design rows in the basis. The coefficient of a dependent column is 0."""
        return rows[:, self.is_independent] @ self._inverse

    def find_estimable(self, rows: np.ndarray) -> np.ndarray:
        """Return whether each row's value is the same whichever dependent columns are dropped."""
        transformed = self.transform_rows(rows)
        scales = np.outer(np.linalg.norm(transformed, axis=1), self._norms)
        errors = np.abs(transformed @ self._coordinates - rows)
        return (errors <= 10 * RANK_TOLERANCE * scales).all(axis=1)


def estimate_contrasts(
    sample: Prevalence,
    patterns: np.ndarray,
    factorization: Factorization,
    contrasts: np.ndarray,
    always_cluster: bool,
) -> Estimates:
    """Regress each topic on a design, and estimate linear combinations of the coefficients.

    The variance is the larger of the cluster-robust one and that of a model with equal variances
    and correlations. The first alone is near 0 for a level that has no post on a rare topic.

    Args:
        sample: The posts, which all have a topic.
        patterns: Each post's row of the design.
        factorization: That of the design.
        contrasts: The combinations, of shape (contrasts, coefficients).
        always_cluster: Whether to cluster by `sample.authors` however few they are.
    """
    basis, weights = factorization.basis, factorization.transform_rows(contrasts)
    indicator = build_indicator(patterns, len(basis))
    seeds = sample.values, *sample.replicates
    coefficients = np.array([((indicator @ values).T @ basis).T for values in seeds])
    posts = _PatternSums(sample.values, patterns, basis)
    clusterings = build_clusterings(sample.documents, sample.authors)
    clusters = [_ClusterSums(sample.values, patterns, basis, c) for c in clusterings]
    uses_authors = np.ones(len(weights), bool)
    if sample.authors is not None and not always_cluster and has_few_authors(sample.authors):
        uses_authors = _find_between_author_contrasts(sample.authors, patterns, basis, weights)
    masks = [uses_authors | (not clustering.is_by_author) for clustering in clusterings]

    post_count, residual_count = len(patterns), len(patterns) - basis.shape[1]
    squared_weights = (weights**2).sum(axis=1)
    robust, modelled = np.zeros((2, len(weights), sample.values.shape[1]))
    for topic, topic_coefficients in enumerate(coefficients[0].T):
        fitted = basis @ topic_coefficients
        products, total = posts.sum_squared_scores(topic, fitted)
        robust[:, topic] = _apply_weights(weights, products)
        modelled[:, topic] = squared_weights * total / max(residual_count, 1)
        for cluster_sums, mask in zip(clusters, masks, strict=True):
            products, covariance = cluster_sums.sum_pair_scores(topic, fitted)
            sign = cluster_sums.clustering.sign
            robust[:, topic] += sign * mask * _apply_weights(weights, products)
            if sign > 0:
                design_products = _apply_weights(weights, cluster_sums.design_products)
                modelled[:, topic] += mask * max(covariance, 0) * design_products

    degrees = np.zeros(len(weights))
    for index, row in enumerate(weights):
        used = [sums for sums, mask in zip(clusters, masks, strict=True) if mask[index]]
        degrees[index] = min(_count_degrees_of_freedom(posts, used, basis @ row), residual_count)
    is_testable = degrees >= MIN_DEGREES_OF_FREEDOM
    degrees = np.maximum(degrees, MIN_DEGREES_OF_FREEDOM)[:, None]
    robust *= (1 + 1 / degrees) * post_count / max(residual_count, 1)

    # Below this, an estimate or its error is rounding error, which depends on the processor.
    resolutions = RANK_TOLERANCE * np.sqrt(squared_weights)[:, None]
    estimates = weights @ coefficients
    estimates[np.abs(estimates) < resolutions] = 0
    seed_variances = inference.estimate_seed_variances(sample, estimates, squared_weights[:, None])
    errors = np.sqrt(np.maximum(np.maximum(robust, modelled), 0) + seed_variances)
    margins = errors * stdtrit(degrees, 1 - inference.SIGNIFICANCE_LEVEL / 2)
    p_values = 2 * stdtr(degrees, -np.abs(estimates[0]) / np.maximum(errors, resolutions + 1e-300))
    return Estimates(
        estimate=estimates[0],
        std_error=errors,
        ci_low=estimates[0] - margins,
        ci_high=estimates[0] + margins,
        p_value=np.where(inference.find_sign_changes(estimates), 1, p_values),
        is_testable=is_testable[:, None] & (sample.values.sum(axis=0) > 0),
    )


class _PatternSums:
    """The posts' values summed by pattern, so that a topic costs no pass over the posts."""

    def __init__(self, values: csr_array, patterns: np.ndarray, basis: np.ndarray) -> None:
        indicator = build_indicator(patterns, len(basis))
        self.counts, self._basis = indicator.sum(axis=1), basis
        self._sums = (indicator @ values).T.tocsr()
        self._squares = (indicator @ values.power(2)).T.tocsr()

    def sum_squared_scores(self, topic: int, fitted: np.ndarray) -> tuple[np.ndarray, float]:
        """Return the sums of r² x xᵀ and of r², for each post's residual r and basis row x."""
        sums, squares = _get_row(self._sums, topic), _get_row(self._squares, topic)
        residuals = np.maximum(squares - 2 * fitted * sums + self.counts * fitted**2, 0)
        return (self._basis.T * residuals) @ self._basis, residuals.sum()


class _ClusterSums:
    """The posts that share a cluster, summed by cluster and pattern."""

    def __init__(
        self, values: csr_array, patterns: np.ndarray, basis: np.ndarray, clustering: Clustering
    ) -> None:
        rows = np.flatnonzero(clustering.codes >= 0)
        values, patterns, codes = values[rows], patterns[rows], clustering.codes[rows]
        self.clustering, self.post_count, self._basis = clustering, len(rows), basis
        self._posts = _PatternSums(values, patterns, basis)
        cells, post_cells, sizes = np.unique(
            codes * len(basis) + patterns, return_inverse=True, return_counts=True
        )
        shape = clustering.cluster_count, len(basis)
        self._sizes = csr_array((sizes.astype(float), np.divmod(cells, len(basis))), shape)
        self._cell_sums = (build_indicator(post_cells, len(cells)) @ values).T.tocsr()
        totals = self._sizes @ basis
        self.design_products = totals.T @ totals - (basis.T * self._posts.counts) @ basis

    def sum_pair_scores(self, topic: int, fitted: np.ndarray) -> tuple[np.ndarray, float]:
        """Return the sum of r r' x x'ᵀ, and the mean of r r', over a cluster's pairs of posts."""
        sizes = self._sizes
        cells = _get_row(self._cell_sums, topic) - sizes.data * fitted[sizes.indices]
        residuals = csr_array((cells, sizes.indices, sizes.indptr), sizes.shape)
        scores = residuals @ self._basis
        products = scores.T @ scores - self._posts.sum_squared_scores(topic, fitted)[0]
        return products, products[0, 0] / self.design_products[0, 0]  # column 0 is the intercept

    def sum_pair_weights(self, weights: np.ndarray) -> float:
        """Return the sum of w w' over a cluster's pairs of posts, given each pattern's w."""
        totals = self._sizes @ weights
        return totals @ totals - self._posts.counts @ weights**2


def _count_degrees_of_freedom(
    posts: _PatternSums, clusters: list[_ClusterSums], post_weights: np.ndarray
) -> float:
    """Return those of a contrast that gives each pattern's posts the weight in `post_weights`.

    It rests on the clusters that carry its weight (Carter, Schnepel and Steigerwald, 2017), which
    for a small level are far fewer than all.
    """
    squares, post_count = post_weights**2, posts.counts.sum()
    pair_sum = max((sums.sum_pair_weights(squares) for sums in clusters), default=0)
    effective_count = (posts.counts @ squares) ** 2 / max(
        posts.counts @ squares**2 + pair_sum, 1e-300
    )
    merged_count = max((s.post_count - s.clustering.cluster_count for s in clusters), default=0)
    return min(effective_count - 1, post_count - merged_count - 2)


def _find_between_author_contrasts(
    authors: np.ndarray, patterns: np.ndarray, basis: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    basis, weights = basis[:, 1:], weights[:, 1:]  # the overall mean compares no authors
    sizes = build_indicator(authors, authors.max() + 1) @ build_indicator(patterns, len(basis)).T
    author_sums, author_sizes = sizes @ basis @ weights.T, sizes.sum(axis=1)
    pairs = zip(author_sums.T, weights, strict=True)
    return np.array([varies_between_authors(sums, author_sizes, row @ row) for sums, row in pairs])


def _apply_weights(weights: np.ndarray, products: np.ndarray) -> np.ndarray:
    return ((weights @ products) * weights).sum(axis=1)


def _get_row(matrix: csr_array, index: int) -> np.ndarray:
    return matrix[index : index + 1].toarray()[0]
