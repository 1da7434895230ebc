"""The throughput of LDA's sweeps against the CPU's limit, in million tokens/s on 1 thread.

The limit is the arithmetic of weighting every topic, or a document's listed topics, on counts that
stay in the L1 cache: no draw, no update and no memory stall.
"""

import argparse

import numpy as np

import siyaq
from benchmarks.harness import build_default_corpus, print_table, time_call
from siyaq.corpus import Corpus
from siyaq.kernels.arrays import allocate_aligned_zeros
from siyaq.kernels.categorical import TOKEN_BATCH_SIZE, BatchScratch, get_batch_scratch, store_sums
from siyaq.kernels.compilation import kernel
from siyaq.kernels.lda.topic_lists import PAGE_SIZE
from siyaq.kernels.vectors import LANES, gather_vector, load_vector, splat
from siyaq.samplers.lda import DenseSampler, SparseSampler

SWEEP_COUNT = 30
REPEATS = 4


@kernel
def _compute_dense_weights(
    doc_counts: np.ndarray, word_counts: np.ndarray, scratch: BatchScratch, token_count: int
) -> float:
    """Process one batch repeatedly, with as many vectors as a sweep has."""
    for _ in range(token_count // TOKEN_BATCH_SIZE):
        for slot in range(TOKEN_BATCH_SIZE):
            mass = splat(0)
            for k in range(0, scratch.inverse_totals.size, LANES):
                factor = load_vector(scratch.inverse_totals, k)
                word_term = (load_vector(word_counts, k + slot * LANES) + splat(0.01)) * factor
                document_term = load_vector(doc_counts, k + slot * LANES) + factor
                mass = mass + document_term * word_term
                store_sums(scratch, slot, k & LANES, mass)
    return scratch.sums.sum()


@kernel
def _compute_sparse_weights(
    pages: np.ndarray, word_terms: np.ndarray, scratch: BatchScratch, page_count: int
) -> float:
    for _ in range(page_count // TOKEN_BATCH_SIZE):
        for slot in range(TOKEN_BATCH_SIZE):
            word_term = gather_vector(pages, slot * PAGE_SIZE, word_terms, 0)
            store_sums(scratch, slot, 0, load_vector(pages, slot * PAGE_SIZE + LANES) * word_term)
    return scratch.sums.sum()


def measure_dense_limit(sampler: DenseSampler) -> float:
    """Return seconds per sweep."""
    shape = (sampler.width + TOKEN_BATCH_SIZE * LANES,)
    counts = [allocate_aligned_zeros(shape, dtype) for dtype in (np.uint16, np.int32)]
    arguments = *counts, get_batch_scratch(sampler.width)
    token_count = sampler.token_topics.size
    return min(
        time_call(_compute_dense_weights, *arguments, token_count)[0] for _ in range(REPEATS)
    )


def measure_sparse_limit(sampler: SparseSampler) -> float:
    """Return seconds per sweep."""
    rng = np.random.default_rng(1)
    pages = rng.integers(sampler.width, size=TOKEN_BATCH_SIZE * PAGE_SIZE, dtype=np.uint16)
    page_count = -(-sampler.lists.sizes // LANES) @ sampler.lengths
    arguments = pages, np.ones(sampler.width, np.float32), get_batch_scratch(LANES), page_count
    return min(time_call(_compute_sparse_weights, *arguments)[0] for _ in range(REPEATS))


def measure_throughput(corpus: Corpus, topic_count: int, sampler_name: str) -> list[str]:
    """Return the throughput of a chain's last sweeps, and its limit."""
    model = siyaq.LDA(topic_count, sampler=sampler_name, optimize_interval=0)
    model.iterations = SWEEP_COUNT
    sampler = model._create_sampler(corpus, corpus.get_content_order())
    times = [time_call(sampler.run_sweep, index, SWEEP_COUNT)[0] for index in range(SWEEP_COUNT)]
    limit = (measure_sparse_limit if sampler_name == "sparse" else measure_dense_limit)(sampler)
    return [
        f"{corpus.words.size / seconds / 1e6:.0f}" for seconds in (np.median(times[-5:]), limit)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="reuters21578")
    parser.add_argument("--topics", nargs="+", type=int, default=[20, 100, 500, 1000])
    options = parser.parse_args()
    corpus = build_default_corpus(options.corpus)
    rows = (
        [k, *measure_throughput(corpus, k, "dense"), *measure_throughput(corpus, k, "sparse")]
        for k in options.topics
    )
    print_table(["Topics", "Dense", "Upper bound", "Sparse", "Upper bound"], rows)


if __name__ == "__main__":
    main()
