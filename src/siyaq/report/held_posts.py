"""Holding as many posts as fit in the page, with their counts and mentions."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from siyaq.report.blocks import Block, count_page_bytes, encode_array
from siyaq.report.counts import encode_count_table
from siyaq.report.mentions import Mentions
from siyaq.report.posts import Chunk, iter_chunks, rank_rows


def encode_held_posts(
    documents: Path,
    post_topics: pa.Table,
    codes: Mapping[str, np.ndarray],
    assignments: Sequence[tuple[np.ndarray, np.ndarray]],
    mentions: Mentions | None,
    max_bytes: int,
) -> tuple[dict[str, Block], list[int]]:
    """Return blocks of at most `max_bytes`, and the number of posts up to the end of each chunk.

    `codes` has the count table's columns, and `assignments` each fit's topics and probabilities.
    """

    def encode_blocks(chunks: list[Chunk]) -> dict[str, Block]:
        rows = np.concatenate([np.zeros(0, np.int64), *(chunk.rows for chunk in chunks)])
        is_copy = np.concatenate([np.zeros(0, bool), *(chunk.is_copy for chunk in chunks)])
        blocks = {f"posts-{index}": chunk.block for index, chunk in enumerate(chunks)}
        blocks["is-copy"] = encode_array(is_copy)
        for index, (_, probabilities) in enumerate(assignments):
            blocks[f"percentage-{index}"] = encode_array(np.rint(100 * probabilities[rows]))
        blocks |= encode_count_table(codes, rows)
        return blocks | (mentions.encode_blocks(rows) if mentions else {})

    chunks, text_bytes = [], 0
    ranked_rows = rank_rows(post_topics["id"], assignments)
    quotes = mentions.quotes if mentions else None
    for chunk in iter_chunks(documents, post_topics, ranked_rows, quotes):
        if (text_bytes := text_bytes + len(chunk.block.content)) > max_bytes:
            break
        chunks.append(chunk)
    # The other blocks' size is known only once they are encoded, and it falls with fewer posts.
    blocks = encode_blocks(chunks)
    while chunks and (excess_bytes := count_page_bytes(blocks) - max_bytes) > 0:
        while chunks and excess_bytes > 0:
            excess_bytes -= len(chunks.pop().block.content)
        blocks = encode_blocks(chunks)
    return blocks, np.cumsum([len(chunk.rows) for chunk in chunks]).tolist()
