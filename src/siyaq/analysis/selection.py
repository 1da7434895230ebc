"""The tables that describe a curated model: each post's topic, and a summary of the topics."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siyaq.corpus import Corpus
from siyaq.io.files import StrPath
from siyaq.models.results import count_modelled_tokens, list_ids, resolve_statuses
from siyaq.models.topic_set import TopicSet
from siyaq.outputs.doc_topics import CELLS_PER_BATCH, DocTopicsReader
from siyaq.outputs.parquet import read_columns
from siyaq.outputs.selection import append_main_topics
from siyaq.text.statuses import DROPPED_TOPIC, OK
from siyaq.utils.logging import logger

if TYPE_CHECKING:
    from siyaq.models.base import BaseTopicModel
    from siyaq.text.corpus import RowMetadata


def build_post_topics(
    model: BaseTopicModel, corpus: Corpus, rows: RowMetadata, ids: Iterable[str] | None = None
) -> pa.Table:
    """Return post_topics.parquet for the texts that `preprocess` gave `corpus` and `rows` for."""
    topic_set, batch_size = model.topic_set, max(1, CELLS_PER_BATCH // model.topics)
    has_topic, topics, probabilities = [], [], []
    documents = np.maximum(rows.document, 0)
    for start in range(0, documents.size, batch_size):
        fitted = model.get_topic_proportions(documents[start : start + batch_size])
        curated = topic_set.curate_proportions(fitted)
        has_topic.append(fitted.any(axis=1))
        topics.append(topic_set.find_main_topics(curated))
        probabilities.append(curated.max(axis=1))
    token_counts = count_modelled_tokens(model, corpus)[documents]
    statuses = resolve_statuses(rows.status, token_counts, np.concatenate(has_topic))
    columns = list_ids(ids, documents.size), rows.language.tolist(), statuses.tolist()
    posts = pa.table(list(columns), ["id", "language", "status"])
    main_topics = np.where(statuses == OK, np.concatenate(topics), -1)
    return _join_post_topics(posts, topic_set, main_topics, np.concatenate(probabilities))


def read_post_topics(doc_topics: DocTopicsReader, topic_set: TopicSet) -> pa.Table:
    """Return post_topics.parquet for a reader of the curated topics."""
    posts = read_columns(doc_topics.path, ["id", "language", "status"])
    return _join_post_topics(posts, topic_set, *doc_topics.read_main_topics())


def build_topic_summary(model: BaseTopicModel, post_topics: Iterable[pa.Table]) -> pa.Table:
    """Return topic_summary.csv, from chunks with the columns `topic` and `language`."""
    topic_set, codes = model.topic_set, sorted(set(model.vocabulary.languages))
    counts = np.zeros((len(codes) + 1, model.topics), np.int64)  # the last row: other languages
    for chunk in post_topics:
        assigned = chunk.filter(chunk["topic"].is_valid())
        languages = pc.index_in(assigned["language"], pa.array(codes)).fill_null(-1)
        np.add.at(counts, (languages.to_numpy(), assigned["topic"].to_numpy()), 1)
    counts = counts[:, topic_set.ids]
    columns = {
        "topic": topic_set.ids,
        "topic_name": topic_set.names,
        "theme": topic_set.themes,
        "post_count": counts.sum(axis=0),
        "words": [", ".join(topic.words) for topic in topic_set.topics],
        "is_new": [topic.is_new for topic in topic_set.topics],
    }
    return pa.table(columns | {f"posts_{code}": counts[row] for row, code in enumerate(codes)})


def _join_post_topics(
    posts: pa.Table, topic_set: TopicSet, topics: np.ndarray, probabilities: np.ndarray
) -> pa.Table:
    """`posts` has the id, the language and the status before curation of every row."""
    is_dropped = pc.and_(pc.equal(posts["status"], OK), pa.array(topics < 0))
    posts = posts.set_column(2, "status", pc.if_else(is_dropped, DROPPED_TOPIC, posts["status"]))
    table = append_main_topics(posts, topics, topic_set)
    themes = pa.array(topic_set.themes[topic_set.columns[topics]], mask=topics < 0)
    table = table.append_column("theme", themes)
    return table.append_column("probability", pa.array(probabilities, mask=topics < 0))


def log_topics(topic_set: TopicSet, summary: pa.Table, summary_path: StrPath) -> None:
    """Say on the console how many topics there are, and which an update has added."""
    theme_count = np.unique(topic_set.themes).size
    logger.warning(f"{len(summary)} topics in {theme_count} themes: see {summary_path}")
    if topic_set.ancestors:
        new_rows = summary.filter(summary["is_new"]).to_pylist()
        lines = (
            f"\n  {r['topic']}: {r['topic_name']} ({r['post_count']:,} posts)" for r in new_rows
        )
        logger.warning(f"New topics since `base_model`: {len(new_rows) or 'none'}{''.join(lines)}")
