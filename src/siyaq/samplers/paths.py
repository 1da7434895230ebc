"""Words that have several paths, as in `concept` and `tree`.

Threads must not share a row of counts, and ambiguous words connect most rows, so no partition
keeps all paths of each word in one block. A sweep therefore samples topics given the paths.
Periodically, the paths are sampled given the topics, and the tokens are partitioned again.
"""

from itertools import pairwise

import numpy as np

from siyaq.kernels.paths import (
    PathAssignments,
    PathCounts,
    PathPriors,
    PathTable,
    resample_paths_in_topics,
)
from siyaq.kernels.rng import derive_rng_keys
from siyaq.kernels.vectors import LANES
from siyaq.samplers.settings import SamplerSettings
from siyaq.utils.parallel import map_in_threads


def build_path_table(
    *,
    words: np.ndarray,
    rows: np.ndarray,
    groups: np.ndarray,
    weights: np.ndarray,
    parents: np.ndarray,
    prior_totals: np.ndarray,
) -> PathTable:
    """Return the table for paths with these `words`, which must be ascending."""
    return PathTable(
        starts=words.searchsorted(words).astype(np.uint32),
        ends=words.searchsorted(words, "right").astype(np.uint32),
        rows=rows.astype(np.uint32),
        groups=groups.astype(np.uint32),
        weights=weights,
        parents=parents.astype(np.uint32),
        prior_totals=prior_totals,
    )


def should_resample_paths(table: PathTable, sweep_index: int, interval: int) -> bool:
    """Return whether the paths are to be resampled after this sweep."""
    is_due = (sweep_index + 1) % interval == 0
    return is_due and bool((table.ends - table.starts > 1).any())


def derive_path_key(seed: int, completed_sweeps: int) -> np.uint64:
    """Return an RNG key that is independent of the sweeps' keys."""
    return derive_rng_keys([seed, completed_sweeps], spawn_key=[1])[0]


def resample_paths(
    tokens: PathAssignments,
    table: PathTable,
    counts: PathCounts,
    priors: PathPriors,
    settings: SamplerSettings,
    sweep_index: int,
) -> None:
    """Resample the path of each ambiguous token given its topic, by an exact Gibbs step.

    Topics share no count, so each thread takes a range of them, in whole cache lines.
    """
    key, thread_count = derive_path_key(settings.seed, sweep_index + 1), settings.thread_count
    vector_count = counts.group_topic.shape[1] // LANES
    boundaries = np.unique(np.arange(thread_count + 1) * vector_count // thread_count) * LANES

    def resample_topic_range(topic_range: tuple[int, int]) -> None:
        start, end = topic_range
        local_counts = PathCounts(counts.row_topic, counts.group_topic.copy())
        resample_paths_in_topics(tokens, table, local_counts, priors, start, end, key)
        counts.group_topic[:, start:end] = local_counts.group_topic[:, start:end]

    map_in_threads(resample_topic_range, pairwise(boundaries.tolist()), thread_count)
