"""Approximate mathematical functions whose results are identical on every CPU, unlike NumPy's."""

import numpy as np

from siyaq.kernels.compilation import kernel

EXACT_DIGAMMA_TERMS = 64  # from here on, ψ(x) ≈ log(x − ½) is accurate to 1e-5


def raise_to_power(values: np.ndarray, exponent: float) -> np.ndarray:
    """Return positive float32 `values` to `exponent`, within 10%: bits approximate a logarithm."""
    one = np.float32(1).view(np.int32)
    logarithms = (values.view(np.int32) - one) >> 10
    return (logarithms * round(1024 * exponent) + one).view(np.float32)


@kernel
def sum_digamma_differences(counts: np.ndarray, prior: float) -> float:
    """Return the sum of ψ(count + prior) − ψ(prior), for counts too large for a histogram."""
    total = 0.0
    for count in counts:
        term_count = min(count, EXACT_DIGAMMA_TERMS)
        for j in range(term_count):
            total += 1 / (prior + j)
        if count > term_count:
            ratio = (prior + count - 0.5) / (prior + term_count - 0.5)
            total += np.float64(np.float32(np.log(ratio)))  # the last digits differ between CPUs
    return total
