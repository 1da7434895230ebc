"""The arrays that LDA's sweeps take, and the steps that the sweeps share.

A row is a word, or what a model substitutes for it. A table has `width` columns: the topics,
zero-padded to whole vectors.
"""

from typing import NamedTuple

import numpy as np

from siyaq.kernels.arrays import to_index
from siyaq.kernels.categorical import TOKEN_BATCH_SIZE
from siyaq.kernels.compilation import inlined
from siyaq.kernels.vectors import (
    LANES,
    Vector,
    approximate_power,
    load_vector,
    prefetch,
    splat,
    store_vector,
)

# Topic totals are large, and change too little to invert them more often.
TOKENS_PER_INVERSION = 32 * TOKEN_BATCH_SIZE
PREFETCH_DISTANCE = 2 * TOKEN_BATCH_SIZE  # tokens


class TokenArrays(NamedTuple):
    documents: np.ndarray  # int32 (tokens,)
    rows: np.ndarray  # (tokens,)
    topics: np.ndarray  # uint16 (tokens,)


class CountTables(NamedTuple):
    doc_topic: np.ndarray  # uint16 or int32 (documents, width)
    row_topic: np.ndarray  # int32 (rows, width)
    totals: np.ndarray  # int32 (width,)


class Priors(NamedTuple):
    """The priors of one sweep, after annealing."""

    alphas: np.ndarray  # float32 (width,)
    betas: np.ndarray  # float32 (rows,)
    beta_total: np.float32
    inverse_temperature: np.float32  # the exponent of p(word | topic)
    last_topic: int


@inlined
def temper_probabilities(probabilities: Vector, inverse_temperature: np.float32) -> Vector:
    """Raise `probabilities` to `inverse_temperature`, up to a constant factor. 1 is exact."""
    if inverse_temperature == 1:
        return probabilities
    return approximate_power(probabilities, inverse_temperature)


@inlined
def invert_totals(inverse_totals: np.ndarray, totals: np.ndarray, prior_total: np.float32) -> None:
    for k in range(0, totals.size, LANES):
        store_vector(inverse_totals, k, splat(1) / (load_vector(totals, k) + splat(prior_total)))


@inlined
def update_counts(
    tokens: TokenArrays, counts: CountTables, start: int, end: int, delta: int
) -> None:
    """Add `delta`, 1 or -1, to the counts of the tokens in [`start`, `end`)."""
    documents, rows, topics = tokens
    doc_topic, row_topic, totals = counts
    for i in range(to_index(start), to_index(end)):
        topic = topics[i]
        doc_topic[to_index(documents[i]), topic] += delta
        row_topic[to_index(rows[i]), topic] += delta
        totals[topic] += delta


@inlined
def locate_upcoming_counts(tokens: TokenArrays, token: int, width: int) -> tuple[int, int]:
    """Return the offsets of the document and row `PREFETCH_DISTANCE` tokens after `token`."""
    upcoming = min(token + to_index(PREFETCH_DISTANCE), to_index(tokens.rows.size - 1))
    return tokens.documents[upcoming] * width, tokens.rows[upcoming] * width


@inlined
def prefetch_counts(counts: CountTables, offsets: tuple[int, int], k: int) -> None:
    """Prefetch the counts from topic `k`, at the result of `locate_upcoming_counts`."""
    prefetch(counts.doc_topic, offsets[0] + k)
    prefetch(counts.row_topic, offsets[1] + k)
