"""The draws of `fast` and `fast-est`, which visit only the topics that have tokens in a branch.

A branch is a child of the root. S, O and N are the smoothing, observed and normaliser terms of a
path in Hu, Boyd-Graber and Resnik's report "Topic Modeling in WISDOM".
"""

from typing import NamedTuple

import numpy as np

from siyaq.kernels.arrays import to_index
from siyaq.kernels.categorical import find_category
from siyaq.kernels.compilation import inlined
from siyaq.kernels.tree.counts import TreePrior
from siyaq.kernels.tree.naive import (
    PREFETCH_DISTANCE,
    DocumentScratch,
    TreeTokens,
    append_sums,
    search_sums,
)
from siyaq.kernels.vectors import (
    LANES,
    compute_prefix_sums,
    count_lanes_below,
    extract_lane,
    gather_vector,
    load_vector,
    prefetch,
    select_where_below,
    splat,
    store_vector,
)

LANE_INDICES = np.arange(LANES, dtype=np.float32)


class BranchLists(NamedTuple):
    """Each branch's occupied topics. In any other topic, all counts in the branch are 0."""

    path_branches: np.ndarray  # uint32 (paths,)
    empty_weights: np.ndarray  # float64 (paths,): the weight with no tokens, without the root's N
    upper_bounds: np.ndarray  # float32 (paths,): of `compute_weight_below_branch`
    sizes: np.ndarray  # uint32 (nodes,): the number of listed topics
    topics: np.ndarray  # uint16 (nodes, width): the listed topics come first, in any order
    counts: np.ndarray  # int32 (nodes, width): the tokens in each listed topic, then zeros
    positions: np.ndarray  # uint16 (nodes, width): each occupied topic's index in the list


@inlined
def rebuild_lists(parents: np.ndarray, counts: np.ndarray, lists: BranchLists) -> None:
    """List the topics in ascending order, so that a sweep depends only on the assignments."""
    root = len(counts) - 1
    for branch in range(root):
        if parents[branch] == root:
            size = to_index(0)
            for k in range(counts.shape[1]):
                count = counts[branch, k]
                lists.topics[branch, k], lists.positions[branch, k] = 0, size
                lists.topics[branch, size], lists.counts[branch, size] = k, count
                size += to_index(count > 0)
            lists.sizes[branch] = size


@inlined
def prefetch_list(tokens: TreeTokens, counts: np.ndarray, lists: BranchLists, i: int) -> None:
    upcoming = min(i + to_index(PREFETCH_DISTANCE), to_index(tokens.words.size - 1))
    path, k, width = tokens.paths[upcoming], tokens.topics[upcoming], counts.shape[1]
    offset = lists.path_branches[path] * width
    prefetch(counts, path * width + k)
    prefetch(counts, offset + k)
    prefetch(lists.positions, offset + k)
    prefetch(lists.topics, offset)
    prefetch(lists.counts, offset)
    prefetch(lists.counts, offset + LANES)


@inlined
def insert_token(lists: BranchLists, branch: int, k: int, new_count: int) -> None:
    """Record a token that raises the count of `branch` in topic `k` to `new_count`."""
    size = lists.sizes[branch]
    position = lists.positions[branch, k] if new_count > 1 else np.uint16(size)
    lists.topics[branch, position], lists.counts[branch, position] = k, new_count
    lists.positions[branch, k], lists.sizes[branch] = position, size + (new_count == 1)


@inlined
def remove_token(lists: BranchLists, branch: int, position: int) -> None:
    lists.counts[branch, position] -= 1
    if lists.counts[branch, position] == 0:  # move the last entry into the gap
        lists.sizes[branch] -= 1
        last = lists.sizes[branch]
        k = lists.topics[branch, last]
        lists.topics[branch, position], lists.positions[branch, k] = k, position
        lists.counts[branch, position] = lists.counts[branch, last]
        lists.counts[branch, last] = 0


@inlined
def _compute_path_terms(
    tree: TreePrior, counts: np.ndarray, path: int, k: int
) -> tuple[float, float]:
    """Return S / N and (S + O) / N of `path` in topic `k`, without the root's factor of N."""
    _, parents, priors, totals = tree
    node = np.uint32(path)
    smoothing, combined, normalizer = priors[node], priors[node] + counts[node, k], 1.0
    while parents[node] != len(parents) - 1:
        node = parents[node]
        smoothing *= priors[node]
        combined *= priors[node] + counts[node, k]
        normalizer *= totals[node] + counts[node, k]
    return smoothing / normalizer, combined / normalizer


