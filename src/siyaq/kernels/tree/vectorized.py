"""The sweeps of the `vector` sampler. A token's row is its path, and `row_topic` counts nodes."""

from typing import NamedTuple

import numpy as np

from siyaq.kernels.arrays import to_index
from siyaq.kernels.categorical import (
    BatchScratch,
    draw_batch,
    find_category,
    store_sums,
    store_totals,
)
from siyaq.kernels.compilation import inlined, kernel
from siyaq.kernels.lda.state import (
    TOKENS_PER_INVERSION,
    CountTables,
    TokenArrays,
    invert_totals,
    locate_upcoming_counts,
    prefetch_counts,
    temper_probabilities,
)
from siyaq.kernels.paths import PathTable
from siyaq.kernels.rng import draw_uniform
from siyaq.kernels.tree.counts import update_counts_below_root
from siyaq.kernels.vectors import (
    LANES,
    Vector,
    disable_unrolling,
    load_vector,
    splat,
    store_vector,
    sum_lanes,
)


class AnnealedTree(NamedTuple):
    """The tree with the priors of one sweep."""

    path_branches: np.ndarray  # uint32 (paths,)
    parents: np.ndarray  # uint32 (nodes,)
    priors: np.ndarray  # float32 (nodes,)
    prior_totals: np.ndarray  # float32 (nodes,)
    inverse_temperature: np.float32  # the exponent of p(path | topic) in `run_topic_sweep`


class DocumentPrior(NamedTuple):
    alphas: np.ndarray  # float32 (width,)
    last_topic: int


@inlined
def _compute_path_weights(tree: AnnealedTree, counts: np.ndarray, path: int, k: int) -> Vector:
    """Return the weight of `path` in topics `k` to `k + 15`, without the root's normaliser.

    An inner node contributes one ratio, so that tiny priors are never multiplied together.
    """
    node, width = tree.parents[path], counts.shape[1]
    weights = load_vector(counts, path * width + k) + splat(tree.priors[path])
    while node != len(counts) - 1:
        count = load_vector(counts, node * width + k)
        ratio = (count + splat(tree.priors[node])) / (count + splat(tree.prior_totals[node]))
        weights = weights * ratio
        node = tree.parents[node]
    return weights


@inlined
def _update_counts(
    tokens: TokenArrays, counts: CountTables, tree: AnnealedTree, start: int, end: int, delta: int
) -> None:
    """Add `delta`, 1 or -1, to the counts of the tokens in [`start`, `end`)."""
    (documents, paths, topics), (doc_topic, node_topic, totals) = tokens, counts
    for i in range(to_index(start), to_index(end)):
        path, topic = paths[i], topics[i]
        doc_topic[to_index(documents[i]), topic] += delta
        totals[topic] += delta
        node_topic[path, topic] += delta
        update_counts_below_root(tree.parents, node_topic, tree.parents[path], topic, delta)


@kernel
def run_topic_sweep(
    tokens: TokenArrays,
    counts: CountTables,
    tree: AnnealedTree,
    document_prior: DocumentPrior,
    scratch: BatchScratch,
    batch_size: int,
    key: np.uint64,
) -> None:
    """Resample each token's topic given its path, in batches as in LDA's dense sweep."""
    (documents, paths, topics), (doc_topic, node_topic, totals) = tokens, counts
    alphas, last_topic = document_prior
    width, inverse_totals = totals.size, scratch.inverse_totals
    disable_unrolling()
    for start in range(0, documents.size, batch_size):
        size = min(batch_size, documents.size - start)
        _update_counts(tokens, counts, tree, start, start + size, -1)
        if batch_size == 1 or start % TOKENS_PER_INVERSION == 0:
            invert_totals(inverse_totals, totals, tree.prior_totals[-1])
        for slot in range(size):
            i = to_index(start + slot)
            upcoming, mass = locate_upcoming_counts(tokens, i, width), splat(0)
            path, doc_offset = paths[i], documents[i] * width
            for k in range(0, width, LANES):
                prefetch_counts(counts, upcoming, k)
                path_weights = _compute_path_weights(tree, node_topic, path, k)
                path_term = path_weights * load_vector(inverse_totals, k)
                path_term = temper_probabilities(path_term, tree.inverse_temperature)
                document_term = load_vector(doc_topic, doc_offset + k) + load_vector(alphas, k)
                mass = mass + document_term * path_term
                store_sums(scratch, slot, k, mass)
            store_totals(scratch, slot, mass)
        draw_batch(scratch, topics, start, size, last_topic, key)
        _update_counts(tokens, counts, tree, start, start + size, 1)


@kernel
def run_joint_sweep(
    tokens: TokenArrays,
    counts: CountTables,
    tree: AnnealedTree,
    document_prior: DocumentPrior,
    path_table: PathTable,
    key: np.uint64,
) -> None:
    """Resample each token's topic jointly with its path within the branch, 1 token at a time.

    In a batch, the words of a cannot-link could enter the same topic. And a token with a fixed
    path could not enter a topic that uses another of its word's paths.
    """
    (documents, paths, topics), (doc_topic, node_topic, totals) = tokens, counts
    alphas, last_topic = document_prior
    width, max_paths = totals.size, (path_table.ends - path_table.starts).max()
    inverse_totals, sums = np.empty(width, np.float32), np.empty(max_paths * width, np.float32)
    candidates = np.empty(max_paths, np.uint32)
    for i in range(documents.size):
        _update_counts(tokens, counts, tree, i, i + 1, -1)
        invert_totals(inverse_totals, totals, tree.prior_totals[-1])
        size, mass = 0, splat(0)
        for path in range(path_table.starts[paths[i]], path_table.ends[paths[i]]):
            if tree.path_branches[path] == tree.path_branches[paths[i]]:
                candidates[size // width] = path
                for k in range(0, width, LANES):
                    document_counts = load_vector(doc_topic, documents[i] * width + k)
                    document_term = document_counts + load_vector(alphas, k)
                    factor = document_term * load_vector(inverse_totals, k)
                    mass = mass + factor * _compute_path_weights(tree, node_topic, path, k)
                    store_vector(sums, size, mass)
                    size += LANES
        drawn = find_category(sums, size, draw_uniform(key, i) * sum_lanes(mass))
        # Rounding carries about 1 draw in 10 million into the padding.
        paths[i], topics[i] = candidates[drawn // width], min(drawn % width, last_topic)
        _update_counts(tokens, counts, tree, i, i + 1, 1)
