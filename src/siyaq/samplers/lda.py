"""LDA's collapsed Gibbs samplers, which `concept` and the sense models extend."""

import numpy as np

from siyaq.corpus import Corpus
from siyaq.kernels.arrays import pad_to_lanes
from siyaq.kernels.categorical import get_batch_scratch
from siyaq.kernels.counting import count_pairs, sum_rows_by_group
from siyaq.kernels.lda import topic_lists
from siyaq.kernels.lda.dense import run_dense_sweep
from siyaq.kernels.lda.sparse import SparseCountTables, get_slot_cache, run_sparse_sweep
from siyaq.kernels.lda.state import CountTables, Priors, TokenArrays
from siyaq.samplers import annealing, priors
from siyaq.samplers.annealing import AnnealingParameters
from siyaq.samplers.base import Sampler, select_count_dtype
from siyaq.samplers.partition import BlockPartition
from siyaq.samplers.seeding import SeedWords, draw_random_topics, resolve_seed_words
from siyaq.samplers.settings import SamplerSettings


class DenseSampler(Sampler):
    """A sampler in which a topic is a distribution over rows: words, or a model's substitute.

    A token's group in the partition must be its row's group, unless a subclass overrides
    `_sweep_segment` or `_select_totals`.

    Args:
        settings: The estimator's settings.
        partition: The order of the tokens.
        token_rows: Each token's row, in corpus order. The default is its word.
        row_groups: Each row's group. A topic has a distribution over each; the default is 1 group.
        seeds: The result of `resolve_seed_words`, if the caller has it.
        token_topics: The initial topics, in partition order. The default is random.
    """

    def __init__(
        self,
        settings: SamplerSettings,
        partition: BlockPartition,
        token_rows: np.ndarray | None = None,
        row_groups: np.ndarray | None = None,
        *,
        seeds: SeedWords | None = None,
        token_topics: np.ndarray | None = None,
    ) -> None:
        super().__init__(settings)
        corpus = partition.corpus
        self.partition, self.lengths = partition, partition.lengths
        if row_groups is None:
            row_groups = np.zeros(len(corpus.vocabulary), np.int64)
        self.row_groups, self.group_sizes = row_groups, np.bincount(row_groups)
        if seeds is None:
            seeds = resolve_seed_words(corpus, settings.seed_words)
        if token_topics is None:
            token_topics = partition.to_partition_order(draw_random_topics(corpus, settings, seeds))
        self.token_topics = token_topics
        corpus_rows = corpus.words if token_rows is None else token_rows
        self.pseudo_counts = _compute_pseudo_counts(corpus, corpus_rows, seeds)
        self.token_rows = partition.to_partition_order(token_rows)
        self.rebuild_counts()

    @property
    def density(self) -> float:
        """The mean count of a row in a topic."""
        return self.token_rows.size / (self.row_groups.size * self.topic_count)

    def rebuild_counts(self) -> None:
        """Recompute the count tables after a change to `token_rows` or `token_topics`."""
        row_count = self.row_groups.size
        self.row_topic = count_pairs(self.token_rows, self.token_topics, row_count, self.width)
        rows, topics, counts = self.pseudo_counts
        np.add.at(self.row_topic, (rows, topics), counts)
        self.totals = self._compute_totals(self.row_topic)
        self._rebuild_document_counts()

    def run_sweep(self, sweep_index: int, sweep_count: int) -> None:
        self.run_annealed_sweep(sweep_index, self._compute_annealing(sweep_index, sweep_count))

    def run_annealed_sweep(self, sweep_index: int, parameters: AnnealingParameters) -> None:
        self.annealing, self.group_priors = parameters, self._compute_group_priors(parameters)
        entropy = [self.settings.seed, sweep_index]
        self.partition.sweep_segments(self._sweep_segment, self.totals, entropy)

    def count_annealing_sweeps(self, sweep_count: int) -> int:
        return annealing.count_lda_annealing_sweeps(
            self.settings, sweep_count, self.token_rows.size
        )

    def get_assignments(self) -> np.ndarray:
        return self.partition.to_corpus_order(self.token_topics)

    def finalize_assignments(self) -> np.ndarray:
        del self.token_rows
        return self.get_assignments()

    def compute_log_likelihood(self) -> float:
        row_topic, totals = self._get_observed_counts()
        words = priors.compute_word_log_likelihood(row_topic, totals, self.group_sizes, self.beta)
        return words + self._compute_document_log_likelihood()

    def optimize_priors(self) -> None:
        super().optimize_priors()
        self._optimize_beta()

    def get_state(self) -> dict[str, np.ndarray]:
        return {"topics": self.token_topics}

    def set_state(self, state: dict[str, np.ndarray]) -> None:
        self.token_topics = state["topics"]
        self.rebuild_counts()

    def _compute_document_log_likelihood(self) -> float:
        tail_counts = self.compute_document_tail_counts()
        return priors.compute_document_log_likelihood(tail_counts, self.lengths, self.alphas)

    def _optimize_beta(self) -> None:
        self.beta = priors.estimate_beta(*self._get_observed_counts(), self.group_sizes, self.beta)

    def _compute_annealing(self, sweep_index: int, sweep_count: int) -> AnnealingParameters:
        annealing_sweeps = self.count_annealing_sweeps(sweep_count)
        mean_length = self.token_rows.size / self.lengths.size
        shape = annealing.ChainShape(self.density, mean_length, self.topic_count, annealing_sweeps)
        parameters = annealing.compute_lda_parameters(sweep_index, self.beta, shape)
        if self.settings.optimize_interval:
            return annealing.preserve_small_topics(parameters, self.beta)
        return parameters

    def _sweep_segment(
        self, segment: slice, group: int, totals: np.ndarray, key: np.uint64
    ) -> None:
        tokens = self._get_tokens(segment)
        counts = CountTables(self.doc_topic, self.row_topic, self._select_totals(totals, group))
        scratch = get_batch_scratch(self.width)
        run_dense_sweep(
            tokens, counts, self.group_priors[group], scratch, self.partition.batch_size, key
        )

    def _select_totals(self, totals: np.ndarray, group: int) -> np.ndarray:
        """Return the topic totals that the tokens of the partition's `group` update."""
        return totals[group]

    def _get_tokens(self, segment: slice) -> TokenArrays:
        documents = self.partition.token_documents
        return TokenArrays(documents[segment], self.token_rows[segment], self.token_topics[segment])

    def _compute_group_priors(self, parameters: AnnealingParameters) -> list[Priors]:
        alphas = pad_to_lanes(self.alphas * parameters.alpha_factor)
        betas = np.full(self.row_groups.size, parameters.beta, np.float32)
        if exponent := parameters.frequency_exponent:
            betas *= annealing.compute_beta_factors(self.partition.frequencies, exponent)
        totals = parameters.beta * parameters.beta_total_factor * np.maximum(1, self.group_sizes)
        inverse_temperature = np.float32(parameters.inverse_temperature)
        return [
            Priors(alphas, betas, np.float32(total), inverse_temperature, self.topic_count - 1)
            for total in totals
        ]

    def _rebuild_document_counts(self) -> None:
        documents, dtype = self.partition.token_documents, select_count_dtype(self.lengths)
        self.doc_topic = count_pairs(
            documents, self.token_topics, self.lengths.size, self.width, dtype
        )

    def _compute_totals(self, row_topic: np.ndarray) -> np.ndarray:
        return sum_rows_by_group(row_topic, self.row_groups, self.group_sizes.size)

    def _get_observed_counts(self) -> tuple[np.ndarray, np.ndarray]:
        """Return `row_topic` and `totals` without the pseudo-counts of the seed words."""
        rows, topics, counts = self.pseudo_counts
        if not rows.size:
            return self.row_topic, self.totals
        observed = self.row_topic.copy()
        np.subtract.at(observed, (rows, topics), counts)
        return observed, self._compute_totals(observed)


