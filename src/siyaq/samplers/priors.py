"""The likelihood and the estimation of Dirichlet priors, both from tail counts.

Tail count `j` of a table is the number of its entries that exceed `j`. The log-gamma and digamma
differences of a Dirichlet-multinomial are then sums over `j`, which round alike on every CPU.
"""

from math import lgamma

import numpy as np

from siyaq.kernels.counting import accumulate_histograms
from siyaq.kernels.special_functions import sum_digamma_differences

FIXED_POINT_STEPS = 10
MIN_PRIOR, MAX_PRIOR = 1e-4, 1e3  # a very small corpus would drive a prior to 0 or ∞


def sum_histogram_tails(histograms: np.ndarray) -> np.ndarray:
    """Return the tail counts of `histograms`, along their last axis."""
    return np.cumsum(histograms[..., :0:-1], axis=-1)[..., ::-1]


def compute_tail_counts(counts: np.ndarray) -> np.ndarray:
    """Return the tail counts of a whole table."""
    return sum_histogram_tails(_compute_histograms(counts, per_column=False))[0]


def compute_column_tail_counts(counts: np.ndarray, column_count: int) -> np.ndarray:
    """Return the tail counts of each of the first `column_count` columns."""
    return sum_histogram_tails(_compute_histograms(counts, per_column=True))[:column_count]


def compute_document_log_likelihood(
    tail_counts: np.ndarray, lengths: np.ndarray, alphas: np.ndarray
) -> float:
    """Return the collapsed log p(z), from each topic's `tail_counts` over the documents."""
    log_normalizer = _sum_log_gamma_terms(compute_length_tail_counts(lengths), alphas.sum())
    return _sum_log_gamma_terms(tail_counts, alphas) - log_normalizer


def compute_word_log_likelihood(
    word_topic: np.ndarray, totals: np.ndarray, group_sizes: np.ndarray, beta: float
) -> float:
    """Return log p(w | z). Group g has `group_sizes[g]` words, and `totals[g, k]` tokens in k."""
    log_normalizer = sum(
        lgamma(total + size * beta) - lgamma(size * beta)
        for size, row in zip(group_sizes.tolist(), totals.tolist(), strict=True)
        for total in row
        if total
    )
    return _sum_log_gamma_terms(compute_tail_counts(word_topic), beta) - log_normalizer


def estimate_alphas(tail_counts: np.ndarray, lengths: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """Return each topic's alpha, by the fixed-point iteration of Minka (2000) from `alphas`."""
    length_tail_counts = compute_length_tail_counts(lengths)
    for _ in range(FIXED_POINT_STEPS):
        denominator = sum_digamma_terms(length_tail_counts, alphas.sum())
        ratio = sum_digamma_terms(tail_counts, alphas) / denominator
        alphas = np.clip(alphas * ratio, MIN_PRIOR, MAX_PRIOR)
    return alphas


def estimate_beta(
    word_topic: np.ndarray, totals: np.ndarray, group_sizes: np.ndarray, beta: float
) -> float:
    """Return the symmetric beta likewise, with groups as in `compute_word_log_likelihood`."""
    tail_counts = compute_tail_counts(word_topic)
    for _ in range(FIXED_POINT_STEPS):
        denominator = sum(
            size * sum_digamma_differences(row.astype(np.int64), size * beta)
            for size, row in zip(group_sizes.tolist(), totals, strict=True)
        )
        estimate = beta * sum_digamma_terms(tail_counts, beta) / denominator
        beta = float(np.clip(estimate, MIN_PRIOR, MAX_PRIOR))
    return beta


def _compute_histograms(counts: np.ndarray, per_column: bool) -> np.ndarray:
    histograms = np.zeros((counts.shape[1] if per_column else 1, int(counts.max()) + 1), np.int64)
    accumulate_histograms(np.ascontiguousarray(counts), histograms, per_column)
    return histograms


def compute_length_tail_counts(lengths: np.ndarray) -> np.ndarray:
    """Return the tail counts of the documents' `lengths`."""
    return sum_histogram_tails(np.bincount(lengths))


def _sum_log_gamma_terms(tail_counts: np.ndarray, prior: np.ndarray | float) -> float:
    """Return the sum of log Γ(count + prior) − log Γ(prior), with a prior for each row."""
    logarithms = np.log(np.add.outer(prior, np.arange(tail_counts.shape[-1])))
    return float((tail_counts * logarithms).sum())


def sum_digamma_terms(tail_counts: np.ndarray, prior: np.ndarray | float) -> np.ndarray:
    """Return each row's sum of ψ(count + prior) − ψ(prior)."""
    return (tail_counts / np.add.outer(prior, np.arange(tail_counts.shape[-1]))).sum(axis=-1)
