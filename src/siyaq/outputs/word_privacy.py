"""word_privacy.parquet: the words that a private run may show, and why it withholds the others."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from siyaq.io.files import StrPath, write_atomically
from siyaq.outputs.parquet import read_columns

SCHEMA = pa.schema(
    {
        "word": pa.string(),
        "language": pa.string(),
        "term": pa.string(),
        "posts": pa.int64(),
        "reason": pa.string(),
    }
)


class WordPrivacy(NamedTuple):
    """A row, in the order of `SCHEMA`. A name outside the vocabulary has no word or language."""

    word: str | None
    language: str | None
    term: str
    post_count: int  # distinct posts
    reason: str | None  # None if the word may be shown


def write_word_privacy(path: StrPath, rows: Sequence[WordPrivacy]) -> None:
    table = pa.table([list(column) for column in zip(*rows, strict=True)], schema=SCHEMA)
    with write_atomically(path) as temporary_path:
        pq.write_table(table, temporary_path)


def read_word_privacy(path: StrPath) -> list[WordPrivacy]:
    columns = read_columns(path, SCHEMA.names).to_pydict().values()
    return list(map(WordPrivacy._make, zip(*columns, strict=True)))
