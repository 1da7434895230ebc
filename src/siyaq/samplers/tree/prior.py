"""A Dirichlet tree over the vocabulary: the prior that all topics of a tree model share."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from siyaq.kernels.tree.counts import TreePrior
from siyaq.utils.ragged import expand_segment_ids

EXCLUSIVE_PRIOR_TOTAL = 1e-11


@dataclass
class Node:
    """A node of a tree under construction. A child is a node or a word id.

    An edge's prior is beta for each word below it, and a word with several paths divides its beta
    among them, so a tree of plain nodes is LDA. `strength` raises the node's edges to that total,
    which correlates its children. `is_exclusive` lowers them to nearly 0, so that a topic uses
    only 1 child.
    """

    children: list[Node | int]
    strength: float = 0.0
    is_exclusive: bool = False

    def iterate_words(self) -> Iterator[int]:
        """Yield the word at the end of each path through this node."""
        for child in self.children:
            yield from child.iterate_words() if isinstance(child, Node) else (child,)


def build_tree_prior(root: Node, vocabulary_size: int, beta: float) -> TreePrior:
    """Flatten the tree under `root` into arrays."""
    path_counts = Counter(root.iterate_words())
    path_offsets = np.cumsum(
        [0, *(path_counts[word] for word in range(vocabulary_size))], dtype=np.uint32
    )
    next_leaves = path_offsets.tolist()
    parents, priors = [0] * next_leaves[-1], [0.0] * next_leaves[-1]
    totals = priors.copy()

    def add_subtree(node: Node | int) -> tuple[list[int], float]:
        """Return the indices that represent `node` under its parent, and its unscaled prior."""
        if not isinstance(node, Node):
            leaf = next_leaves[node]
            next_leaves[node] += 1
            priors[leaf] = beta / path_counts[node]
            return [leaf], priors[leaf]
        subtrees = [add_subtree(child) for child in node.children]
        children = [index for indices, _ in subtrees for index in indices]
        base_prior = sum(prior for _, prior in subtrees)
        total = EXCLUSIVE_PRIOR_TOTAL if node.is_exclusive else max(base_prior, node.strength)
        if node is not root and (len(children) <= 1 or total == base_prior):
            return children, base_prior  # its edges' factors would cancel, so it is omitted
        if node.is_exclusive:
            children = [add_parent(indices, prior, prior, 1.0) for indices, prior in subtrees]
        return [add_parent(children, base_prior, total, total / base_prior)], base_prior

    def add_parent(children: list[int], prior: float, total: float, scale: float) -> int:
        index = len(parents)
        for child in children:
            parents[child] = index
            priors[child] *= scale
        parents.append(index)
        priors.append(prior)
        totals.append(total)
        return index

    add_subtree(root)
    return TreePrior(path_offsets, np.array(parents, np.uint32), np.array(priors), np.array(totals))


def serialize_tree(tree: TreePrior) -> dict[str, np.ndarray]:
    """Return the arrays under the keys of the model file format."""
    return {
        "first_paths": tree.path_offsets,
        "parents": tree.parents,
        "priors": tree.priors,
        "totals": tree.prior_totals,
    }


def deserialize_tree(arrays: Mapping[str, np.ndarray]) -> TreePrior:
    """Invert `serialize_tree`."""
    return TreePrior(arrays["first_paths"], arrays["parents"], arrays["priors"], arrays["totals"])


def get_path_words(tree: TreePrior) -> np.ndarray:
    return expand_segment_ids(tree.path_offsets)


def find_path_branches(tree: TreePrior) -> np.ndarray:
    """Return, for each path, the child of the root that it passes."""
    branches = np.empty(tree.path_offsets[-1], np.uint32)
    for paths, nodes in iterate_levels(tree):
        branches[paths] = nodes
    return branches


def iterate_levels(tree: TreePrior) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield, from the leaves up, the paths that have not reached the root, and their nodes."""
    paths = nodes = np.arange(tree.path_offsets[-1])
    while len(paths):
        yield paths, nodes
        nodes = tree.parents[nodes]
        is_below_root = nodes != len(tree.parents) - 1
        paths, nodes = paths[is_below_root], nodes[is_below_root]


def compute_word_probabilities(tree: TreePrior, node_topic: np.ndarray) -> np.ndarray:
    """Return p(word | topic), of shape (words, topics), from counts of shape (nodes, topics)."""
    word_count = len(tree.path_offsets) - 1
    probabilities = np.zeros((word_count, node_topic.shape[1]), np.float32)
    levels, path_words = list(iterate_levels(tree)), get_path_words(tree)
    for topic, counts in enumerate(node_topic.T):
        edge_probabilities = (tree.priors + counts) / (tree.prior_totals + counts)[tree.parents]
        path_probabilities = np.ones(len(path_words))
        for paths, nodes in levels:
            path_probabilities[paths] *= edge_probabilities[nodes]
        probabilities[:, topic] = np.bincount(path_words, path_probabilities, word_count)
    return probabilities
