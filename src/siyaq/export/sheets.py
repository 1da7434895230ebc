"""The tables of the spreadsheet exports. Long tables are streamed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from siyaq.io.csv_writer import write_csv_columns
from siyaq.io.files import StrPath
from siyaq.outputs.doc_topics import DocTopicsReader
from siyaq.outputs.parquet import MAX_BATCH_ROWS, choose_batch_size, iter_batches
from siyaq.outputs.topics import TopicWord

WORDS_PER_TOPIC = 10


class Sheet(NamedTuple):
    header: list[str]
    row_count: int
    batches: Iterable[Sequence[pa.Array]]  # each batch is a list of columns

    @classmethod
    def from_rows(cls, header: list[str], rows: Sequence[Sequence[Any]]) -> Sheet:
        columns = zip(*rows, strict=True)
        batch = [pa.array(c, pa.string() if set(c) == {None} else None) for c in columns]
        return cls(header, len(rows), [batch] if rows else [])

    @classmethod
    def from_parquet(cls, path: StrPath) -> Sheet:
        header = pq.read_schema(path).names
        batches = iter_batches(path, header, choose_batch_size(path))
        columns = (list(map(_convert_column, batch.columns)) for batch in batches)
        return cls(header, pq.read_metadata(path).num_rows, columns)

    def write_csv(self, path: StrPath) -> None:
        write_csv_columns(path, self.header, self.batches)


def build_topics_sheet(
    doc_topics: DocTopicsReader, words: Iterable[TopicWord], names: Mapping[int, str]
) -> Sheet:
    """Return each topic's name, mean proportion, count as main topic, and words by language."""
    totals = np.zeros(doc_topics.topic_count)
    main_counts = np.zeros(doc_topics.topic_count, int)
    for _, proportions in doc_topics.iter_batches(MAX_BATCH_ROWS):
        modelled = proportions[~np.isnan(proportions[:, 0])].astype(float, order="F")
        totals += modelled.sum(axis=0)
        main_counts += np.bincount(modelled.argmax(axis=1), minlength=doc_topics.topic_count)
    forms: dict[tuple[str, int], list[str]] = defaultdict(list)
    for word in words:
        forms[word.language, word.topic].append(word.word)
    languages = sorted({language for language, _ in forms})
    means = totals / max(main_counts.sum(), 1)
    rows = [
        [topic, names.get(topic), round(float(mean), 6), int(post_count)]
        + [", ".join(forms[language, topic][:WORDS_PER_TOPIC]) for language in languages]
        for topic, mean, post_count in zip(
            doc_topics.topic_ids.tolist(), means, main_counts, strict=True
        )
    ]
    header = ["topic", "name", "share", "posts", *(f"words_{code}" for code in languages)]
    return Sheet.from_rows(header, rows)


def build_words_sheet(words: Iterable[TopicWord]) -> Sheet:
    header = ["topic", "rank", "word", "language", "weight", "gloss"]
    rows = [(w.topic, w.rank, w.word, w.language, w.weight, w.gloss) for w in words]
    return Sheet.from_rows(header, rows)


def build_posts_sheet(
    documents: StrPath,
    doc_topics: DocTopicsReader,
    names: Mapping[int, str],
    sentiment: StrPath | None = None,
    *,
    all_topics: bool = True,
    private: bool = False,
) -> Sheet:
    """Return each input row with its main topic, sentiment, source columns and proportions.

    Without `all_topics`, only the main topic's proportion is included. With `private`, the id and
    the source columns are omitted.
    """
    metadata_columns = [*([] if private else ["id"]), "language", "status", "tokens"]
    result_columns = [*metadata_columns, "main_topic", "main_topic_name", "main_topic_share"]
    result_columns += ["sentiment", "sentiment_score"] if sentiment else []
    document_columns = [] if private else pq.read_schema(documents).names
    source_columns = [name for name in document_columns if name not in ("id", "language")]
    reserved_names = {*result_columns, *doc_topics.topic_columns}
    source_header = [f"source_{c}" if c in reserved_names else c for c in source_columns]

    def iter_column_batches() -> Iterator[list[pa.Array]]:
        batch_size = min(choose_batch_size(documents), choose_batch_size(doc_topics.path))
        joined = [iter_batches(sentiment, ["sentiment", "score"], batch_size)] if sentiment else []
        joined += [iter_batches(documents, source_columns, batch_size)] if source_columns else []
        topic_names = pa.array(map(names.get, doc_topics.topic_ids.tolist()), pa.string())
        batches = zip(doc_topics.iter_batches(batch_size, metadata_columns), *joined, strict=True)
        for (metadata, proportions), *joined_batches in batches:
            rounded = proportions.astype(float).round(6)
            is_null = np.isnan(rounded[:, 0])
            main_columns = pa.array(rounded.argmax(axis=1), mask=is_null)
            yield [
                *metadata.columns,
                pa.array(doc_topics.topic_ids).take(main_columns),
                topic_names.take(main_columns),
                pa.array(rounded.max(axis=1), mask=is_null),
                *(_convert_column(column) for batch in joined_batches for column in batch.columns),
                *(pa.array(column, mask=is_null) for column in (rounded.T if all_topics else ())),
            ]

    header = result_columns + source_header + (doc_topics.topic_columns if all_topics else [])
    return Sheet(header, doc_topics.row_count, iter_column_batches())


def _convert_column(column: pa.Array) -> pa.Array:
    """Convert timestamps, floats and lists to values that a spreadsheet cell can hold."""
    if pa.types.is_timestamp(column.type):  # spreadsheets have no time zones: keep the local time
        times = [time and time.replace(tzinfo=None, microsecond=0) for time in column.to_pylist()]
        return pa.array(times, pa.timestamp("s"))
    if pa.types.is_floating(column.type):
        values = column.to_numpy(zero_copy_only=False).astype(float)
        return pa.array(values.round(6), mask=np.isnan(values))
    if pa.types.is_list(column.type):
        return pc.binary_join(column, ", ")
    return column
