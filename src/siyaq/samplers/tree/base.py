"""The state of a tree sampler: a topic and a path for each token whose word is in the tree.

    p(topic k, path) ∝ (alpha_k + n_dk) · Π over the path's edges i→j of
                       (prior_j + n_jk) / (total_i + n_ik)

`node_topic[j, k]` is n_jk, the number of tokens in topic k whose path passes node j.
"""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from siyaq.corpus import Corpus
from siyaq.kernels.arrays import allocate_aligned_zeros
from siyaq.kernels.paths import PathAssignments
from siyaq.kernels.tree.counts import TreePrior, compute_path_log_likelihood, update_path_counts
from siyaq.samplers.base import Sampler
from siyaq.samplers.priors import compute_document_log_likelihood
from siyaq.samplers.seeding import SeedWords, draw_random_topics
from siyaq.samplers.settings import SamplerSettings
from siyaq.samplers.tree.prior import EXCLUSIVE_PRIOR_TOTAL, iterate_levels, serialize_tree


class TreeSampler(Sampler):
    """The base of the tree samplers. A subclass stores the tokens in the order that it sweeps."""

    bytes_per_cell = 12  # for each node and topic

    def __init__(
        self, settings: SamplerSettings, corpus: Corpus, tree: TreePrior, seeds: SeedWords
    ) -> None:
        super().__init__(settings)
        self.tree = tree
        path_counts = np.diff(tree.path_offsets)
        self.is_modelled = (path_counts > 0)[corpus.words]
        words = corpus.words[self.is_modelled]
        starts = np.flatnonzero(self.is_modelled).searchsorted(corpus.starts)
        self.corpus = replace(
            corpus, words=words, starts=starts, opens_sentence=None, neighbours=None
        )
        self.lengths = self.corpus.lengths

        rng = np.random.default_rng([settings.seed, 1])
        paths = tree.path_offsets[words]
        paths += rng.integers(path_counts[words], dtype=np.uint32)
        topics = draw_random_topics(corpus, settings, seeds)[self.is_modelled]
        self._apply_cannot_links(paths, topics, rng)
        # A seed word's tokens are counted again, in its topic, and those copies never move.
        seed_paths = [paths[words == word] for word in seeds.words]
        self.pseudo_tokens = PathAssignments(
            np.concatenate([paths[:0], *seed_paths]),
            seeds.topics.astype(np.uint16).repeat(list(map(len, seed_paths))),
        )
        self._allocate_structures(paths)
        self.set_state({"paths": paths, "topics": topics})

    @abstractmethod
    def _allocate_structures(self, paths: np.ndarray) -> None:
        """Create the structures that the sweeps need, given the tokens' initial `paths`."""

    @abstractmethod
    def get_state(self) -> dict[str, np.ndarray]:
        """Return the `paths` and `topics` of the tokens in the tree, in corpus order."""

    def set_state(self, state: dict[str, np.ndarray]) -> None:
        self.node_topic = allocate_aligned_zeros((len(self.tree.parents), self.width), np.int32)
        self._update_counts(self.pseudo_tokens, 1)
        self._update_counts(PathAssignments(state["paths"], state["topics"]), 1)

    def get_assignments(self) -> np.ndarray:
        """Return the topics. A token outside the tree has that of the previous one inside it."""
        previous_modelled = np.maximum(np.cumsum(self.is_modelled, dtype=np.int32) - 1, 0)
        return self.get_state()["topics"][previous_modelled]

    def compute_log_likelihood(self) -> float:
        self._update_counts(self.pseudo_tokens, -1)
        path_term = compute_path_log_likelihood(self.tree, self.node_topic)
        self._update_counts(self.pseudo_tokens, 1)
        tail_counts = self.compute_document_tail_counts()
        return path_term + compute_document_log_likelihood(tail_counts, self.lengths, self.alphas)

    def export_parameters(self) -> dict[str, np.ndarray]:
        return {**serialize_tree(self.tree), "counts": self.node_topic[:, : self.topic_count]}

    def _update_counts(self, tokens: PathAssignments, delta: int) -> None:
        update_path_counts(tokens.paths, tokens.topics, self.tree.parents, self.node_topic, delta)

    def _apply_cannot_links(
        self, paths: np.ndarray, topics: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Start conflicting words in different `topics`, as a chain separates them very slowly."""
        tree, topic_count = self.tree, self.topic_count
        exclusive_children = np.flatnonzero(
            tree.prior_totals[tree.parents] == EXCLUSIVE_PRIOR_TOTAL
        )
        # The children of an exclusive node divide the topics: each has `offset + stride · n`.
        strides = np.ones(len(tree.parents), np.uint16)
        offsets = np.zeros(len(tree.parents), np.uint16)
        for parent in np.unique(tree.parents[exclusive_children]):
            children = exclusive_children[tree.parents[exclusive_children] == parent]
            strides[children] = min(len(children), topic_count)
            offsets[children] = rng.permutation(len(children)) % topic_count
        for leaves, nodes in iterate_levels(tree):
            is_constrained = strides[nodes] > 1
            leaves, nodes = leaves[is_constrained], nodes[is_constrained]
            strides[leaves], offsets[leaves] = strides[nodes], offsets[nodes]
        is_constrained = (strides > 1)[paths]
        strides, offsets = strides[paths[is_constrained]], offsets[paths[is_constrained]]
        choice_counts = (topic_count - offsets - 1) // strides + 1
        topics[is_constrained] = offsets + strides * rng.integers(choice_counts)
