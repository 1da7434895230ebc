"""Sparse document-topic counts: each document lists the few topics that it has.

A list consists of pages, each of 16 topics followed by their counts. A topic occurs once in a list.
With a count of 0, it keeps its position until another topic reuses it or the list is compacted.
"""

from typing import NamedTuple

import numpy as np

from siyaq.kernels.arrays import allocate_aligned_zeros, to_index
from siyaq.kernels.compilation import inlined, kernel
from siyaq.kernels.vectors import LANES, find_equal_lane, load_vector, splat
from siyaq.utils.ragged import compute_offsets

PAGE_SIZE = 2 * LANES  # 1 cache line


class TopicLists(NamedTuple):
    pages: np.ndarray  # uint16
    starts: np.ndarray  # int64 (documents + 1,): offsets into `pages`
    sizes: np.ndarray  # int32 (documents,): the positions in use


def build_topic_lists(
    documents: np.ndarray, topics: np.ndarray, capacities: np.ndarray
) -> TopicLists:
    """Count each token's (document, topic), with room for `capacities[d]` topics in document d."""
    starts = compute_offsets(-(-capacities // LANES) * PAGE_SIZE)
    pages = allocate_aligned_zeros((starts[-1],), np.uint16)
    lists = TopicLists(pages, starts, np.zeros(capacities.size, np.int32))
    _insert_tokens(lists, documents, topics)
    return lists


@inlined
def locate_entry(start: int, position: int) -> np.uint64:
    """Return the offset of a list's topic at `position`; from `start + LANES`, of its count."""
    return to_index(start + position + (position & -LANES))


@inlined
def _find_position(pages: np.ndarray, start: int, size: int, value: int) -> int:
    """Return the first position of a topic, or from `start + LANES` of a count; else `size`."""
    for position in range(0, size, LANES):
        lane = find_equal_lane(load_vector(pages, start + 2 * position), splat(value))
        if lane < LANES:
            return min(position + lane, size)
    return size


@inlined
def insert_token(lists: TopicLists, document: int, topic: int) -> None:
    """Increment the count of `topic` in the list of `document`, which may not have it yet."""
    pages, start = lists.pages, lists.starts[to_index(document)]
    size = np.int64(lists.sizes[to_index(document)])
    position = _find_position(pages, start, size, topic)
    if position == size:
        position = _find_position(pages, start + LANES, size, 0)
    pages[locate_entry(start, position)] = topic
    pages[locate_entry(start + LANES, position)] += 1
    lists.sizes[to_index(document)] = max(size, position + 1)


@kernel
def _insert_tokens(lists: TopicLists, documents: np.ndarray, topics: np.ndarray) -> None:
    for i in range(documents.size):
        insert_token(lists, documents[i], topics[i])


@kernel
def compact_lists(lists: TopicLists) -> None:
    """Remove the topics whose count is 0."""
    pages, starts, sizes = lists
    for document in range(sizes.size):
        start, new_size = starts[document], 0
        for position in range(sizes[document]):
            count = pages[locate_entry(start + LANES, position)]
            pages[locate_entry(start + LANES, position)] = 0
            pages[locate_entry(start, new_size)] = pages[locate_entry(start, position)]
            pages[locate_entry(start + LANES, new_size)] = count
            new_size += count > 0
        sizes[document] = new_size


@kernel
def accumulate_list_counts(lists: TopicLists, doc_topic: np.ndarray) -> None:
    """Add the counts to `doc_topic`, of shape (documents, topics)."""
    pages, starts, sizes = lists
    for document in range(sizes.size):
        start = starts[document]
        for position in range(sizes[document]):
            topic = pages[locate_entry(start, position)]
            doc_topic[document, topic] += pages[locate_entry(start + LANES, position)]


@kernel
def compute_list_histograms(lists: TopicLists, topic_count: int, max_count: int) -> np.ndarray:
    """Return, for each topic, the number of documents that have each positive count."""
    pages, starts, sizes = lists
    histograms = np.zeros((topic_count, max_count + 1), np.int64)
    for document in range(sizes.size):
        start = starts[document]
        for position in range(sizes[document]):
            topic = pages[locate_entry(start, position)]
            histograms[topic, pages[locate_entry(start + LANES, position)]] += 1
    return histograms
