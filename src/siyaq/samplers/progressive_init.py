"""LDA's initial topics, fitted on samples of the corpus that double in size.

Topics form within a few sweeps and then change ever more slowly, as the other tokens constrain
each token. They stay mobile longest in a small sample, where sweeps also cost least. So a chain
runs on a few documents per topic, then on twice as many, and so on. The tokens of added documents
are drawn from the topics fitted so far.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from siyaq.corpus import Corpus
from siyaq.kernels.lda.initialization import NewDocuments, draw_initial_topics
from siyaq.kernels.rng import derive_rng_keys
from siyaq.samplers.annealing import (
    ChainShape,
    compute_initialization_parameters,
    count_initialization_sweeps,
    count_lda_annealing_sweeps,
)
from siyaq.samplers.lda import DenseSampler, SparseSampler
from siyaq.samplers.partition import BlockPartition
from siyaq.samplers.seeding import apply_seed_words, resolve_seed_words
from siyaq.samplers.settings import SamplerSettings
from siyaq.utils.logging import create_progress_bar
from siyaq.utils.parallel import map_in_threads
from siyaq.utils.ragged import compute_offsets, gather_segments, split_into_batches

MIN_DOCUMENTS_PER_TOPIC, MIN_TOKENS_PER_TOPIC = 1.5, 60  # in the first stage
MAX_RUN_LENGTH = 200  # tokens
TOKENS_PER_TASK = 50_000
RNG_STREAM = 2**32  # above any sweep index


def create_lda_sampler(
    corpus: Corpus, document_order: np.ndarray, settings: SamplerSettings, is_sparse: bool
) -> DenseSampler:
    """Return an initialised sampler over the documents of `corpus` in `document_order`."""
    seeds = resolve_seed_words(corpus, settings.seed_words)
    if settings.seed_words:  # `apply_seed_words` reads the documents in the sampler's order
        corpus, document_order = corpus.take(document_order), np.arange(len(corpus))

    def create_sampler(
        sample: Corpus, token_topics: np.ndarray, order: np.ndarray | None = None
    ) -> DenseSampler:
        partition = BlockPartition(
            sample,
            sort_by_word=is_sparse,
            document_order=order,
            thread_count=settings.thread_count,
            force_batched_sampling=sample is not corpus,
        )
        token_topics = partition.to_partition_order(apply_seed_words(sample, token_topics, seeds))
        sampler_class = SparseSampler if is_sparse else DenseSampler
        return sampler_class(settings, partition, seeds=seeds, token_topics=token_topics)

    # No local variable holds the topics, so that they are freed as soon as they are reordered.
    return create_sampler(
        corpus, initialize_topics(corpus, document_order, settings, create_sampler), document_order
    )


def initialize_topics(
    corpus: Corpus,
    document_order: np.ndarray,
    settings: SamplerSettings,
    create_sampler: Callable[[Corpus, np.ndarray], DenseSampler],
) -> np.ndarray:
    """Return a topic for each token of the documents, taken in `document_order`.

    `create_sampler` takes the documents of a stage and their tokens' topics.
    """
    # Chains that started from the same documents would agree for that reason alone.
    permutation = np.random.default_rng([settings.seed, RNG_STREAM]).permutation(len(corpus))
    documents = document_order[permutation]
    starts = compute_offsets(corpus.lengths[documents])
    stage_sizes = _compute_stage_sizes(starts, settings.topic_count)
    token_topics = np.empty(starts[-1], np.uint16)
    first_token_count = starts[stage_sizes[0]]
    token_topics[:first_token_count] = _assign_topics_round_robin(
        first_token_count, settings.topic_count, settings.seed
    )
    density = starts[-1] / (len(corpus.vocabulary) * settings.topic_count)
    annealing_sweeps = count_lda_annealing_sweeps(settings, settings.iterations, starts[-1])
    shape = ChainShape(density, starts[-1] / len(corpus), settings.topic_count, annealing_sweeps)
    parameters = compute_initialization_parameters(settings.beta, shape)
    sweep_count = count_initialization_sweeps(settings.iterations, shape)
    with create_progress_bar(
        "Initialising topics", sweep_count * sum(stage_sizes[:-1]), enabled=settings.show_progress
    ) as progress_bar:
        for size, next_size in pairwise(stage_sizes):
            stage_topics = token_topics[: starts[size]]
            sampler = create_sampler(corpus.take(documents[:size]), stage_topics)
            for sweep_index in range(sweep_count):
                sampler.run_annealed_sweep(RNG_STREAM * size + sweep_index, parameters)
                progress_bar.update(size)
            stage_topics[:] = sampler.finalize_assignments()
            new_topics = token_topics[starts[size] : starts[next_size]]
            _draw_new_topics(sampler, corpus, documents[size:next_size], new_topics)
            del sampler  # before the next, larger one is created
    return gather_segments(token_topics, starts, np.argsort(permutation))


def _compute_stage_sizes(starts: np.ndarray, topic_count: int) -> list[int]:
    """Return the document count of each stage: ..., 25%, 50% and 100% of the corpus."""
    sizes = [starts.size - 1]
    min_size = max(
        MIN_DOCUMENTS_PER_TOPIC * topic_count,
        int(starts.searchsorted(MIN_TOKENS_PER_TOPIC * topic_count)),
    )
    while (half := sizes[0] // 2) >= min_size:
        sizes.insert(0, half)
    return sizes


def _assign_topics_round_robin(token_count: int, topic_count: int, seed: int) -> np.ndarray:
    """Assign runs of consecutive tokens evenly, so that each topic starts as a few passages."""
    run_length = max(1, min(MAX_RUN_LENGTH, token_count // topic_count))
    run_topics = np.arange(-(-token_count // run_length)) % topic_count
    shuffled = np.random.default_rng(seed).permutation(run_topics)
    return shuffled.astype(np.uint16).repeat(run_length)[:token_count]


def _draw_new_topics(
    sampler: DenseSampler, corpus: Corpus, documents: np.ndarray, output: np.ndarray
) -> None:
    """Fill `output` with topics for the tokens of `documents`, which `sampler` has not seen."""
    word_starts = corpus.starts[documents]
    starts = compute_offsets(corpus.starts[documents + 1] - word_starts)
    (key,) = derive_rng_keys([sampler.settings.seed, RNG_STREAM, documents.size])
    totals, priors = sampler.totals[0], sampler.group_priors[0]

    def draw_batch_topics(document_range: tuple[int, int]) -> None:
        first, end = document_range
        batch = NewDocuments(corpus.words, word_starts[first:end], output, starts[first : end + 1])
        draw_initial_topics(batch, sampler.row_topic, totals, priors, key)

    batches = split_into_batches(starts, TOKENS_PER_TASK)
    map_in_threads(draw_batch_topics, batches, sampler.settings.thread_count)
