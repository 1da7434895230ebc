"""Inferring the topics of every post, one shard at a time, with a model of a sample."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from siyaq.io.files import StrPath, write_atomically
from siyaq.io.shards import Shard, read_range
from siyaq.models.base import BaseTopicModel
from siyaq.models.results import (
    build_proportions_schema,
    build_proportions_table,
    count_modelled_tokens,
    resolve_statuses,
)
from siyaq.outputs.doc_topics import CELLS_PER_BATCH, open_doc_topics_writer
from siyaq.text.token_files import TokenStore
from siyaq.text.tokenized_batch import TokenizedBatch


def assign_shard(
    model: BaseTopicModel, documents: StrPath, store: TokenStore, shard: Shard, path: StrPath
) -> None:
    """Write the uncurated proportions of the shard's posts, as doc_topics.parquet has them."""
    schema = build_proportions_schema(range(model.topics))
    with (
        write_atomically(path) as temporary_path,
        open_doc_topics_writer(temporary_path, schema) as writer,
    ):
        for rows, batch in store.iter_shard(shard):
            for table in _iter_proportions(model, read_range(documents, "id", rows), batch):
                writer.write_table(table)


def _iter_proportions(
    model: BaseTopicModel, ids: pa.ChunkedArray, batch: TokenizedBatch
) -> Iterator[pa.Table]:
    corpus, text_statuses = model.preprocessor.encode_batch(batch)
    all_statuses, step = np.array(text_statuses, object), 1 + CELLS_PER_BATCH // model.topics
    for start in range(0, len(corpus), step):
        indices = np.arange(start, min(start + step, len(corpus)))
        posts = corpus.take(indices)
        lengths, proportions = count_modelled_tokens(model, posts), model.transform(posts)
        statuses = resolve_statuses(all_statuses[indices], lengths, proportions.any(axis=1))
        yield build_proportions_table(
            ids.take(indices), posts.languages, statuses, lengths, proportions, range(model.topics)
        )
