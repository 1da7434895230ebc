"""The concept model's samplers: LDA's sweeps over the tokens' rows, and a resampling of those."""

import numpy as np

from siyaq.corpus import Corpus
from siyaq.kernels.arrays import pad_to_lanes
from siyaq.kernels.lda.state import Priors
from siyaq.kernels.paths import PathAssignments, PathCounts, PathPriors, draw_initial_paths
from siyaq.samplers import priors
from siyaq.samplers.annealing import AnnealingParameters, compute_multilingual_beta
from siyaq.samplers.base import select_count_dtype
from siyaq.samplers.concept_agreement import TopicDocuments
from siyaq.samplers.concept_paths import ConceptPaths
from siyaq.samplers.concept_presence import revise_presence, schedule_tests, select_destinations
from siyaq.samplers.concept_priors import (
    compute_language_alphas,
    estimate_shared_alphas,
    index_document_languages,
    index_word_languages,
)
from siyaq.samplers.lda import DenseSampler, SparseSampler
from siyaq.samplers.partition import BlockPartition, DocumentBlock, TokenPaths
from siyaq.samplers.paths import (
    build_path_table,
    derive_path_key,
    resample_paths,
    should_resample_paths,
)
from siyaq.samplers.seeding import resolve_seed_words
from siyaq.samplers.settings import SamplerSettings

ANNEALING_FRACTION = 0.7  # of the sweeps
PATH_RESAMPLING_INTERVAL = 25  # sweeps; paths change little, and partitioning costs 1 or 2 sweeps


