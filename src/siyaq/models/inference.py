"""The topic proportions of new documents, with the topics fixed."""

import numpy as np

from siyaq.kernels.arrays import pad_to_lanes
from siyaq.kernels.inference import run_cvb0
from siyaq.utils.parallel import map_in_threads
from siyaq.utils.ragged import split_into_batches

TOKENS_PER_TASK = 50_000


def infer_topic_proportions(
    token_rows: np.ndarray,
    starts: np.ndarray,
    likelihoods: np.ndarray,
    alphas: np.ndarray,
    thread_count: int = 1,
) -> np.ndarray:
    """Return float32 proportions of shape (documents, topics), by CVB0.

    `starts` has the documents' token offsets. p(token `i` | topic) is `likelihoods[token_rows[i]]`.
    """
    is_used = np.zeros(len(likelihoods), bool)
    is_used[token_rows] = True
    rows = (np.cumsum(is_used, dtype=np.int32) - 1)[token_rows]
    used_likelihoods, padded_alphas = pad_to_lanes(likelihoods[is_used]), pad_to_lanes(alphas)
    proportions = np.empty((starts.size - 1, alphas.size), np.float32)

    def infer_batch(document_range: tuple[int, int]) -> None:
        first, end = document_range
        batch_starts = starts[first : end + 1]
        run_cvb0(rows, batch_starts, used_likelihoods, padded_alphas, proportions[first:end])

    map_in_threads(infer_batch, split_into_batches(starts, TOKENS_PER_TASK), thread_count)
    return proportions
