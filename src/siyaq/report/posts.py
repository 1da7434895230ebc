"""The posts that the page holds, in chunks that it decompresses one at a time."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siyaq.outputs.parquet import choose_batch_size, iter_batches, take_rows
from siyaq.outputs.posts import read_metadata_columns
from siyaq.report.blocks import Block, encode_json
from siyaq.text.markup import RenderedText, render_post

# A search reads every held post, so these limits hold however well the posts compress.
MAX_HELD_POSTS, MAX_HELD_BYTES = 250_000, 50_000_000
CHUNK_BYTES = 300_000
RECORD_OVERHEAD_BYTES = 30
TYPICAL_POSTS_PER_TOPIC, MAX_TYPICAL_POSTS = 5, 3_000
_URL = re.compile(r"\s*https?://\S+")


class Chunk(NamedTuple):
    rows: np.ndarray  # the input row of each post
    is_copy: np.ndarray  # whether an earlier held post has the same text, apart from its links
    block: Block


def rank_rows(
    ids: pa.ChunkedArray, assignments: Sequence[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """Return the input rows by priority: each topic's most probable posts, then a random order.

    `assignments` has each fit's main topics and their probabilities. The order of the input has
    no effect.
    """
    rows = np.random.default_rng(0).permutation(pc.sort_indices(ids).to_numpy().astype(np.int64))
    topic_count = sum(int(topics.max()) + 1 for topics, _ in assignments)
    limit = np.clip(MAX_TYPICAL_POSTS // max(topic_count, 1), 1, TYPICAL_POSTS_PER_TOPIC)
    is_typical = np.zeros(len(rows), bool)
    for topics, probabilities in assignments:
        order = np.lexsort((-probabilities[rows], topics[rows]))
        sorted_topics = topics[rows[order]]
        ranks = np.arange(len(rows)) - sorted_topics.searchsorted(sorted_topics)
        is_typical[order[(ranks < limit) & (sorted_topics >= 0)]] = True
    return rows[np.argsort(~is_typical, kind="stable")]


def iter_chunks(
    documents: Path, post_topics: pa.Table, ranked_rows: np.ndarray, quotes: pa.Table | None
) -> Iterator[Chunk]:
    """Yield the posts of `ranked_rows` in that order, up to the limits of this module.

    `quotes` has the columns `row`, `start`, `end` and `marked`, and is sorted by `row`.
    """
    metadata_columns = read_metadata_columns(documents)
    columns = ["text", *metadata_columns]
    sizes = _measure_rows(documents, columns)
    rows = ranked_rows[sizes[ranked_rows] <= MAX_HELD_BYTES][:MAX_HELD_POSTS]
    ends = sizes[rows].cumsum()
    rows, ends = rows[ends <= MAX_HELD_BYTES], ends[ends <= MAX_HELD_BYTES]
    file_rows = np.sort(rows)
    records = take_rows(documents, file_rows, columns)
    records = records.cast(pa.schema(dict.fromkeys(columns, pa.string()))).combine_chunks()
    labels = post_topics.select(["id", "language", "status"]).take(file_rows).combine_chunks()
    quote_rows = np.zeros(0, np.int64) if quotes is None else quotes["row"].to_numpy()
    text_hashes: set[int] = set()
    starts = np.flatnonzero(np.diff(ends // CHUNK_BYTES, prepend=-1)).tolist()
    for start, end in pairwise([*starts, len(rows)]):
        indices = file_rows.searchsorted(rows[start:end])
        # Similar texts compress better when they are adjacent.
        indices = indices[pc.sort_indices(records["text"].take(indices)).to_numpy()]
        values = records.take(indices).to_pydict()
        posts = [render_post(text or "") for text in values["text"]]
        is_copy = np.zeros(len(posts), bool)
        for index, post in enumerate(posts):
            text_hash = hash(_URL.sub("", post.text) if "://" in post.text else post.text)
            is_copy[index] = text_hash in text_hashes
            text_hashes.add(text_hash)
        chunk_rows = file_rows[indices]
        first, last = (quote_rows.searchsorted(chunk_rows + offset) for offset in (0, 1))
        content = labels.take(indices).to_pydict() | {
            "text": [post.text for post in posts],
            "columns": [values[name] for name in metadata_columns],
            "quotes": {
                index: _locate_quotes(posts[index], quotes[first[index] : last[index]])
                for index in np.flatnonzero(last > first).tolist()
                if quotes is not None
            },
        }
        yield Chunk(chunk_rows, is_copy, encode_json(content))


def _measure_rows(documents: Path, columns: list[str]) -> np.ndarray:
    """Return the approximate uncompressed size of each row, in bytes."""
    sizes = [
        sum(pc.binary_length(c.cast(pa.large_string())).fill_null(0).to_numpy() for c in batch)
        for batch in iter_batches(documents, columns, choose_batch_size(documents))
    ]
    return np.concatenate(sizes) + RECORD_OVERHEAD_BYTES


def _locate_quotes(post: RenderedText, quotes: pa.Table) -> list[list[Any]]:
    """Return [start, end, marked] of each quotation, in code points of the displayed text."""
    return [
        [
            *(len(post.get_displayed_span(0, quote[key])) for key in ("start", "end")),
            quote["marked"],
        ]
        for quote in quotes.select(["start", "end", "marked"]).to_pylist()
    ]
