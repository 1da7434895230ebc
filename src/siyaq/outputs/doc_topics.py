"""doc_topics.parquet: the topic proportions of each input row, in the order of the input."""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from siyaq.io.files import StrPath, write_atomically
from siyaq.models.topic_set import TopicSet, compute_row_scales
from siyaq.outputs.parquet import iter_batches

if TYPE_CHECKING:
    from siyaq.corpus import Corpus
    from siyaq.models.base import BaseTopicModel

METADATA_COLUMNS = ("id", "language", "status", "tokens")
CELLS_PER_BATCH = 4_000_000


def write_doc_topics(model: BaseTopicModel, corpus: Corpus, rows: StrPath, path: StrPath) -> None:
    """Write, for each row of the file `rows`, the proportions of its document in `corpus`."""
    # Imported here, so that the readers do not load the tokeniser.
    from siyaq.models.results import (
        build_proportions_schema,
        build_proportions_table,
        count_modelled_tokens,
        resolve_statuses,
    )
    from siyaq.text.statuses import OK

    document_lengths, topic_ids = count_modelled_tokens(model, corpus), range(model.topics)
    with (
        write_atomically(path) as temporary_path,
        open_doc_topics_writer(temporary_path, build_proportions_schema(topic_ids)) as writer,
    ):
        for batch in pq.ParquetFile(rows).iter_batches(CELLS_PER_BATCH // model.topics):
            documents = batch["document"].fill_null(0).to_numpy()
            statuses = batch["status"].to_numpy(zero_copy_only=False)
            lengths = np.where(
                statuses == OK, document_lengths[documents], batch["tokens"].to_numpy()
            )
            proportions = model.get_topic_proportions(documents)
            statuses = resolve_statuses(statuses, lengths, proportions.any(axis=1))
            writer.write_table(
                build_proportions_table(
                    batch["id"], batch["language"], statuses, lengths, proportions, topic_ids
                )
            )


def open_doc_topics_writer(path: StrPath, schema: pa.Schema) -> pq.ParquetWriter:
    """Return a writer that dictionary-encodes only the columns with few distinct values."""
    # Statistics would double the time to write hundreds of columns.
    columns = ["language", "status"]
    return pq.ParquetWriter(path, schema, use_dictionary=columns, write_statistics=False)


class DocTopicsReader:
    """Reads doc_topics.parquet whole, by topic, or by batches of rows."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        self._file = pq.ParquetFile(path)
        self.row_count: int = self._file.metadata.num_rows
        names = self._file.schema_arrow.names
        self._columns = [name for name in names if name not in METADATA_COLUMNS]
        self.topic_columns, self.topic_count = self._columns, len(self._columns)
        self.topic_ids = np.arange(self.topic_count)

    def read_ids(self) -> pa.ChunkedArray:
        return self._read_column("id")

    def read_modelled_mask(self) -> np.ndarray:
        """Return whether each row has proportions."""
        return self._read_column(self._columns[0]).is_valid().to_numpy()

    def read_topic(self, topic: int) -> np.ndarray:
        """Return each row's proportion of `topic`, which is 0 if the row was not modelled."""
        return self._read_column(self._columns[topic]).fill_null(0).to_numpy()

    def read_main_topics(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the id of each row's largest topic, or -1 if it has none, and its proportion."""
        topics, largest = np.full(self.row_count, -1), np.zeros(self.row_count, np.float32)
        for topic in range(self.topic_count):
            proportions = self.read_topic(topic)
            topics[proportions > largest] = self.topic_ids[topic]
            np.maximum(largest, proportions, out=largest)
        return topics, largest

    def read_proportions(self, row_mask: np.ndarray | bool = True) -> tuple[np.ndarray, np.ndarray]:
        """Return the mask of the modelled rows in `row_mask`, and their float32 proportions."""
        is_modelled = self.read_modelled_mask() & row_mask
        proportions = np.empty((is_modelled.sum(), self.topic_count), np.float32, order="F")
        for topic in range(self.topic_count):
            proportions[:, topic] = self.read_topic(topic)[is_modelled]
        return is_modelled, proportions

    def iter_batches(
        self, batch_size: int, metadata_columns: Sequence[str] = ()
    ) -> Iterator[tuple[pa.RecordBatch, np.ndarray]]:
        """Yield `metadata_columns` and proportions of shape (rows, topics), NaN if not modelled."""
        for batch in iter_batches(self.path, [*metadata_columns, *self._columns], batch_size):
            columns = [batch[name].to_numpy(zero_copy_only=False) for name in self._columns]
            yield batch.select(metadata_columns), np.stack(columns).T

    def _read_column(self, name: str) -> pa.ChunkedArray:
        return self._file.read([name]).column(0)


class CuratedDocTopicsReader(DocTopicsReader):
    """Reads the topics of `topic_set`, by their index in it. A dropped topic's rows have none."""

    def __init__(self, path: StrPath, topic_set: TopicSet) -> None:
        super().__init__(path)
        self._topic_set, self.topic_ids = topic_set, topic_set.ids
        self.topic_columns = [self._columns[topic] for topic in topic_set.ids]
        self.topic_count = len(self.topic_columns)

    def read_modelled_mask(self) -> np.ndarray:
        return super().read_modelled_mask() & (self._row_scales > 0)

    def read_topic(self, topic: int) -> np.ndarray:
        return self._sum_members(self._topic_set.topics[topic].members) * self._row_scales

    def iter_batches(
        self, batch_size: int, metadata_columns: Sequence[str] = ()
    ) -> Iterator[tuple[pa.RecordBatch, np.ndarray]]:
        from siyaq.text.statuses import DROPPED_TOPIC

        for metadata, fitted in super().iter_batches(batch_size, metadata_columns):
            proportions = self._topic_set.curate_proportions(fitted)
            is_dropped = ~proportions.any(axis=1)
            proportions[is_dropped] = np.nan
            if "status" in metadata_columns:
                statuses = pc.if_else(is_dropped, DROPPED_TOPIC, metadata["status"])
                metadata = metadata.set_column(metadata_columns.index("status"), "status", statuses)
            yield metadata, proportions

    @cached_property
    def _row_scales(self) -> np.ndarray:
        if not (dropped_groups := self._topic_set.dropped_groups):
            return np.ones(self.row_count, np.float32)
        kept = (self._sum_members(topic.members) for topic in self._topic_set.topics)
        dropped = np.array([self._sum_members(group) for group in dropped_groups])
        return compute_row_scales(reduce(np.maximum, kept), dropped)

    def _sum_members(self, members: list[int]) -> np.ndarray:
        return reduce(np.add, map(super().read_topic, members))
