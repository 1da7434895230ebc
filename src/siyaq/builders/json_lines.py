"""JSON Lines files: the builders' training corpora and intermediate results."""

import json
from collections.abc import Iterable
from typing import Any

from siyaq.io.files import StrPath, read_numbered_lines, write_atomically


def read_json_lines(path: StrPath) -> list[dict[str, Any]]:
    """Return the rows of a JSON Lines file, which may be compressed."""
    return [json.loads(line) for _, line in read_numbered_lines(path)]


def write_json_lines(path: StrPath, rows: Iterable[dict[str, Any]]) -> None:
    """Write one row per line, atomically."""
    with write_atomically(path) as temporary_path:
        temporary_path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
