"""The names that the held posts mention, and the speakers that they quote."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siyaq.analysis.statistics.facets import encode_column
from siyaq.outputs import paths
from siyaq.outputs.parquet import read_columns
from siyaq.outputs.sample import locate_modelled_table
from siyaq.report.blocks import Block, encode_array, encode_json
from siyaq.report.glosses import gloss_names

SENTIMENTS = ["negative", "neutral", "positive"]
MIN_UNATTRIBUTED_LENGTH = 50  # a shorter quotation with no speaker is usually a title
MAX_SPELLINGS = 6


def encode_sentiments(labels: pa.ChunkedArray) -> np.ndarray:
    """Return each label's index in `SENTIMENTS`, or -1 if it is null."""
    return pc.index_in(labels.cast(pa.string()), pa.array(SENTIMENTS)).fill_null(-1).to_numpy()


def find_commonest_sentiments(groups: np.ndarray, sentiments: np.ndarray) -> np.ndarray:
    """Return each group's commonest sentiment, or -1 if none of its members was judged.

    An opinion wins a tie with neutral, and a tie between the opinions is neutral.
    """
    negative, neutral, positive = (np.bincount(groups, sentiments == index) for index in range(3))
    has_opinion = np.maximum(negative, positive) >= neutral
    commonest = 1 + np.sign(positive - negative).astype(np.int64) * has_opinion
    return np.where(negative + neutral + positive > 0, commonest, -1)


class Mentions:
    """A run's entities and quotations, with the input row of their posts.

    Attributes:
        quotes: The quotations, sorted by `row` and `start`.
    """

    def __init__(self, results_directory: Path, ids: pa.ChunkedArray) -> None:
        def read_with_rows(name: str, columns: list[str]) -> pa.Table:
            table = read_columns(locate_modelled_table(results_directory, name), ["id", *columns])
            return table.append_column("row", pc.index_in(table["id"], ids)).drop_columns("id")

        self._row_count = len(ids)
        self._entities = read_with_rows(paths.ENTITIES, ["entity", "name", "type", "sentiment"])
        quotes = read_with_rows(
            paths.QUOTES, ["start", "end", "marked", "speaker", "speaker_entity"]
        )
        is_long = pc.field("end") - pc.field("start") >= MIN_UNATTRIBUTED_LENGTH
        is_speech = pc.field("speaker").is_valid() | is_long
        self.quotes = quotes.filter(is_speech).sort_by(
            [("row", "ascending"), ("start", "ascending")]
        )

    def encode_blocks(self, held_rows: np.ndarray) -> dict[str, Block]:
        """Return the table of names, and the held posts' mentions and quotations by post index."""
        post_indices = np.full(self._row_count, -1)
        post_indices[held_rows] = np.arange(len(held_rows))

        def select_held(table: pa.Table) -> tuple[pa.Table, np.ndarray]:
            posts = post_indices[table["row"].to_numpy()]
            order = np.argsort(posts, kind="stable")[np.count_nonzero(posts < 0) :]
            return table.take(order), posts[order]

        entities, entity_posts = select_held(self._entities)
        quotes, quote_posts = select_held(self.quotes)
        speakers = pc.coalesce(quotes["speaker_entity"], quotes["speaker"])
        names, codes = encode_column(
            pa.chunked_array([*entities["entity"].chunks, *speakers.chunks], pa.string())
        )
        entity_codes, speaker_codes = np.split(codes.astype(np.int64), [len(entities)])
        stride = max(len(names), 1)
        pairs, pair_indices = np.unique(entity_posts * stride + entity_codes, return_inverse=True)
        sentiments = encode_sentiments(entities["sentiment"])
        arrays = {
            "mention-counts": np.bincount(pairs // stride, minlength=len(held_rows)),
            "mention-names": pairs % stride,
            "mention-sentiments": find_commonest_sentiments(pair_indices, sentiments) + 1,
            "quote-counts": np.bincount(quote_posts, minlength=len(held_rows)),
            "quote-speakers": speaker_codes + 1,
        }
        blocks = {name: encode_array(values) for name, values in arrays.items()}
        name_table = _describe_names(names, np.bincount(codes[codes >= 0]), entities, entity_codes)
        return blocks | {"names": encode_json(name_table)}


def _describe_names(
    names: list[str], counts: np.ndarray, entities: pa.Table, entity_codes: np.ndarray
) -> dict[str, list[Any]]:
    """Return the columns of the name table. A speaker such as "the company" has no type."""

    def list_frequent_values(column: str, limit: int) -> list[list[str]]:
        table = pa.table({"code": entity_codes, "value": entities[column]})
        table = table.group_by(["code", "value"]).aggregate([([], "count_all")])
        table = table.sort_by([("count_all", "descending"), ("value", "ascending")])
        values: list[list[str]] = [[] for _ in names]
        for code, value in zip(table["code"].to_pylist(), table["value"].to_pylist(), strict=True):
            if len(values[code]) < limit and value != names[code]:
                values[code].append(value)
        return values

    types = [next(iter(values), None) for values in list_frequent_values("type", 1)]
    return {
        "name": names,
        "type": types,
        "gloss": gloss_names(names, types, counts),
        "spellings": list_frequent_values("name", MAX_SPELLINGS),
    }
