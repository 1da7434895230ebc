"""post_topics.parquet, topic_summary.csv and selection.json, which describe the selected model."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from siyaq.io.csv_writer import write_csv_columns
from siyaq.io.files import StrPath, write_atomically
from siyaq.io.table_writer import write_table
from siyaq.models.topic_set import TopicSet
from siyaq.outputs import paths
from siyaq.outputs.doc_topics import CuratedDocTopicsReader, DocTopicsReader
from siyaq.outputs.paths import ModelDirectory

POST_TOPICS_SCHEMA = pa.schema(
    dict.fromkeys(("id", "language", "status"), pa.string())
    | {"topic": pa.int32(), "topic_name": pa.string()}
    | {"theme": pa.int32(), "probability": pa.float32()}
)


class Selection(NamedTuple):
    """The content of selection.json: the selected fit, why it was selected, and its topics."""

    directory: ModelDirectory
    reason: str
    topic_set: TopicSet

    def is_selected(self, model_directory: StrPath) -> bool:
        return self.directory.path == Path(model_directory)

    def open_doc_topics(self) -> DocTopicsReader:
        """Return a reader of each row's proportions of the curated topics."""
        return CuratedDocTopicsReader(self.directory / paths.DOC_TOPICS, self.topic_set)


def append_main_topics(table: pa.Table, topics: np.ndarray, topic_set: TopicSet) -> pa.Table:
    """Append the columns `topic` and `topic_name`, which are null where `topics` is -1."""
    table = table.append_column("topic", pa.array(topics, pa.int32(), mask=topics < 0))
    columns = pa.array(topic_set.columns[topics], mask=topics < 0)
    return table.append_column("topic_name", pa.array(topic_set.names, pa.string()).take(columns))


def write_post_topics(path: StrPath, chunks: Iterable[pa.Table]) -> None:
    write_table(chunks, path, POST_TOPICS_SCHEMA)


def write_topic_summary(path: StrPath, summary: pa.Table) -> None:
    write_csv_columns(path, summary.column_names, (batch.columns for batch in summary.to_batches()))


def write_selection(path: StrPath, selection: Selection) -> None:
    directory = selection.directory
    record = {
        "model": directory.model,
        "topics": directory.topic_count,
        "seed": directory.seed,
        "reason": selection.reason,
        "directory": directory.path.relative_to(Path(path).parent).as_posix(),
        **selection.topic_set.to_json(),
    }
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(json.dumps(record, ensure_ascii=False, indent=2) + "\n", "utf-8")


def read_selection(path: StrPath) -> Selection:
    record = json.loads(Path(path).read_bytes())
    directory = ModelDirectory(
        Path(path).parent / record["directory"], record["model"], record["topics"], record["seed"]
    )
    return Selection(directory, record["reason"], TopicSet.from_json(record, record["topics"]))
