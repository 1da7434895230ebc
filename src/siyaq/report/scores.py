"""The run's evaluation, which is optional."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from siyaq.outputs import paths
from siyaq.outputs.scores import read_model_scores, read_topic_scores

type FitKey = tuple[str, int, int]  # model, number of fitted topics, seed


def group_model_scores(results_directory: Path) -> list[dict[str, Any]]:
    """Return, for each model type and topic count, each metric's values over the seeds."""
    path = results_directory / paths.EVALUATION
    groups: dict[tuple[str, int], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in read_model_scores(path) if path.exists() else []:
        groups[row.model, row.topic_count][row.metric].append(round(row.value, 5))
    return [
        {"model": model, "fittedCount": topic_count, "scores": scores}
        for (model, topic_count), scores in groups.items()
    ]


def group_topic_scores(results_directory: Path) -> dict[FitKey, dict[int, dict[str, Any]]]:
    """Return each fitted topic's scores, by fit and topic."""
    path = results_directory / paths.TOPIC_SCORES
    groups: dict[FitKey, dict[int, dict[str, Any]]] = defaultdict(dict)
    for row in read_topic_scores(path) if path.exists() else []:
        groups[row.model, row.topic_count, row.seed][row.topic] = {
            "coherence": round(row.coherence, 3),
            "exclusivity": round(row.exclusivity, 3),
            "stability": None if row.stability is None else round(row.stability, 3),
        }
    return groups
