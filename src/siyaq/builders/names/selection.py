"""Active selection of the sentences that the teacher labels, which is the costly step."""

import heapq
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from siyaq.annotation.names.model import NameModel
from siyaq.annotation.names.training import compute_tag_probabilities
from siyaq.builders.names.corpora import Row

MIN_SEGMENT_TOKENS, MAX_SEGMENT_TOKENS = 12, 60
REPETITION_DISCOUNT = 0.4  # of a word's value, each time that a selected segment contains it


def select_segments(
    model: NameModel, rows: list[Row], shard_sizes: Mapping[str, int], shard_count: int
) -> Iterator[Row]:
    """Yield parts of sentences that cover the most words of which `model` is uncertain.

    `shard_sizes` has each corpus's number of tokens in a shard. Shard 0 is the most informative.
    """
    for corpus, shard_size in shard_sizes.items():
        segments = [
            segment
            for row in rows
            if row["corpus"] == corpus
            for segment in _split_sentence(row["tokens"])
        ]
        token_count = 0
        for index in _rank_segments(model, segments):
            if (shard := token_count // shard_size) >= shard_count:
                break
            yield {"tokens": segments[index], "corpus": corpus, "shard": shard}
            token_count += len(segments[index])


def _split_sentence(forms: list[str]) -> Iterator[list[str]]:
    start = 0
    for end, form in enumerate(forms, start=1):
        is_break = form in "،,，" or end - start >= MAX_SEGMENT_TOKENS
        if end == len(forms) or (is_break and end - start >= MIN_SEGMENT_TOKENS < len(forms) - end):
            yield forms[start:end]
            start = end


def _rank_segments(model: NameModel, segments: list[list[str]]) -> Iterator[int]:
    sentences = model.encode_sentences(segments)
    forms, bounds = sentences.token_forms, list(pairwise(sentences.offsets.tolist()))
    probabilities = compute_tag_probabilities(
        model.score_tokens(*sentences) / 1.5, sentences.offsets
    )
    uncertainties = 1 - probabilities.max(1) + 0.1 * (1 - probabilities[:, 0])
    values = np.bincount(forms) ** 0.3  # a frequent word is more likely to recur in new text

    def compute_cost(index: int) -> float:
        first, end = bounds[index]
        return -float(uncertainties[first:end] @ values[forms[first:end]]) / (end - first + 6)

    # A segment's gain only falls, so the top of the heap alone needs recomputing.
    heap = [(compute_cost(index), index) for index in range(len(segments))]
    heapq.heapify(heap)
    while heap:
        index = heapq.heappop(heap)[1]
        cost = compute_cost(index)
        if heap and cost > 0.9 * heap[0][0]:
            heapq.heappush(heap, (cost, index))
            continue
        values[forms[slice(*bounds[index])]] *= REPETITION_DISCOUNT
        yield index