class ConceptSampler(DenseSampler):
    """Given its row, a token's topic is sampled as in LDA, with the row in place of the word.

    With `fixed_alpha_sum`, optimisation changes only the proportions of the alphas.
    `presence[language, topic]` is whether the language's documents can use the topic.
    """

    sort_by_word = False
    max_averaged_sweeps = 60

    def __init__(
        self,
        settings: SamplerSettings,
        corpus: Corpus,
        paths: ConceptPaths,
        fixed_alpha_sum: float | None = None,
    ) -> None:
        self.paths, row_groups = paths, paths.row_groups
        self.path_table = build_path_table(
            words=paths.words,
            rows=paths.rows,
            groups=row_groups[paths.rows],
            weights=paths.weights,
            parents=np.arange(row_groups.size),  # no row has a parent
            prior_totals=np.zeros(row_groups.size),
        )
        self.token_paths = draw_initial_paths(  # in corpus order
            corpus.words, paths.word_offsets, paths.probabilities, derive_path_key(settings.seed, 0)
        )
        word_languages = index_word_languages(corpus.vocabulary)
        self.path_languages = word_languages[paths.words]
        self.document_languages = index_document_languages(corpus, word_languages)
        self.presence = np.ones((word_languages.max() + 1, settings.topic_count), bool)
        seeds, self.is_seeded = resolve_seed_words(corpus, settings.seed_words), ~self.presence
        self.is_seeded[word_languages[seeds.words], seeds.topics] = True
        # A segment has one prior and one row of totals, so it has one language and one row group.
        (self.segment_languages, self.segment_row_groups), path_groups = np.unique(
            [self.path_languages, row_groups[paths.rows]], axis=1, return_inverse=True
        )
        partition = BlockPartition(
            corpus,
            row_groups,
            sort_by_word=self.sort_by_word,
            token_paths=TokenPaths(self.token_paths, paths.rows, path_groups),
            thread_count=settings.thread_count,
        )
        super().__init__(settings, partition, paths.rows[self.token_paths], row_groups, seeds=seeds)
        self.fixed_alpha_sum = fixed_alpha_sum
        self._rescale_alphas()

    def run_sweep(self, sweep_index: int, sweep_count: int) -> None:
        if len(self.presence) > 1 and sweep_index in (tests := schedule_tests(sweep_count)):
            self._withdraw_topics(tests.index(sweep_index))
        super().run_sweep(sweep_index, sweep_count)
        if should_resample_paths(self.path_table, sweep_index, PATH_RESAMPLING_INTERVAL):
            tokens = PathAssignments(self.token_paths, self.get_assignments())
            counts, beta = PathCounts(self.row_topic, self.totals), self.annealing.beta
            path_priors = PathPriors(np.full(self.row_groups.size, beta), self.group_sizes * beta)
            resample_paths(tokens, self.path_table, counts, path_priors, self.settings, sweep_index)
            self._partition_tokens(tokens.topics)

    def count_annealing_sweeps(self, sweep_count: int) -> int:
        return self.settings.limit_to_burn_in(int(sweep_count * ANNEALING_FRACTION))

    def optimize_priors(self) -> None:
        if self.presence.all():
            super().optimize_priors()
        else:
            self.alphas = estimate_shared_alphas(*self._count_tails(), self.alphas, self.presence)
            self._optimize_beta()
        self._rescale_alphas()

    def compute_log_likelihood(self) -> float:
        path_counts = np.zeros(self.paths.words.size, np.int64)
        np.add.at(path_counts, self.token_paths, 1)
        path_term = float((path_counts * np.log(self.paths.weights)).sum())
        return super().compute_log_likelihood() + path_term

    def get_state(self) -> dict[str, np.ndarray]:
        return {**super().get_state(), "paths": self.token_paths, "presence": self.presence}

    def set_state(self, state: dict[str, np.ndarray]) -> None:
        token_topics = self.get_assignments()
        self.token_paths[:], self.presence = state["paths"], state["presence"]
        self._partition_tokens(token_topics)
        super().set_state(state)

    def export_parameters(self) -> dict[str, np.ndarray]:
        row_topic, _ = self._get_observed_counts()
        nonzero = np.nonzero(row_topic)
        return {
            "paths": np.array([self.paths.words, self.paths.rows]),
            "weights": self.paths.weights,
            "groups": self.row_groups,
            "counts": np.array([*nonzero, row_topic[nonzero]], np.int32),
            **({} if self.presence.all() else {"presence": self.presence}),
        }

    def _withdraw_topics(self, test_index: int) -> None:
        """Revise `presence`, and vacate absent topics and displaced documents' main topics."""
        language_rows = np.zeros((len(self.presence), self.row_groups.size), np.int64)
        path_counts = np.bincount(self.token_paths, minlength=self.paths.rows.size)
        np.add.at(language_rows, (self.path_languages, self.paths.rows), path_counts)
        doc_topic = self._get_doc_topic()
        documents = TopicDocuments(
            token_rows=self.paths.rows[self.token_paths],
            starts=self.partition.corpus.starts,
            languages=self.document_languages,
            main_topics=doc_topic.argmax(axis=1),
            language_rows=language_rows,
            topic_count=self.topic_count,
        )
        self.presence, is_displaced = revise_presence(
            documents, self.presence, self.is_seeded, test_index
        )
        if self.presence.all():
            return
        destinations = select_destinations(documents, self.presence, is_displaced, doc_topic)
        is_vacated = ~self.presence[self.document_languages]
        is_vacated[is_displaced, documents.main_topics[is_displaced]] = True
        token_documents = self.partition.token_documents
        is_moved = is_vacated[token_documents, self.token_topics]
        self.token_topics[is_moved] = destinations[token_documents[is_moved]]
        self.rebuild_counts()

    def _get_doc_topic(self) -> np.ndarray:
        """Return a copy of the counts, of shape (documents, topics), even if they are sparse."""
        table = np.zeros((self.lengths.size, self.topic_count), select_count_dtype(self.lengths))
        self.accumulate_doc_topic(table)
        return table

    def _count_tails(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Return, for each language, the topics' tail counts and the documents' lengths."""
        doc_topic, tail_counts, lengths = self._get_doc_topic(), [], []
        for language in range(len(self.presence)):
            # The row of zeros gives the table a maximum even if the language has no document.
            counts = np.pad(doc_topic[self.document_languages == language], ((0, 1), (0, 0)))
            tail_counts.append(priors.compute_column_tail_counts(counts, self.topic_count))
            lengths.append(self.lengths[self.document_languages == language])
        return tail_counts, lengths

    def _compute_document_log_likelihood(self) -> float:
        if self.presence.all():
            return super()._compute_document_log_likelihood()
        language_alphas = compute_language_alphas(self.alphas, self.presence)
        return sum(
            priors.compute_document_log_likelihood(
                tail_counts[alphas > 0], lengths, alphas[alphas > 0]
            )
            for tail_counts, lengths, alphas in zip(
                *self._count_tails(), language_alphas, strict=True
            )
        )

    def _compute_group_priors(self, parameters: AnnealingParameters) -> list[Priors]:
        row_group_priors = super()._compute_group_priors(parameters)
        language_alphas = list(
            map(pad_to_lanes, compute_language_alphas(self.alphas, self.presence))
        )
        return [
            row_group_priors[row_group]._replace(alphas=language_alphas[language])
            for language, row_group in zip(
                self.segment_languages, self.segment_row_groups, strict=True
            )
        ]

    def _select_totals(self, totals: np.ndarray, group: int) -> np.ndarray:
        return totals[self.segment_row_groups[group]]

    def _compute_annealing(self, sweep_index: int, sweep_count: int) -> AnnealingParameters:
        annealing_sweeps = self.count_annealing_sweeps(sweep_count)
        beta = compute_multilingual_beta(sweep_index, annealing_sweeps, self.beta, self.density)
        return AnnealingParameters(beta)

    def _rescale_alphas(self) -> None:
        if self.fixed_alpha_sum is not None:
            self.alphas = self.alphas * (self.fixed_alpha_sum / self.alphas.sum())

    def _partition_tokens(self, token_topics: np.ndarray) -> None:
        """Partition by the current `token_paths`. `token_topics` is in corpus order."""

        def scatter_block(block: DocumentBlock) -> None:
            block.scatter_values(self.paths.rows.take(block.words), self.token_rows)
            block.scatter_values(token_topics[block.tokens], self.token_topics)

        self.partition.partition_tokens(scatter_block)


class SparseConceptSampler(ConceptSampler, SparseSampler):
    """`ConceptSampler` with LDA's sweep for many topics."""

    sort_by_word = True