class SparseSampler(DenseSampler):
    """The sampler for many topics, with sparse document counts. It requires `sort_by_word`."""

    def run_annealed_sweep(self, sweep_index: int, parameters: AnnealingParameters) -> None:
        super().run_annealed_sweep(sweep_index, parameters)
        topic_lists.compact_lists(self.lists)

    def compute_document_tail_counts(self) -> np.ndarray:
        max_count = int(self.lengths.max())
        histograms = topic_lists.compute_list_histograms(self.lists, self.topic_count, max_count)
        return priors.sum_histogram_tails(histograms)

    def accumulate_doc_topic(self, table: np.ndarray) -> None:
        topic_lists.accumulate_list_counts(self.lists, table)

    def get_state(self) -> dict[str, np.ndarray]:
        # The order within a list determines which topic a random number selects.
        return {**super().get_state(), "lists": self.lists.pages}

    def set_state(self, state: dict[str, np.ndarray]) -> None:
        super().set_state(state)
        self.lists.pages[:] = state["lists"]

    def _rebuild_document_counts(self) -> None:
        documents = self.partition.token_documents
        capacities = np.minimum(self.lengths, self.topic_count)
        self.lists = topic_lists.build_topic_lists(documents, self.token_topics, capacities)

    def _sweep_segment(
        self, segment: slice, group: int, totals: np.ndarray, key: np.uint64
    ) -> None:
        tokens = self._get_tokens(segment)
        counts = SparseCountTables(self.lists, self.row_topic, self._select_totals(totals, group))
        cache = get_slot_cache(self.width)
        run_sparse_sweep(
            tokens, counts, self.group_priors[group], cache, self.partition.batch_size, key
        )


def _compute_pseudo_counts(corpus: Corpus, token_rows: np.ndarray, seeds: SeedWords) -> np.ndarray:
    """Return rows, topics and counts: a seed word's tokens count again, in their initial rows."""
    columns = [np.empty((3, 0), np.int32)]
    for word_id, topic in zip(seeds.words, seeds.topics, strict=True):
        rows, counts = np.unique(token_rows[corpus.words == word_id], return_counts=True)
        columns.append(np.array([rows, np.full_like(rows, topic), counts], np.int32))
    return np.hstack(columns)
