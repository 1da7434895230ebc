"""The Dirichlet tree as arrays, and the counts on its nodes.

`counts[j, k]` is the number of tokens in topic k whose path passes node j. The last row, the
root's, therefore holds the topic totals.
"""

from math import lgamma
from typing import NamedTuple

import numpy as np

from siyaq.kernels.compilation import inlined, kernel


class TreePrior(NamedTuple):
    """A Dirichlet tree. A node's index also identifies the edge into it.

    The leaves come first, sorted by word, so a leaf identifies a path. A parent comes after its
    children, and the root comes last.
    """

    path_offsets: np.ndarray  # uint32 (words + 1,): the range of each word's paths
    parents: np.ndarray  # uint32 (nodes,); the root is its own parent
    priors: np.ndarray  # float64 (nodes,): of the edge into each node
    prior_totals: np.ndarray  # float64 (nodes,): the sum over the edges out of each node


@inlined
def update_counts_below_root(
    parents: np.ndarray, counts: np.ndarray, node: int, topic: int, delta: int
) -> None:
    """Add `delta` to the counts of `node` and of its ancestors other than the root."""
    while node != len(parents) - 1:
        counts[node, topic] += delta
        node = parents[node]


@kernel
def update_path_counts(
    paths: np.ndarray, topics: np.ndarray, parents: np.ndarray, counts: np.ndarray, delta: int
) -> None:
    for i in range(paths.size):
        counts[-1, topics[i]] += delta
        update_counts_below_root(parents, counts, paths[i], topics[i], delta)


@kernel
def compute_path_log_likelihood(tree: TreePrior, counts: np.ndarray) -> float:
    """Return log p(words, paths | topics), with every node's distribution integrated out."""
    result, root = 0.0, len(counts) - 1
    for node in range(len(counts)):
        prior, total = tree.priors[node], tree.prior_totals[node]
        log_gamma_prior, log_gamma_total = lgamma(prior), lgamma(total)
        for count in counts[node]:
            if count and node != root:
                result += lgamma(prior + count) - log_gamma_prior
            if count and total:
                result -= lgamma(total + count) - log_gamma_total
    return result
