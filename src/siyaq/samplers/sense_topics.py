"""The samplers of SEQ, COI and COX: LDA's sweep over topics, alternating with one over senses.

A type is a (word, sense) pair.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from siyaq.corpus import Corpus
from siyaq.kernels.categorical import get_batch_scratch
from siyaq.kernels.counting import count_pairs
from siyaq.kernels.hdp.contexts import Contexts
from siyaq.kernels.hdp.sweeps import SenseEvidence, SenseState, sample_senses_given_topics
from siyaq.kernels.lda.dense import run_dense_sweep
from siyaq.kernels.lda.state import CountTables
from siyaq.kernels.sense_topics.contexts import ContextEvidence, run_context_sweep
from siyaq.samplers.annealing import AnnealingParameters
from siyaq.samplers.base import Sampler
from siyaq.samplers.lda import DenseSampler
from siyaq.samplers.partition import BlockPartition
from siyaq.samplers.settings import SamplerSettings, SenseStepSettings
from siyaq.senses.profiles import Senses, count_features
from siyaq.utils.parallel import map_in_threads

ANNEALING_FRACTION = 0.4  # of the sweeps
INITIAL_BETA_FACTOR = 6.0
INVERSE_TEMPERATURE = 1.1  # during the annealing
MIN_ALPHA_FRACTION = 0.25  # of the mean, so that a topic that starts small can still grow
MAX_WORD_GROUPS = 6
SENSE_RNG_STREAM = 1  # separates the sense step's random numbers from the topic step's


class WordRange(NamedTuple):
    """The occurrences of some words, whose senses one task resamples."""

    words: range
    contexts: Contexts  # its `tokens` are in partition order
    occurrences: slice  # of `best_senses`
    samples: slice  # of `sampled_senses`


class SenseTopicSampler(DenseSampler):
    """The base of the 3 samplers. `senses` is fixed, unless a subclass resamples it.

    The rows are `token_types`, in corpus order, or the words if that is None.
    """

    def __init__(
        self,
        settings: SamplerSettings,
        corpus: Corpus,
        senses: Senses,
        token_types: np.ndarray | None,
        word_groups: np.ndarray | None = None,
    ) -> None:
        self.senses = senses
        partition = BlockPartition(corpus, word_groups, thread_count=settings.thread_count)
        row_groups = None if token_types is None else np.zeros(senses.sizes.size, np.int64)
        super().__init__(settings, partition, token_types, row_groups)

    def count_annealing_sweeps(self, sweep_count: int) -> int:
        return int(sweep_count * ANNEALING_FRACTION)

    def optimize_priors(self) -> None:
        """Estimate only the proportions of the alphas. The other estimates split large topics."""
        alpha_sum = self.alphas.sum()
        Sampler.optimize_priors(self)
        self.alphas = np.maximum(self.alphas, MIN_ALPHA_FRACTION * self.alphas.mean())
        self.alphas *= alpha_sum / self.alphas.sum()

    def get_token_types(self) -> np.ndarray:
        """Return each token's most probable type, in partition order."""
        return self.token_rows

    def export_parameters(self) -> dict[str, np.ndarray]:
        shape = self.senses.sizes.size, self.topic_count
        type_topic = count_pairs(self.get_token_types(), self.token_topics, *shape)
        return {**self.senses.to_arrays(), "type_topic": type_topic}

    def _compute_annealing(self, sweep_index: int, sweep_count: int) -> AnnealingParameters:
        """Start with a much larger beta, so that a large subject forms 1 topic, not duplicates."""
        annealing_sweeps = self.count_annealing_sweeps(sweep_count)
        if sweep_index >= annealing_sweeps:
            return AnnealingParameters(self.beta)
        beta = self.beta * INITIAL_BETA_FACTOR ** (1 - sweep_index / annealing_sweeps)
        return AnnealingParameters(beta, inverse_temperature=INVERSE_TEMPERATURE)


class SeqSampler(SenseTopicSampler):
    """LDA over fixed types."""

    def __init__(self, settings: SamplerSettings, corpus: Corpus, senses: Senses) -> None:
        super().__init__(
            settings, corpus, senses, senses.predict_types(corpus, settings.thread_count)
        )


