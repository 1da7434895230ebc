"""The state that the sequential tree samplers share, and the draw of `naive`."""

from typing import NamedTuple

import numpy as np

from siyaq.kernels.arrays import to_index
from siyaq.kernels.compilation import inlined
from siyaq.kernels.tree.counts import TreePrior, update_counts_below_root
from siyaq.kernels.vectors import (
    LANES,
    count_lanes_below,
    load_vector,
    prefetch,
    splat,
    store_vector,
)

PREFETCH_DISTANCE = 2  # tokens


class TreeTokens(NamedTuple):
    starts: np.ndarray  # int64 (documents + 1,)
    words: np.ndarray  # uint32 (tokens,)
    topics: np.ndarray  # uint16 (tokens,)
    paths: np.ndarray  # uint32 (tokens,)


class DocumentScratch(NamedTuple):
    """The working memory for the current document."""

    document_terms: np.ndarray  # float64 (topics,): alpha_k + n_dk
    factors: np.ndarray  # (width,): `document_terms` over the root's normaliser, zero-padded
    sums: np.ndarray  # float32: cumulative weights of a word's paths × topics, plus 1 vector
    candidates: np.ndarray  # int64: the path and topic of each sum, in the sparse samplers
    weights: np.ndarray  # float64 (topics,): of one path


@inlined
def _set_document_term(
    tree: TreePrior, counts: np.ndarray, scratch: DocumentScratch, k: int, value: float
) -> float:
    """Set the document term of topic `k`, and return the change in its factor."""
    root, previous = to_index(len(counts) - 1), scratch.factors[k]
    scratch.document_terms[k] = value
    scratch.factors[k] = value / (tree.prior_totals[root] + counts[root, k])
    return np.float64(scratch.factors[k]) - previous


@inlined
def load_document(
    topics: np.ndarray, tree: TreePrior, counts: np.ndarray, scratch: DocumentScratch
) -> float:
    """Add a document's `topics` to `scratch`, and return the change in the sum of the factors."""
    change = 0.0
    for k in topics:
        change += _set_document_term(tree, counts, scratch, k, scratch.document_terms[k] + 1)
    return change


@inlined
def unload_document(
    topics: np.ndarray,
    tree: TreePrior,
    counts: np.ndarray,
    scratch: DocumentScratch,
    alphas: np.ndarray,
) -> float:
    """Reset `scratch` to the prior, and return the change in the sum of the factors."""
    change = 0.0
    for k in topics:
        change += _set_document_term(tree, counts, scratch, k, alphas[k])
    return change


@inlined
def update_token_counts(
    tree: TreePrior, counts: np.ndarray, scratch: DocumentScratch, path: int, k: int, delta: int
) -> float:
    """Add `delta`, 1 or -1, to a token's counts, and return the change in its topic's factor."""
    counts[to_index(len(counts) - 1), k] += delta
    # The factor comes first, because the next draw depends on it.
    change = _set_document_term(tree, counts, scratch, k, scratch.document_terms[k] + delta)
    update_counts_below_root(tree.parents, counts, path, k, delta)
    return change


@inlined
def prefetch_path_counts(tokens: TreeTokens, tree: TreePrior, counts: np.ndarray, i: int) -> None:
    """Prefetch every topic's counts on the path of the token `PREFETCH_DISTANCE` after `i`."""
    upcoming = min(i + to_index(PREFETCH_DISTANCE), to_index(tokens.words.size - 1))
    path, width = tokens.paths[upcoming], counts.shape[1]
    for k in range(0, width, LANES):
        prefetch(counts, path * width + k)
        prefetch(counts, tree.parents[path] * width + k)


@inlined
def search_sums(sums: np.ndarray, size: int, target: float) -> int:
    """Return where cumulative `sums` reach `target`. Counting beats bisection, which branches."""
    store_vector(sums, size, splat(np.inf))
    position = 0
    for j in range(0, size, LANES):
        position += count_lanes_below(load_vector(sums, j), splat(target))
    return min(position, size - 1)


@inlined
def append_sums(weights: np.ndarray, sums: np.ndarray, size: int, cumulative: float) -> float:
    """Write the cumulative sums of `weights` to `sums[size:]`, and return the last."""
    for k in range(weights.size):
        cumulative += weights[k]
        sums[to_index(size + k)] = cumulative
    return cumulative


@inlined
def draw_from_all_pairs(
    tree: TreePrior, counts: np.ndarray, scratch: DocumentScratch, word: int, quantile: np.float32
) -> tuple[int, int]:
    """Return a path and a topic, drawn by weighting every pair of them."""
    path_offsets, parents, priors, totals = tree
    _, factors, sums, _, weights = scratch
    root, topic_count, size, mass = len(counts) - 1, weights.size, 0, 0.0
    for path in range(path_offsets[word], path_offsets[word + 1]):
        node, prior = np.uint32(path), priors[path]
        for k in range(topic_count):
            weights[k] = factors[k] * (prior + counts[node, k])
        while parents[node] != root:
            node = parents[node]
            prior, total = priors[node], totals[node]
            for k in range(topic_count):
                weights[k] *= (prior + counts[node, k]) / (total + counts[node, k])
        mass = append_sums(weights, sums, size, mass)
        size += topic_count
    position = search_sums(sums, size, quantile * mass)
    return path_offsets[word] + position // topic_count, position % topic_count
