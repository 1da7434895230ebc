"""The shipped table of well-known names, each with the English name of its referent."""

from functools import cache
from typing import NamedTuple

import pyarrow.parquet as pq

from siyaq.paths import RESOURCES

KNOWN_NAMES_PATH = RESOURCES / "entities/known_names.parquet"
WORD = "word"  # the type of a row that only translates one word of a name


class KnownName(NamedTuple):
    entity: str
    type: str  # empty if the source gives none


@cache
def _load_table() -> dict[str, tuple[str, str]]:
    with pq.ParquetFile(KNOWN_NAMES_PATH) as file:
        keys, entities, types = (column.to_pylist() for column in file.read(use_threads=False))
    return dict(zip(keys, zip(entities, types, strict=True), strict=True))


def find_known_name(key: str) -> KnownName | None:
    row = _load_table().get(key)
    return KnownName(*row) if row and row[1] != WORD else None


def translate_word(key: str) -> str | None:
    """Return the English spelling of one word of a name."""
    row = _load_table().get(key)
    return row[0] if row else None
