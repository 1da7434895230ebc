"""LDA's sweep for few topics. It resamples each token of document d and word w from

p(k) ∝ (n_dk + alpha_k) · (n_wk + beta) / (n_k + vocabulary size · beta).
"""

import numpy as np

from siyaq.kernels.arrays import to_index
from siyaq.kernels.categorical import BatchScratch, draw_batch, store_sums, store_totals
from siyaq.kernels.compilation import kernel
from siyaq.kernels.lda.state import (
    TOKENS_PER_INVERSION,
    CountTables,
    Priors,
    TokenArrays,
    invert_totals,
    locate_upcoming_counts,
    prefetch_counts,
    temper_probabilities,
    update_counts,
)
from siyaq.kernels.vectors import LANES, disable_unrolling, load_vector, splat


@kernel
def run_dense_sweep(
    tokens: TokenArrays,
    counts: CountTables,
    priors: Priors,
    scratch: BatchScratch,
    batch_size: int,
    key: np.uint64,
) -> None:
    """Resample `tokens` by weighting every topic. The chain is exact if `batch_size` is 1."""
    documents, rows, topics = tokens
    doc_topic, row_topic, totals = counts
    alphas, betas, beta_total, inverse_temperature, last_topic = priors
    width, inverse_totals = totals.size, scratch.inverse_totals
    disable_unrolling()
    for start in range(0, documents.size, batch_size):
        size = min(batch_size, documents.size - start)
        update_counts(tokens, counts, start, start + size, -1)
        if batch_size == 1 or start % TOKENS_PER_INVERSION == 0:
            invert_totals(inverse_totals, totals, beta_total)
        for slot in range(size):
            i = to_index(start + slot)
            doc_offset, row_offset = documents[i] * width, rows[i] * width
            upcoming = locate_upcoming_counts(tokens, i, width)
            beta, mass = splat(betas[to_index(rows[i])]), splat(0)
            for k in range(0, width, LANES):
                prefetch_counts(counts, upcoming, k)
                smoothed = load_vector(row_topic, row_offset + k) + beta
                word_term = smoothed * load_vector(inverse_totals, k)
                document_term = load_vector(doc_topic, doc_offset + k) + load_vector(alphas, k)
                mass = mass + document_term * temper_probabilities(word_term, inverse_temperature)
                store_sums(scratch, slot, k, mass)
            store_totals(scratch, slot, mass)
        draw_batch(scratch, topics, start, size, last_topic, key)
        update_counts(tokens, counts, start, start + size, 1)
