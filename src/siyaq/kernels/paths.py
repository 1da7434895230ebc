"""The sampling of paths given topics, for words that have several paths in `concept` and `tree`."""

from typing import NamedTuple

import numpy as np

from siyaq.kernels.arrays import to_index
from siyaq.kernels.compilation import inlined, kernel
from siyaq.kernels.rng import draw_uniform
from siyaq.kernels.vectors import prefetch

SCAN_CHUNK_SIZE = 4096  # tokens that are scanned for ambiguous ones before those are drawn
PREFETCH_DISTANCE = 8  # tokens


class PathTable(NamedTuple):
    """A path ascends from a row of counts to its group's totals. Its weight in topic k is

        weight · Π (n_k + prior) / (the parent row's n_k + its total prior)

    over the rows that it passes, where the group's totals come last.
    """

    starts: np.ndarray  # uint32 (paths,): the path's word has the paths `starts[p]:ends[p]`
    ends: np.ndarray  # uint32 (paths,)
    rows: np.ndarray  # uint32 (paths,)
    groups: np.ndarray  # uint32 (paths,)
    weights: np.ndarray  # float64 (paths,)
    parents: np.ndarray  # uint32 (rows,): the row itself if its group's totals come next
    prior_totals: np.ndarray  # float64 (rows,): the sum of the children's priors


class PathAssignments(NamedTuple):
    paths: np.ndarray  # (tokens,)
    topics: np.ndarray  # uint16 (tokens,)


class PathCounts(NamedTuple):
    row_topic: np.ndarray  # int32 (rows, padded topics)
    group_topic: np.ndarray  # int32 (groups, padded topics)


class PathPriors(NamedTuple):
    by_row: np.ndarray  # float64 (rows,)
    by_group: np.ndarray  # float64 (groups,)


@kernel
def draw_initial_paths(
    words: np.ndarray, path_offsets: np.ndarray, probabilities: np.ndarray, key: np.uint64
) -> np.ndarray:
    """Draw one of its word's paths for each token, by `probabilities`."""
    paths = np.empty_like(words)
    for i in range(words.size):
        path, last_path = path_offsets[words[i]], path_offsets[words[i] + 1] - 1
        remainder = np.float64(draw_uniform(key, i))
        while path < last_path and remainder > probabilities[path]:
            remainder -= probabilities[path]
            path += 1
        paths[i] = path
    return paths


@inlined
def _update_counts(table: PathTable, counts: PathCounts, path: int, topic: int, delta: int) -> None:
    row_topic, group_topic = counts
    row = table.rows[path]
    group_topic[table.groups[path], topic] += delta
    row_topic[row, topic] += delta
    while table.parents[row] != row:
        row = table.parents[row]
        row_topic[row, topic] += delta


@inlined
def _compute_path_weight(
    table: PathTable, counts: PathCounts, priors: PathPriors, path: int, topic: int
) -> float:
    row_topic, group_topic = counts
    row, group = table.rows[path], table.groups[path]
    weight = table.weights[path] * (row_topic[row, topic] + priors.by_row[row])
    while table.parents[row] != row:
        row = table.parents[row]
        count = row_topic[row, topic]
        weight *= (count + priors.by_row[row]) / (count + table.prior_totals[row])
    return weight / (group_topic[group, topic] + priors.by_group[group])


@kernel
def resample_paths_in_topics(
    tokens: PathAssignments,
    table: PathTable,
    counts: PathCounts,
    priors: PathPriors,
    start_topic: int,
    end_topic: int,
    key: np.uint64,
) -> None:
    """Resample the path of each ambiguous token whose topic is in [`start_topic`, `end_topic`)."""
    paths, topics = tokens
    starts, ends, row_topic = table.starts, table.ends, counts.row_topic
    sums, selected = np.empty(starts.size), np.empty(SCAN_CHUNK_SIZE, np.uint64)
    for chunk in range(0, paths.size, SCAN_CHUNK_SIZE):
        size = to_index(0)
        for i in range(to_index(chunk), to_index(min(chunk + SCAN_CHUNK_SIZE, paths.size))):
            path, selected[size] = to_index(paths[i]), i  # a branch would be unpredictable
            is_ambiguous = ends[path] - starts[path] > 1
            size += to_index(is_ambiguous & (start_topic <= topics[i]) & (topics[i] < end_topic))
        for j in range(size):
            i = selected[min(to_index(j + PREFETCH_DISTANCE), size - to_index(1))]
            start = to_index(starts[to_index(paths[i])])
            for upcoming in (start, start + to_index(1)):
                prefetch(row_topic, table.rows[upcoming] * row_topic.shape[1] + topics[i])
            i = selected[j]
            path, topic, total = to_index(paths[i]), topics[i], 0.0
            start, end = to_index(starts[path]), to_index(ends[path])
            _update_counts(table, counts, path, topic, -1)
            for candidate in range(start, end):
                total += _compute_path_weight(table, counts, priors, candidate, topic)
                sums[candidate - start] = total
            target, path = draw_uniform(key, i) * total, start
            for n in range(end - start - to_index(1)):
                path += to_index(sums[n] < target)
            if path != to_index(paths[i]):  # a write invalidates the other threads' cache line
                paths[i] = path
            _update_counts(table, counts, path, topic, 1)
