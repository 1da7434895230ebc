"""Zero-order collapsed variational Bayes (CVB0) for new documents, with the topics fixed.

CVB0 is the Gibbs update with a distribution over topics in place of each draw. It needs no random
numbers and few iterations (Asuncion, Welling, Smyth and Teh, 2009).
"""

import numpy as np

from siyaq.kernels.compilation import kernel
from siyaq.kernels.vectors import LANES, load_vector, splat, store_vector, sum_lanes

MAX_ITERATIONS = 20
CONVERGENCE_TOLERANCE = 0.01  # the fraction of a document's tokens that may still change topic


@kernel
def run_cvb0(
    rows: np.ndarray,
    starts: np.ndarray,
    likelihoods: np.ndarray,
    alphas: np.ndarray,
    proportions: np.ndarray,
) -> None:
    """Fill `proportions`, where p(token `i` | topic) is `likelihoods[rows[i]]`."""
    width, topic_count = alphas.size, proportions.shape[1]
    capacity = 1
    for d in range(len(proportions)):
        capacity = max(capacity, starts[d + 1] - starts[d])
    capacity = min(capacity, len(likelihoods))
    responsibilities = np.empty(capacity * width, np.float32)  # of 1 token of each distinct row
    distinct_rows, frequencies = np.empty(capacity, np.int64), np.empty(capacity, np.float32)
    row_slots = np.zeros(len(likelihoods), np.int32)
    counts, previous_counts = np.empty(width, np.float32), np.empty(width, np.float32)
    weights = np.empty(width, np.float32)
    for d in range(len(proportions)):
        size = 0
        for i in range(starts[d], starts[d + 1]):
            slot = row_slots[rows[i]]
            if slot >= size or distinct_rows[slot] != rows[i]:
                slot = row_slots[rows[i]] = size
                distinct_rows[slot], frequencies[slot] = rows[i], 0
                size += 1
            frequencies[slot] += 1
        counts[:] = 0
        responsibilities[: size * width] = 0
        for iteration in range(MAX_ITERATIONS):
            for k in range(width):
                previous_counts[k] = counts[k]
            for j in range(size):
                row_offset, offset, sums = distinct_rows[j] * width, j * width, splat(0)
                for k in range(0, width, LANES):
                    others = load_vector(counts, k) - load_vector(responsibilities, offset + k)
                    # Ignore document-topic counts in iteration 0, so that token order does not
                    # bias the responsibilities.
                    document_term = others * splat(iteration > 0) + load_vector(alphas, k)
                    weight = document_term * load_vector(likelihoods, row_offset + k)
                    store_vector(weights, k, weight)
                    sums = sums + weight
                mass = sum_lanes(sums)
                scale = splat(1 / mass if mass > 0 else 0)
                for k in range(0, width, LANES):
                    updated = load_vector(weights, k) * scale
                    delta = updated - load_vector(responsibilities, offset + k)
                    store_vector(counts, k, load_vector(counts, k) + delta * splat(frequencies[j]))
                    store_vector(responsibilities, offset + k, updated)
            change = 0.0
            for k in range(topic_count):
                change += abs(counts[k] - previous_counts[k])
            if change <= 2 * CONVERGENCE_TOLERANCE * (starts[d + 1] - starts[d]):
                break
        total = 0.0
        for k in range(topic_count):
            proportions[d, k] = max(counts[k], 0) + alphas[k]
            total += proportions[d, k]
        for k in range(topic_count):
            proportions[d, k] /= total
