"""The samplers of Hu, Boyd-Graber and Resnik. Each draws topic and path jointly, on 1 thread."""

from functools import cached_property

import numpy as np

from siyaq.kernels.counting import count_pairs
from siyaq.kernels.rng import derive_rng_keys
from siyaq.kernels.tree.counts import TreePrior
from siyaq.kernels.tree.naive import DocumentScratch, TreeTokens
from siyaq.kernels.tree.sequential import run_sequential_sweep
from siyaq.kernels.tree.sparse import BranchLists
from siyaq.kernels.vectors import LANES
from siyaq.samplers.tree.base import TreeSampler
from siyaq.samplers.tree.prior import find_path_branches, get_path_words, iterate_levels
from siyaq.utils.ragged import expand_segment_ids


class NaiveSampler(TreeSampler):
    """Weights every topic and path of each token."""

    lists: BranchLists | None = None
    use_bounds: bool | None = None  # None rather than False, so that numba prunes the branch
    factor_dtype: type = np.float64

    def _allocate_structures(self, paths: np.ndarray) -> None:
        max_paths = int(np.diff(self.tree.path_offsets).max())
        self.sums = np.empty(max_paths * self.width + LANES, np.float32)

    def set_state(self, state: dict[str, np.ndarray]) -> None:
        super().set_state(state)
        words = self.corpus.words.view(np.uint32)
        self.tokens = TreeTokens(self.corpus.starts, words, state["topics"], state["paths"])
        self._clear_doc_topic()

    def get_state(self) -> dict[str, np.ndarray]:
        return {"topics": self.tokens.topics, "paths": self.tokens.paths}

    def run_sweep(self, sweep_index: int, sweep_count: int) -> None:
        (key,) = derive_rng_keys([self.settings.seed, sweep_index + 2])
        normalizers = self.tree.prior_totals[-1] + self.node_topic[-1, : self.topic_count]
        factors: np.ndarray = np.zeros(self.width, self.factor_dtype)
        factors[: self.topic_count] = self.alphas / normalizers
        scratch = DocumentScratch(
            document_terms=self.alphas.copy(),
            factors=factors,
            sums=self.sums,
            candidates=np.empty(self.sums.size, np.int64),
            weights=np.empty(self.topic_count),
        )
        tokens, tree, counts = self.tokens, self.tree, self.node_topic
        run_sequential_sweep(
            tokens, tree, counts, scratch, self.alphas, key, self.lists, self.use_bounds
        )
        self._clear_doc_topic()

    @cached_property
    def doc_topic(self) -> np.ndarray:  # type: ignore[override]
        """Computed on demand, since a sweep needs only the current document's counts."""
        documents = expand_segment_ids(self.corpus.starts, np.int32)
        return count_pairs(documents, self.tokens.topics, len(self.lengths), self.topic_count)

    def _clear_doc_topic(self) -> None:
        vars(self).pop("doc_topic", None)


class FastSampler(NaiveSampler):
    """Visits only the topics that have tokens under the word's branches."""

    bytes_per_cell = TreeSampler.bytes_per_cell + 8  # for `BranchLists`
    factor_dtype = np.float32

    def _allocate_structures(self, paths: np.ndarray) -> None:
        super()._allocate_structures(paths)
        words = np.r_[self.corpus.words, get_path_words(self.tree)[self.pseudo_tokens.paths]]
        frequencies = np.bincount(words, minlength=len(self.tree.path_offsets) - 1)
        self.lists = _allocate_branch_lists(self.tree, frequencies, self.width)


class FastEstimateSampler(FastSampler):
    """Samples by rejection from upper bounds, and falls back to `FastSampler`'s draw."""

    use_bounds = True


def _allocate_branch_lists(tree: TreePrior, frequencies: np.ndarray, width: int) -> BranchLists:
    """Return empty lists. `frequencies` is each word's token count."""
    path_words, root = get_path_words(tree), len(tree.parents) - 1
    parent_totals = tree.prior_totals[tree.parents]
    # An edge's weight is largest in a topic that has every token that can pass it, and no other.
    max_counts = np.zeros(root + 1)
    for paths, nodes in iterate_levels(tree):
        np.add.at(max_counts, nodes, frequencies[path_words[paths]])
    max_weights = (tree.priors + max_counts) / (parent_totals + max_counts)
    edge_bounds = np.where(tree.parents == root, 1, max_weights)
    upper_bounds = np.ones(len(path_words), np.float32)
    empty_weights = np.full(len(path_words), tree.prior_totals[root])
    for paths, nodes in iterate_levels(tree):
        empty_weights[paths] *= tree.priors[nodes] / parent_totals[nodes]
        upper_bounds[paths] *= edge_bounds[nodes]
    shape = root + 1, width
    return BranchLists(
        path_branches=find_path_branches(tree),
        empty_weights=empty_weights,
        upper_bounds=upper_bounds,
        sizes=np.zeros_like(tree.parents),
        topics=np.zeros(shape, np.uint16),
        counts=np.zeros(shape, np.int32),
        positions=np.zeros(shape, np.uint16),
    )