@inlined
def draw_from_bins(
    tree: TreePrior,
    counts: np.ndarray,
    lists: BranchLists,
    scratch: DocumentScratch,
    factor_sum: float,
    word: int,
    quantile: np.float32,
    smoothing_quantile: np.float32,
) -> tuple[int, int]:
    """Return a path and a topic. The word's bin, the largest, needs only the occupied topics.

    The mass of the smoothing and document bins is computed jointly: as if the word's paths had no
    tokens, which takes one product, with a correction for each occupied topic.
    """
    path_offsets, parents, priors, totals = tree
    _, factors, sums, candidates, weights = scratch
    size, word_mass, other_mass = 0, 0.0, 0.0
    for path in range(path_offsets[word], path_offsets[word + 1]):
        branch, empty_weight = lists.path_branches[path], lists.empty_weights[path]
        other_mass += empty_weight * factor_sum
        leaf_prior, prior, total = priors[path], priors[branch], totals[branch]
        is_flat = parents[path] == branch
        for k in lists.topics[branch, : lists.sizes[branch]]:
            if is_flat:  # a fast path for the usual case, a dictionary entry
                count = counts[branch, k]
                scale = factors[k] / (total + count)
                smoothing = scale * (prior * leaf_prior)
                word_mass += scale * (count * leaf_prior + counts[path, k] * (prior + count))
            else:
                smoothing, combined = _compute_path_terms(tree, counts, path, k)
                word_mass += factors[k] * (combined - smoothing)
                smoothing *= factors[k]
            other_mass -= factors[k] * empty_weight - smoothing
            sums[to_index(size)], candidates[to_index(size)] = word_mass, np.int64(path) << 16 | k
            size += 1
    target = quantile * (word_mass + other_mass)
    if target < word_mass:
        candidate = candidates[to_index(search_sums(sums, size, target))]
        return candidate >> 16, candidate & 0xFFFF

    size, other_mass = 0, 0.0
    for path in range(path_offsets[word], path_offsets[word + 1]):
        branch, empty_weight = lists.path_branches[path], lists.empty_weights[path]
        for j in range(weights.size):
            weights[j] = factors[j] * empty_weight
        for k in lists.topics[branch, : lists.sizes[branch]]:
            weights[k] = factors[k] * _compute_path_terms(tree, counts, path, k)[0]
        other_mass = append_sums(weights, sums, size, other_mass)
        size += weights.size
    position = search_sums(sums, size, smoothing_quantile * other_mass)
    return path_offsets[word] + position // weights.size, position % weights.size


@inlined
def draw_from_bounds(
    tree: TreePrior,
    lists: BranchLists,
    scratch: DocumentScratch,
    factor_sum: float,
    word: int,
    token_offset: int,
    quantile: np.float32,
) -> tuple[np.int64, np.int64]:
    """Return a path and a topic, with each path's upper bound in place of its lower edges.

    The word's bin is then a dot product, with no division. The lists still count the token, at
    `token_offset`, because a vector load stalls after a store to one of its lanes.
    """
    _, factors, sums, candidates, _ = scratch
    start, end, width = tree.path_offsets[word], tree.path_offsets[word + 1], factors.size
    size, word_mass, smoothing = 0, np.float32(0), np.float32(0)
    for path in range(start, end):
        branch, bound = lists.path_branches[path], lists.upper_bounds[path]
        smoothing += bound * np.float32(tree.priors[branch])
        for offset in range(branch * width, branch * width + lists.sizes[branch], LANES):
            counts = load_vector(lists.counts, offset)
            distance = load_vector(LANE_INDICES, 0) + splat(offset - token_offset)
            others = select_where_below(distance * distance, splat(1), counts - splat(1), counts)
            weights = others * splat(bound) * gather_vector(lists.topics, offset, factors, 0)
            cumulative = compute_prefix_sums(weights) + splat(word_mass)
            store_vector(sums, size, cumulative)
            candidates[to_index(size)], candidates[to_index(size + 1)] = path, offset - size
            size, word_mass = size + LANES, extract_lane(cumulative, LANES - 1)
    target = quantile * (word_mass + smoothing * np.float32(factor_sum))
    if target < word_mass:
        position = 0
        for j in range(0, size, LANES):
            position += count_lanes_below(load_vector(sums, j), splat(target))
        row = position & -LANES
        offset = candidates[to_index(row + 1)] + position
        return candidates[to_index(row)], np.int64(lists.topics.flat[to_index(offset)])

    size, cumulative = 0, splat(0)
    for path in range(start, end):
        scale = splat(lists.upper_bounds[path] * tree.priors[lists.path_branches[path]])
        for k in range(0, width, LANES):
            cumulative = cumulative + scale * load_vector(factors, k)
            store_vector(sums, size, cumulative)
            size += LANES
    drawn = np.uint32(find_category(sums, size, target - word_mass))
    return np.int64(start + drawn // np.uint32(width)), np.int64(drawn % np.uint32(width))


@inlined
def compute_weight_below_branch(
    tree: TreePrior, counts: np.ndarray, node: int, branch: int, k: int
) -> float:
    """Return the product of the edge probabilities from `branch` down to `node`."""
    product = 1.0
    while node != branch:
        parent = tree.parents[node]
        numerator = tree.priors[node] + counts[node, k]
        product *= numerator / (tree.prior_totals[parent] + counts[parent, k])
        node = parent
    return product
