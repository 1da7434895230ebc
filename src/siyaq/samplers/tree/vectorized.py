"""The tree's default sampler: LDA's batches and partition, with branches in place of words.

A branch is a child of the root. A token stays in its branch during a sweep, and moves to another
by `resample_paths`.
"""

import numpy as np

from siyaq.kernels.arrays import pad_to_lanes
from siyaq.kernels.categorical import get_batch_scratch
from siyaq.kernels.counting import count_pairs
from siyaq.kernels.lda.state import CountTables, TokenArrays
from siyaq.kernels.paths import PathAssignments, PathCounts, PathPriors
from siyaq.kernels.tree.counts import TreePrior
from siyaq.kernels.tree.vectorized import (
    AnnealedTree,
    DocumentPrior,
    run_joint_sweep,
    run_topic_sweep,
)
from siyaq.samplers.annealing import compute_multilingual_beta
from siyaq.samplers.base import select_count_dtype
from siyaq.samplers.partition import BlockPartition, DocumentBlock, TokenPaths
from siyaq.samplers.paths import build_path_table, resample_paths, should_resample_paths
from siyaq.samplers.tree.base import TreeSampler
from siyaq.samplers.tree.prior import (
    EXCLUSIVE_PRIOR_TOTAL,
    find_path_branches,
    get_path_words,
    iterate_levels,
)

# Fractions of the sweeps. The first have raised priors, which mix the languages. The next have a
# higher temperature, without which the chain stays below the likelihood of a joint sampler.
ANNEALING_FRACTION, HEATING_END_FRACTION = 0.3, 0.7
INVERSE_TEMPERATURE = 0.8
PATH_RESAMPLING_INTERVAL = 6  # sweeps
# The groups of the partition. The last contains a cannot-link, or 2 paths of one word.
WORD_BRANCH, SUBTREE_BRANCH, JOINT_SAMPLING_BRANCH = range(3)


class VectorSampler(TreeSampler):
    """Weights 16 topics at a time, given each token's path."""

    def _allocate_structures(self, paths: np.ndarray) -> None:
        tree = self.tree
        self.path_branches = find_path_branches(tree)
        self.branches = np.unique(self.path_branches)
        leaves, parents = np.arange(self.path_branches.size), tree.parents.copy()
        parents[self.branches] = self.branches
        self.path_table = build_path_table(
            words=get_path_words(tree),
            rows=leaves,
            groups=np.zeros_like(leaves),
            weights=np.ones(leaves.size),
            parents=parents,
            prior_totals=tree.prior_totals,
        )
        self.partitioned_paths = paths  # in corpus order, as of the last `partition_tokens`
        self.partition = BlockPartition(
            self.corpus,
            _classify_branches(tree, self.path_branches),
            token_paths=TokenPaths(paths, self.path_branches),
            thread_count=self.settings.thread_count,
        )
        self.token_paths, self.token_topics = np.empty_like(paths), np.empty(paths.size, np.uint16)

    def set_state(self, state: dict[str, np.ndarray]) -> None:
        super().set_state(state)
        self._partition_tokens(PathAssignments(state["paths"], state["topics"]))
        documents, dtype = self.partition.token_documents, select_count_dtype(self.lengths)
        self.doc_topic = count_pairs(
            documents, self.token_topics, self.lengths.size, self.width, dtype
        )

    def get_state(self) -> dict[str, np.ndarray]:
        partition, paths = self.partition, self.partitioned_paths
        if partition.group_count > JOINT_SAMPLING_BRANCH:  # otherwise a sweep changes no path
            paths = partition.to_corpus_order(self.token_paths)
        return {"paths": paths, "topics": partition.to_corpus_order(self.token_topics)}

    def count_annealing_sweeps(self, sweep_count: int) -> int:
        return self.settings.limit_to_burn_in(int(sweep_count * ANNEALING_FRACTION))

    def run_sweep(self, sweep_index: int, sweep_count: int) -> None:
        priors, prior_totals = self._compute_annealed_priors(sweep_index, sweep_count)
        annealing_sweeps = self.count_annealing_sweeps(sweep_count)
        is_heated = annealing_sweeps <= sweep_index < int(HEATING_END_FRACTION * sweep_count)
        tree = AnnealedTree(
            self.path_branches,
            self.tree.parents,
            priors.astype(np.float32),
            prior_totals.astype(np.float32),
            np.float32(INVERSE_TEMPERATURE if is_heated else 1),
        )
        prior = DocumentPrior(pad_to_lanes(self.alphas), self.topic_count - 1)
        documents, root_counts = self.partition.token_documents, self.node_topic[-1:]

        def sweep_segment(segment: slice, group: int, totals: np.ndarray, key: np.uint64) -> None:
            tokens = TokenArrays(
                documents[segment], self.token_paths[segment], self.token_topics[segment]
            )
            counts = CountTables(self.doc_topic, self.node_topic, totals[0])
            if group == JOINT_SAMPLING_BRANCH:
                run_joint_sweep(tokens, counts, tree, prior, self.path_table, key)
            else:
                scratch = get_batch_scratch(self.width)
                run_topic_sweep(
                    tokens, counts, tree, prior, scratch, self.partition.batch_size, key
                )

        self.partition.sweep_segments(sweep_segment, root_counts, [self.settings.seed, sweep_index])
        if should_resample_paths(self.path_table, sweep_index, PATH_RESAMPLING_INTERVAL):
            self._resample_paths(PathPriors(priors, prior_totals[-1:]), sweep_index)

    def _resample_paths(self, priors: PathPriors, sweep_index: int) -> None:
        state = self.get_state()
        tokens = PathAssignments(state["paths"], state["topics"])
        counts = PathCounts(self.node_topic, self.node_topic[-1:])
        resample_paths(tokens, self.path_table, counts, priors, self.settings, sweep_index)
        self._partition_tokens(tokens)

    def _compute_annealed_priors(
        self, sweep_index: int, sweep_count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the tree's `priors` and `prior_totals`, with each of the root's edges raised."""
        density = self.token_paths.size / (self.branches.size * self.topic_count)
        annealing_sweeps = self.count_annealing_sweeps(sweep_count)
        beta = compute_multilingual_beta(sweep_index, annealing_sweeps, self.beta, density)
        increment = beta - self.beta
        priors, prior_totals = self.tree.priors.copy(), self.tree.prior_totals.copy()
        priors[self.branches] += increment
        prior_totals[-1] += increment * self.branches.size
        return priors, prior_totals

    def _partition_tokens(self, tokens: PathAssignments) -> None:
        def scatter_block(block: DocumentBlock) -> None:
            block.scatter_values(block.words, self.token_paths)
            block.scatter_values(tokens.topics[block.tokens], self.token_topics)

        self.partitioned_paths[:] = tokens.paths
        self.partition.partition_tokens(scatter_block)


def _classify_branches(tree: TreePrior, path_branches: np.ndarray) -> np.ndarray:
    """Return a partition group for each node. Only those of the branches are used."""
    is_exclusive = tree.prior_totals == EXCLUSIVE_PRIOR_TOTAL
    groups = np.where(tree.prior_totals > 0, SUBTREE_BRANCH, WORD_BRANCH)
    word_branch_pairs = get_path_words(tree) * groups.size + path_branches
    pairs, path_counts = np.unique(word_branch_pairs, return_counts=True)
    groups[pairs[path_counts > 1] % groups.size] = JOINT_SAMPLING_BRANCH
    for paths, nodes in iterate_levels(tree):
        groups[path_branches[paths[is_exclusive[nodes]]]] = JOINT_SAMPLING_BRANCH
    return groups
