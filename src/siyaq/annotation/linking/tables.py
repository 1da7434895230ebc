"""Linking of the Arrow tables of a whole corpus, one chunk at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siyaq.annotation.linking.aliases import Aliases
from siyaq.annotation.linking.corpus import link_mentions
from siyaq.annotation.linking.post import Mention
from siyaq.io.table_writer import TableChunks

LINKED_TABLES = ("entities", "quotes")  # their values depend on the whole corpus
_SPEAKER_KEY = ["id", "speaker_start", "speaker_end"]

# Takes one of `LINKED_TABLES`, and the columns that are required or None for all.
type ChunkReader = Callable[[str, list[str] | None], Iterable[pa.Table]]


def link_tables(read_chunks: ChunkReader, aliases: Aliases) -> TableChunks:
    """Yield the entities with `entity` and `type` corrected, then the quotes with their speakers'.

    A post's rows must be consecutive.
    """
    posts = _iter_posts(read_chunks("entities", ["id", "name", "type"]))
    links, link_indices = link_mentions(posts, aliases)
    entities, types = (
        pa.array([link and link[field] for link in links], pa.string()) for field in (0, 1)
    )
    speaker_keys = (
        _join_keys(chunk, _SPEAKER_KEY) for chunk in read_chunks("quotes", _SPEAKER_KEY)
    )
    speaker_links: dict[str | None, int | None] = dict.fromkeys(chain.from_iterable(speaker_keys))
    for chunk in read_chunks("entities", None):
        indices, link_indices = np.split(link_indices, [len(chunk)])
        keys = _join_keys(chunk, ["id", "start", "end"])
        pairs = zip(keys, indices.tolist(), strict=True)
        speaker_links.update([pair for pair in pairs if pair[0] in speaker_links])
        chunk = _replace_column(chunk, "entity", entities.take(indices))
        chunk = _replace_column(chunk, "type", types.take(indices))
        yield "entities", chunk.filter(chunk["entity"].is_valid())
    for chunk in read_chunks("quotes", None):
        indices = pa.array(map(speaker_links.get, _join_keys(chunk, _SPEAKER_KEY)), pa.int32())
        yield "quotes", _replace_column(chunk, "speaker_entity", entities.take(indices))


def _iter_posts(chunks: Iterable[pa.Table]) -> Iterator[list[Mention]]:
    columns = (map(chunk.column, ("id", "name", "type")) for chunk in chunks)
    rows = chain.from_iterable(
        zip(*map(_to_shared_strings, chunk), strict=True) for chunk in columns
    )
    return ([row[1:] for row in post_rows] for _, post_rows in groupby(rows, itemgetter(0)))


def _to_shared_strings(column: pa.ChunkedArray) -> list[str]:
    """Return the column as a list in which equal values are one object."""
    encoded = column.combine_chunks().dictionary_encode()
    return np.array(encoded.dictionary.to_pylist(), object)[encoded.indices.to_numpy()].tolist()


def _join_keys(table: pa.Table, columns: list[str]) -> list[str | None]:
    strings = (table[name].cast(pa.string()) for name in columns)
    return pc.binary_join_element_wise(*strings, ":").to_pylist()


def _replace_column(table: pa.Table, name: str, column: pa.Array) -> pa.Table:
    return table.set_column(table.schema.get_field_index(name), name, column)