class AlternatingSampler(SenseTopicSampler):
    """After the annealing, a round is 1 sweep over the senses and several over the topics."""

    def _initialize_senses(self, step: SenseStepSettings, token_types: np.ndarray) -> None:
        senses, partition = self.senses, self.partition
        self.sense_step, words = step, partition.corpus.words
        positions = partition.to_corpus_order(np.arange(words.size, dtype=np.int32))
        self.word_ranges: list[WordRange] = []
        best_senses, sampled_senses = [np.zeros(0, np.uint8)], [np.zeros(0, np.uint8)]
        occurrences = samples = slice(0, 0)
        for word_ids, contexts in senses.iter_context_ranges(partition.corpus):
            tokens = contexts.tokens
            best = (token_types[tokens] - senses.type_starts[words[tokens]]).astype(np.uint8)
            best_senses.append(best)
            # A sense for each feature, or for each occurrence if its features share one.
            sampled_senses.append(best.repeat(np.diff(contexts.starts) if step.kappa else 1))
            occurrences = slice(occurrences.stop, occurrences.stop + best.size)
            samples = slice(samples.stop, samples.stop + sampled_senses[-1].size)
            tokens[:] = positions[tokens]
            self.word_ranges.append(WordRange(word_ids, contexts, occurrences, samples))
        del positions
        self.best_senses, self.sampled_senses = map(np.concatenate, (best_senses, sampled_senses))
        self.sense_probabilities = senses.proportions.copy()
        self.topic_sense_probabilities = np.zeros((senses.proportions.size, self.width), np.float32)
        self.topic_sense_probabilities[:, : self.topic_count] = self.sense_probabilities[:, None]
        # The evidence is in partition order, so that the topic step reads it sequentially.
        sizes = np.where(senses.senses_per_word > 1, senses.senses_per_word, 0).astype(np.uint8)
        token_sizes = partition.to_partition_order(sizes[words])
        dtype = np.uint32 if token_sizes.sum(dtype=np.int64) < 2**32 else np.int64
        self.evidence_offsets = np.zeros(words.size + 1, dtype)
        token_sizes.cumsum(dtype=dtype, out=self.evidence_offsets[1:])
        self.evidence = np.zeros(self.evidence_offsets[-1], np.float32)

    def run_sweep(self, sweep_index: int, sweep_count: int) -> None:
        plain_sweep_index = sweep_index - self.count_annealing_sweeps(sweep_count)
        self.has_evidence = plain_sweep_index >= 0
        if self.has_evidence and plain_sweep_index % self.sense_step.sweeps_per_round == 0:
            self.resample_senses(sweep_index)
        super().run_sweep(sweep_index, sweep_count)

    def resample_senses(self, sweep_index: int) -> None:
        eta, kappa = self.sense_step.eta, self.sense_step.kappa or None

        def resample_word_range(word_range: WordRange) -> None:
            words, contexts, occurrences, samples = word_range
            state = SenseState(
                self.token_topics[contexts.tokens],
                self.sampled_senses[samples],
                self.topic_sense_probabilities,
                self.sense_probabilities,
            )
            offsets = self.evidence_offsets[contexts.tokens]
            output = SenseEvidence(offsets, self.evidence, self.best_senses[occurrences])
            entropy = [self.settings.seed, sweep_index, SENSE_RNG_STREAM, words.start, words.stop]
            type_starts, rng = (
                self.senses.type_starts[words.start :],
                np.random.default_rng(entropy),
            )
            sample_senses_given_topics(
                contexts, type_starts, state, self.topic_count, eta, kappa, output, rng
            )

        map_in_threads(resample_word_range, self.word_ranges, self.settings.thread_count)

    def get_token_types(self) -> np.ndarray:
        token_types = self.senses.type_starts.astype(np.int32)[self.partition.to_partition_order()]
        for word_range in self.word_ranges:
            token_types[word_range.contexts.tokens] += self.best_senses[word_range.occurrences]
        return token_types

    def get_state(self) -> dict[str, np.ndarray]:
        return {
            **super().get_state(),
            "likeliest": self.best_senses,
            "sampled": self.sampled_senses,
            "overall": self.sense_probabilities,
            "by_topic": self.topic_sense_probabilities,
            "evidence": self.evidence,
            "rows": self.token_rows,
        }

    def set_state(self, state: dict[str, np.ndarray]) -> None:
        self.best_senses, self.sampled_senses = state["likeliest"], state["sampled"]
        self.sense_probabilities = state["overall"]
        self.topic_sense_probabilities = state["by_topic"]
        self.evidence, self.token_rows = state["evidence"], state["rows"]
        super().set_state(state)

    def export_parameters(self) -> dict[str, np.ndarray]:
        counts = np.zeros_like(self.senses.counts)
        for words, contexts, _, samples in self.word_ranges:
            repeats = 1 if self.sense_step.kappa else np.diff(contexts.starts)
            keys = slice(*self.senses.key_starts[[words.start, words.stop]])
            counts[keys] = count_features(contexts, self.sampled_senses[samples].repeat(repeats))
        sizes = np.bincount(self.get_token_types(), minlength=self.sense_probabilities.size)
        self.senses = replace(self.senses, sizes=sizes, counts=counts)
        return super().export_parameters()


class CoiSampler(AlternatingSampler):
    """LDA over types, where each round reassigns each token its most probable sense."""

    def __init__(
        self, settings: SamplerSettings, corpus: Corpus, senses: Senses, step: SenseStepSettings
    ) -> None:
        token_types = senses.predict_types(corpus, settings.thread_count)
        super().__init__(settings, corpus, senses, token_types)
        self._initialize_senses(step, token_types)

    def resample_senses(self, sweep_index: int) -> None:
        super().resample_senses(sweep_index)
        self.token_rows = self.get_token_types()
        self.rebuild_counts()


class CoxSampler(AlternatingSampler):
    """LDA over words, where a token's topic also generates its context."""

    def __init__(
        self, settings: SamplerSettings, corpus: Corpus, senses: Senses, step: SenseStepSettings
    ) -> None:
        # Words are grouped by their sense count, so that the loop over senses is predictable.
        word_groups = np.minimum(senses.senses_per_word, MAX_WORD_GROUPS) - 1
        super().__init__(settings, corpus, senses, None, word_groups)
        self._initialize_senses(step, senses.predict_types(corpus, settings.thread_count))

    def _sweep_segment(
        self, segment: slice, group: int, totals: np.ndarray, key: np.uint64
    ) -> None:
        tokens, priors = self._get_tokens(segment), self.group_priors[0]
        counts = CountTables(self.doc_topic, self.row_topic, totals[0])
        batch_size, kappa = self.partition.batch_size, self.sense_step.kappa or None
        scratch = get_batch_scratch(self.width)
        if group and self.has_evidence:
            evidence = ContextEvidence(
                self.senses.type_starts,
                self.topic_sense_probabilities,
                self.evidence_offsets[segment],
                self.evidence,
            )
            run_context_sweep(tokens, counts, priors, evidence, kappa, scratch, batch_size, key)
        else:
            run_dense_sweep(tokens, counts, priors, scratch, batch_size, key)
