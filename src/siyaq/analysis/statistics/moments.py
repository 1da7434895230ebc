"""The sums by group from which shares, their variances and their design effects follow."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from siyaq.analysis.statistics.clusters import Clustering
from siyaq.analysis.statistics.prevalence import build_indicator

# A group's dispersion is shrunk to that of all posts, which has the weight of this many posts on
# the topic. That of all posts is shrunk to 1, the maximum, with the second weight.
GROUP_PRIOR_WEIGHT = 10.0
POOLED_PRIOR_WEIGHT = 0.25


class Side(NamedTuple):
    """The groups, or their complements. `counts` has shape (groups, 1), the others (groups, K)."""

    counts: np.ndarray
    sums: np.ndarray
    squares: np.ndarray

    @property
    def means(self) -> np.ndarray:
        return np.clip(self.sums / np.maximum(self.counts, 1), 0, 1)

    def sum_squared_deviations(self, centres: np.ndarray) -> np.ndarray:
        return np.maximum(self.squares - 2 * centres * self.sums + self.counts * centres**2, 0)

    def estimate_dispersion(self, prior: np.ndarray | float, weight: float) -> np.ndarray:
        """Return the variance as a fraction of mean * (1 - mean), which is 1 for binary values."""
        means = self.means
        binary_deviations = self.counts * means * (1 - means)
        return (self.sum_squared_deviations(means) + weight * prior) / (binary_deviations + weight)


class PairSums(NamedTuple):
    """Sums over the ordered pairs of different posts (i, j) that share a cluster."""

    products: np.ndarray  # of y_i * y_j
    firsts: np.ndarray  # of y_i
    seconds: np.ndarray  # of y_j
    counts: np.ndarray

    def add(self, other: Self, sign: int) -> PairSums:
        return PairSums(*(a + sign * b for a, b in zip(self, other, strict=True)))

    def swap(self) -> PairSums:
        return PairSums(self.products, self.seconds, self.firsts, self.counts)

    def sum_residual_products(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the sum of (y_i - first) * (y_j - second)."""
        crossed = second * self.firsts + first * self.seconds
        return self.products - crossed + first * second * self.counts


class GroupMoments:
    """The moments of `values`, of shape (posts, K), in each group of `codes` and outside it."""

    def __init__(
        self, values: csr_array, codes: np.ndarray, group_count: int, clusterings: list[Clustering]
    ) -> None:
        self.inside = _sum_by_group(values, codes, group_count)
        self.pooled = Side(*(array.sum(axis=0, keepdims=True) for array in self.inside))
        self.outside = Side(*(a - b for a, b in zip(self.pooled, self.inside, strict=True)))
        self.pooled_cubes = values.power(3).sum(axis=0)
        self.is_clustered = bool(clusterings)

        within = to_all = PairSums(*np.zeros((4, 1, 1)))
        for clustering in clusterings:
            pairs = _sum_pairs(values, codes, group_count, clustering)
            within = within.add(pairs[0], clustering.sign)
            to_all = to_all.add(pairs[1], clustering.sign)
        all_pairs = PairSums(*(array.sum(axis=0) for array in to_all))
        self._within, self._across = within, to_all.add(within, -1)
        self._without = all_pairs.add(to_all, -1).add(self._across.swap(), -1)

    def compute_effective_counts(self, side: Side) -> np.ndarray:
        """Return the number of binary observations whose mean would vary as that of `side`."""
        pooled = self.pooled.estimate_dispersion(1.0, POOLED_PRIOR_WEIGHT)
        return np.maximum(side.counts, 1) / side.estimate_dispersion(pooled, GROUP_PRIOR_WEIGHT)

    def compute_design_effects(
        self, means: np.ndarray, other_means: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the clustered variance over the unclustered one, at least 1.

        It is that of each group's mean, or with `other_means` of its difference from the others.
        Residuals are taken from the hypothesised means, as in a score test: those from the
        observed mean sum to 0, and would give a group of one cluster no variance.
        """
        weight = 1 / np.maximum(self.inside.counts, 1)
        variances = weight**2 * self.inside.sum_squared_deviations(means)
        covariances = weight**2 * self._within.sum_residual_products(means, means)
        if other_means is not None:
            other_weight = 1 / np.maximum(self.outside.counts, 1)
            variances += other_weight**2 * self.outside.sum_squared_deviations(other_means)
            without = self._without.sum_residual_products(other_means, other_means)
            across = self._across.sum_residual_products(means, other_means)
            covariances += other_weight**2 * without - 2 * weight * other_weight * across
        return 1 + np.maximum(covariances, 0) / np.maximum(variances, 1e-18)


def _sum_by_group(values: csr_array, codes: np.ndarray, group_count: int) -> Side:
    indicator = build_indicator(codes, group_count)
    sums, squares = (indicator @ values).toarray(), (indicator @ values.power(2)).toarray()
    return Side(indicator.sum(axis=1)[:, None], sums, squares)


def _sum_pairs(
    values: csr_array, codes: np.ndarray, group_count: int, clustering: Clustering
) -> tuple[PairSums, PairSums]:
    """Return, by the group of post i, the sums with j in the same group, and with j in any."""
    rows = np.flatnonzero(clustering.codes >= 0)
    values, codes, clusters = values[rows], codes[rows], clustering.codes[rows]
    # A cell is the posts of one cluster in one group.
    cells, post_cells, sizes = np.unique(
        clusters * group_count + codes, return_inverse=True, return_counts=True
    )
    cell_clusters, cell_groups = np.divmod(cells, group_count)
    cell_sums = build_indicator(post_cells, len(cells)) @ values
    cluster_sums = build_indicator(cell_clusters, clustering.cluster_count) @ cell_sums
    cluster_sums.sort_indices()
    cluster_sizes = np.bincount(clusters)[cell_clusters]
    by_group = build_indicator(cell_groups, group_count)

    firsts = (by_group.multiply(sizes) @ cell_sums).toarray()
    products = (by_group @ cell_sums.power(2)).toarray()
    within = PairSums(products, firsts, firsts, (by_group @ sizes**2)[:, None])

    entries = cell_sums.tocoo()  # `cluster_sums[cell_clusters]` could be far larger than `values`
    if entries.nnz:  # SciPy returns a sparse array for empty indices
        entries.data = entries.data * cluster_sums[cell_clusters[entries.row], entries.col]
    shape = group_count, clustering.cluster_count
    to_all = PairSums(
        (by_group @ entries).toarray(),
        (by_group.multiply(cluster_sizes) @ cell_sums).toarray(),
        (csr_array((sizes, (cell_groups, cell_clusters)), shape) @ cluster_sums).toarray(),
        (by_group @ (sizes * cluster_sizes))[:, None],
    )
    counts, sums, squares = _sum_by_group(values, codes, group_count)
    identical = PairSums(squares, sums, sums, counts)
    return within.add(identical, -1), to_all.add(identical, -1)
