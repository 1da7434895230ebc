"""JSON files: JSON Lines, arrays, and documents with an array of posts inside."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from siyaq.errors import SiyaqError
from siyaq.io.files import read_chunks
from siyaq.sources.fields import Record, get_field, normalize_name
from siyaq.sources.layouts.detection import detect_layout
from siyaq.sources.readers.json_stream import JsonStream
from siyaq.sources.readers.plain_text import ENCODING_ERROR_HINT
from siyaq.sources.readers.records import SAMPLE_SIZE, RecordSource, create_record_table
from siyaq.sources.settings import Source
from siyaq.sources.table import Table

MAX_CONTAINER_DEPTH = 4


def read_json_table(path: Path, source: Source, is_part: bool = False) -> Table:
    """Return a table with 1 row per JSON object, and 1 column per key or selected dotted path."""
    iter_chunks = partial(read_chunks, path, source.get("encoding", "utf-8"), ENCODING_ERROR_HINT)
    samples = JsonStream(path, iter_chunks()).read_samples(SAMPLE_SIZE)
    layout = None if "table" in source else detect_layout(samples, source)
    containers = layout.containers if layout else _select_containers(path, samples, source)
    records = RecordSource(
        str(path),
        "line",
        lambda: JsonStream(path, iter_chunks()).iter_records(containers),
        may_have_keys=lambda keys: _contains_any_key(iter_chunks(), keys),
    )
    return create_record_table(records, layout, source, is_part)


def _select_containers(path: Path, samples: list[Record], source: Source) -> list[str]:
    """Return the path of the array of posts, or no path if the top-level objects are the posts."""
    if "table" in source:
        if samples and get_field(samples, source["table"]) is None:
            raise SiyaqError(f"{path} has no field {source['table']!r} (source.table)")
        return [source["table"]]
    text_name = source.get("text", "text")
    if any(_has_field(sample, text_name) for sample in samples):
        return []
    containers = sorted({key for sample in samples for key in _iter_containers(sample, text_name)})
    if len(containers) > 1:
        raise SiyaqError(
            f"{path} has posts in the arrays {', '.join(containers[:20])}: set source.table to one "
            "of them"
        )
    return containers


def _iter_containers(record: Record, text_name: str, prefix: str = "") -> Iterator[str]:
    for key, value in record.items():
        if type(value) is dict and prefix.count(".") < MAX_CONTAINER_DEPTH:
            yield from _iter_containers(value, text_name, f"{prefix}{key}.")
        elif type(value) is list and any(_has_field(item, text_name) for item in value):
            yield prefix + key


def _has_field(value: object, name: str) -> bool:
    return type(value) is dict and (
        normalize_name(name) in map(normalize_name, value) or get_field(value, name) is not None
    )


def _contains_any_key(chunks: Iterator[str], keys: set[str]) -> bool:
    """Search the unparsed text for `keys`, literal or JSON-escaped, in any ASCII letter case."""
    patterns = {
        json.dumps(key, ensure_ascii=is_escaped).encode().lower()
        for key in keys
        for is_escaped in (False, True)
    }
    overlap, data = max(map(len, patterns)), b""
    for chunk in chunks:
        data = data[-overlap:] + chunk.encode().lower()
        if any(pattern in data for pattern in patterns):
            return True
    return False
