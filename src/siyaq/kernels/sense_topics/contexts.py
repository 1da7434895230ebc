"""The likelihood of a token's context in each topic, for COX's topic step and for inference.

A type is a (word, sense) pair, and π_zs is the probability of sense s in topic z.
"""

from typing import NamedTuple

import numpy as np

from siyaq.kernels.arrays import to_index
from siyaq.kernels.categorical import (
    TOKEN_BATCH_SIZE,
    BatchScratch,
    draw_batch,
    store_sums,
    store_totals,
)
from siyaq.kernels.compilation import inlined, kernel
from siyaq.kernels.lda.state import (
    TOKENS_PER_INVERSION,
    CountTables,
    Priors,
    TokenArrays,
    invert_totals,
    locate_upcoming_counts,
    prefetch_counts,
    update_counts,
)
from siyaq.kernels.vectors import (
    LANES,
    disable_unrolling,
    load_vector,
    prefetch,
    splat,
    store_vector,
    sum_lanes,
)


class ContextEvidence(NamedTuple):
    """The output of the sense step, as the topic step reads it."""

    type_starts: np.ndarray  # int64 (words + 1,)
    topic_sense_probabilities: np.ndarray  # float32 (types, width): π_zs
    offsets: np.ndarray  # (tokens,): into `values`
    # float32, for each sense of each token: p(context | s) if κ is 0, else its feature count n_s
    values: np.ndarray


class AmbiguousTokens(NamedTuple):
    """The tokens whose word has several senses."""

    indices: np.ndarray  # (occurrences,)
    type_starts: np.ndarray  # (occurrences,)
    type_ends: np.ndarray  # (occurrences,)
    sense_weights: np.ndarray  # float32 (occurrences, senses)


@inlined
def _marginalize_senses(
    output: np.ndarray,
    probabilities: np.ndarray,
    start_type: int,
    end_type: int,
    evidence: np.ndarray,
    offset: int,
) -> None:
    """Compute Σ_s π_zs · p(context | s), for a context that has a single sense."""
    for k in range(0, output.size, LANES):
        mixture = splat(0)
        for type_id in range(start_type, end_type):
            weight = splat(evidence[to_index(offset + type_id - start_type)])
            mixture = mixture + load_vector(probabilities, type_id * output.size + k) * weight
        store_vector(output, k, mixture)


@inlined
def _multiply_rising_factorials(
    output: np.ndarray,
    probabilities: np.ndarray,
    start_type: int,
    end_type: int,
    evidence: np.ndarray,
    offset: int,
    kappa: float,
) -> None:
    """Compute Π_s (κ π_zs)^(n_s) in rising factorials, rescaled at each step to fit float32."""
    for k in range(0, output.size, LANES):
        store_vector(output, k, splat(1))
    total = np.float32(1)
    for type_id in range(start_type, end_type):
        for n in range(int(evidence[to_index(offset + type_id - start_type)])):
            scale, sums = splat(np.float32(1) / total), splat(0)
            for k in range(0, output.size, LANES):
                prior = load_vector(probabilities, type_id * output.size + k) * splat(kappa)
                product = load_vector(output, k) * scale * (prior + splat(n))
                store_vector(output, k, product)
                sums = sums + product
            total = sum_lanes(sums)


@kernel
def mix_type_emissions(
    likelihoods: np.ndarray, emissions: np.ndarray, tokens: AmbiguousTokens
) -> None:
    """Set each token's row of `likelihoods` to the weighted sum of its types' `emissions`."""
    indices, starts, ends, weights = tokens
    for j, token in enumerate(indices):
        _marginalize_senses(likelihoods[token], emissions, starts[j], ends[j], weights[j], 0)


@kernel
def run_context_sweep(
    tokens: TokenArrays,
    counts: CountTables,
    priors: Priors,
    senses: ContextEvidence,
    kappa: float | None,
    scratch: BatchScratch,
    batch_size: int,
    key: np.uint64,
) -> None:
    """Run the dense sweep with each context's likelihood as a factor. `kappa` is None for 0."""
    documents, rows, topics = tokens
    doc_topic, row_topic, totals = counts
    alphas, betas, beta_total, _, last_topic = priors
    type_starts, probabilities, offsets, evidence = senses
    width = totals.size
    inverse_totals, context_terms = scratch.inverse_totals, np.empty(width, np.float32)
    disable_unrolling()
    for start in range(0, documents.size, batch_size):
        size = min(batch_size, documents.size - start)
        update_counts(tokens, counts, start, start + size, -1)
        if batch_size == 1 or start % TOKENS_PER_INVERSION == 0:
            invert_totals(inverse_totals, totals, beta_total)
        for slot in range(size):
            i = to_index(start + slot)
            start_type = type_starts[to_index(rows[i])]
            end_type = type_starts[to_index(rows[i] + 1)]
            upcoming = to_index(min(start + slot + TOKEN_BATCH_SIZE, documents.size - 1))
            upcoming_word = to_index(rows[upcoming])
            prefetch_end = type_starts[upcoming_word + to_index(1)] * width
            for offset in range(type_starts[upcoming_word] * width, prefetch_end, LANES):
                prefetch(probabilities, offset)
            beta = splat(betas[to_index(rows[i])])
            if kappa is not None:
                _multiply_rising_factorials(
                    context_terms, probabilities, start_type, end_type, evidence, offsets[i], kappa
                )
            else:
                _marginalize_senses(
                    context_terms, probabilities, start_type, end_type, evidence, offsets[i]
                )
            upcoming_counts, mass = locate_upcoming_counts(tokens, i, width), splat(0)
            for k in range(0, width, LANES):
                prefetch_counts(counts, upcoming_counts, k)
                smoothed = load_vector(row_topic, rows[i] * width + k) + beta
                word_term = smoothed * load_vector(inverse_totals, k)
                document_counts = load_vector(doc_topic, documents[i] * width + k)
                weights = (document_counts + load_vector(alphas, k)) * word_term
                mass = mass + weights * load_vector(context_terms, k)
                store_sums(scratch, slot, k, mass)
            store_totals(scratch, slot, mass)
        draw_batch(scratch, topics, start, size, last_topic, key)
        update_counts(tokens, counts, start, start + size, 1)
