"""evaluation.csv, topic_scores.csv and held_out.json."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from siyaq.io.csv_writer import write_csv
from siyaq.io.files import StrPath, write_atomically
from siyaq.io.user_tables import read_records

MODEL_SCORE_COLUMNS = ("model", "topics", "seed", "metric", "value")
TOPIC_SCORE_COLUMNS = (
    *("model", "topics", "seed", "topic"),
    *("share", "coherence", "exclusivity", "stability"),
)
HELD_OUT_METRIC = "held_out_log_likelihood"


class ModelScore(NamedTuple):
    """A row of evaluation.csv, in the order of `MODEL_SCORE_COLUMNS`."""

    model: str
    topic_count: int
    seed: int
    metric: str
    value: float


class TopicScore(NamedTuple):
    """A row of topic_scores.csv, in the order of `TOPIC_SCORE_COLUMNS`."""

    model: str
    topic_count: int
    seed: int
    topic: int
    share: float
    coherence: float
    exclusivity: float
    stability: float | None  # None in a run with one seed


def write_model_scores(path: StrPath, rows: Iterable[ModelScore]) -> None:
    write_csv(path, MODEL_SCORE_COLUMNS, rows)


def read_model_scores(path: StrPath) -> list[ModelScore]:
    return [
        ModelScore(
            model=row["model"],
            topic_count=int(row["topics"]),
            seed=int(row["seed"]),
            metric=row["metric"],
            value=float(row["value"]),
        )
        for _, row in read_records(path, MODEL_SCORE_COLUMNS)
    ]


def write_topic_scores(path: StrPath, rows: Iterable[TopicScore]) -> None:
    write_csv(path, TOPIC_SCORE_COLUMNS, rows)


def read_topic_scores(path: StrPath) -> list[TopicScore]:
    return [
        TopicScore(
            model=row["model"],
            topic_count=int(row["topics"]),
            seed=int(row["seed"]),
            topic=int(row["topic"]),
            share=float(row["share"]),
            coherence=float(row["coherence"]),
            exclusivity=float(row["exclusivity"]),
            stability=float(row["stability"]) if row["stability"] else None,
        )
        for _, row in read_records(path, TOPIC_SCORE_COLUMNS)
    ]


def write_held_out_score(path: StrPath, log_likelihood: float) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(json.dumps({HELD_OUT_METRIC: log_likelihood}))


def read_held_out_score(path: StrPath) -> float:
    return json.loads(Path(path).read_bytes())[HELD_OUT_METRIC]
