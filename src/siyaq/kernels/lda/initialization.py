"""The initial topics of documents that are added to a running chain."""

from typing import NamedTuple

import numpy as np

from siyaq.kernels.arrays import allocate_aligned_floats
from siyaq.kernels.categorical import find_category
from siyaq.kernels.compilation import inlined, kernel
from siyaq.kernels.lda.state import Priors, invert_totals
from siyaq.kernels.rng import draw_uniform
from siyaq.kernels.vectors import LANES, load_vector, prefetch, splat, store_vector, sum_lanes

PREFETCH_DISTANCE = 3  # tokens


class NewDocuments(NamedTuple):
    words: np.ndarray  # int32: the tokens of the whole corpus
    word_starts: np.ndarray  # int64 (documents,): offsets into `words`
    topics: np.ndarray  # uint16: the output
    topic_starts: np.ndarray  # int64 (documents + 1,): offsets into `topics`


@kernel
def draw_initial_topics(
    documents: NewDocuments,
    row_topic: np.ndarray,
    totals: np.ndarray,
    priors: Priors,
    key: np.uint64,
) -> None:
    """Draw topics as a sweep would, with n_dk estimated from the words' topic posteriors."""
    words, word_starts, topics, topic_starts = documents
    width = totals.size
    inverse_totals, scores = allocate_aligned_floats(width), allocate_aligned_floats(width)
    sums = allocate_aligned_floats(width)
    invert_totals(inverse_totals, totals, priors.beta_total)
    inverse_totals[priors.last_topic + 1 :] = 0
    for d in range(word_starts.size):
        document = words[word_starts[d] : word_starts[d] + topic_starts[d + 1] - topic_starts[d]]
        scores[:] = 0
        for n, word in enumerate(document):
            upcoming_word = document[min(n + PREFETCH_DISTANCE, document.size - 1)]
            _accumulate_topic_posterior(
                scores, row_topic, word, priors.betas[word], inverse_totals, sums, upcoming_word
            )
        _convert_scores_to_factors(scores, document.size, priors.alphas, inverse_totals)
        for n, word in enumerate(document):
            beta, mass, i = splat(priors.betas[word]), splat(0), topic_starts[d] + n
            for k in range(0, width, LANES):
                smoothed = load_vector(row_topic, word * width + k) + beta
                mass = mass + smoothed * load_vector(scores, k)
                store_vector(sums, k, mass)
            drawn = find_category(sums, width, draw_uniform(key, i) * sum_lanes(mass))
            topics[i] = min(drawn, priors.last_topic)


@inlined
def _accumulate_topic_posterior(
    scores: np.ndarray,
    row_topic: np.ndarray,
    word: int,
    beta: float,
    inverse_totals: np.ndarray,
    scratch: np.ndarray,
    upcoming_word: int,
) -> None:
    """Add p(`word` | k), normalised over k, to `scores`, and prefetch `upcoming_word`."""
    width, mass = scores.size, splat(0)
    for k in range(0, width, LANES):
        prefetch(row_topic, upcoming_word * width + k)
        smoothed = load_vector(row_topic, word * width + k) + splat(beta)
        weights = smoothed * load_vector(inverse_totals, k)
        store_vector(scratch, k, weights)
        mass = mass + weights
    scale = splat(1 / sum_lanes(mass))
    for k in range(0, width, LANES):
        store_vector(scores, k, load_vector(scores, k) + load_vector(scratch, k) * scale)


@inlined
def _convert_scores_to_factors(
    scores: np.ndarray, length: int, alphas: np.ndarray, inverse_totals: np.ndarray
) -> None:
    """Replace `scores` by (n_dk + alpha_k) · `inverse_totals`, with n_dk ∝ score⁴."""
    mass = splat(0)
    for k in range(0, scores.size, LANES):
        squares = load_vector(scores, k) * load_vector(scores, k)
        store_vector(scores, k, squares * squares)
        mass = mass + load_vector(scores, k)
    scale = splat(length / sum_lanes(mass))
    for k in range(0, scores.size, LANES):
        document_term = load_vector(scores, k) * scale + load_vector(alphas, k)
        store_vector(scores, k, document_term * load_vector(inverse_totals, k))
