"""Interpreting a config's `source` block without reading the source."""

import codecs
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from siyaq.errors import SiyaqError
from siyaq.io.files import strip_compression_suffix
from siyaq.sources.password import reject_inline_password

type Source = Mapping[str, Any]

ROLES = ("id", "text", "language", "date", "label", "pair")
PLATFORM_FORMATS = (
    *("x", "telegram", "facebook", "instagram", "reddit"),
    *("mastodon", "bluesky", "youtube", "weibo", "qualtrics"),
)
_FORMAT_BY_EXTENSION = {
    "csv": "csv",
    "tsv": "tsv",
    "tab": "tsv",
    "json": "json",
    "js": "json",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "txt": "txt",
    "parquet": "parquet",
    "xlsx": "xlsx",
    "xlsm": "xlsx",
    "sqlite": "sqlite",
    "sqlite3": "sqlite",
    "db": "sqlite",
}


def create_source(location: str | Sequence[str]) -> dict[str, Any]:
    """Return the `source` block for a database URL, a path, or a list of paths."""
    locations = [location] if isinstance(location, str) else list(location)
    if len(locations) != 1:
        return {"path": locations}
    return {"url" if "://" in str(locations[0]) else "path": locations[0]}


def is_glob(location: str) -> bool:
    """Return whether `location` has wildcards, and is not the name of an existing file."""
    return bool(re.search(r"[*?]|\[.+\]", location)) and not os.path.lexists(location)


def list_named_columns(source: Source) -> list[str]:
    """Return the names of the columns that `source` selects explicitly."""
    names = [source.get(role) for role in (*ROLES, "author")]
    return [*filter(None, names), *source.get("keep", ())]


def get_source_format(source: Source) -> str:
    """Return the kind of file, or `folder`, or `server`, or `files` for a list or a pattern."""
    if "url" in source:
        return "server"
    if not isinstance(source["path"], str | os.PathLike):
        return "files"
    path = Path(source["path"])
    if path.is_dir():
        return "folder"
    extension = strip_compression_suffix(path.name).lower().rpartition(".")[2]
    source_format = source.get("format")
    if source_format in PLATFORM_FORMATS:
        default_format = "csv" if source_format == "qualtrics" else "json"
        source_format = _FORMAT_BY_EXTENSION.get(extension, default_format)
    source_format = source_format or _FORMAT_BY_EXTENSION.get(extension)
    if source_format != "sqlite" and is_glob(str(path)):
        return "files"
    if source_format or path.suffix.lower() == ".zst":
        return source_format or "json"  # Reddit's dumps have no other extension
    require_path(path)
    raise SiyaqError(
        f"Cannot tell what {path} is: save it as .csv, .tsv, .json, .jsonl, .txt, .parquet, .xlsx "
        "or .sqlite, or set source.format"
    )


def is_database(source: Source) -> bool:
    return get_source_format(source) in ("server", "sqlite")


def require_path(path: Path) -> None:
    try:
        path.stat()  # unlike `exists`, this reports a name that is too long or a denied permission
    except FileNotFoundError, NotADirectoryError:
        location = "" if path.is_absolute() else f" in {Path.cwd()}"
        raise SiyaqError(f"There is no file or directory {path}{location}") from None


def validate_source(source: Source) -> None:
    """Raise `SiyaqError` if the settings in `source` contradict each other."""
    reject_inline_password(source)
    if ("path" in source) == ("url" in source):
        raise SiyaqError("source needs either a path or a url")
    if "table" in source and "query" in source:
        raise SiyaqError("source takes a table or a query, not both")
    source_format = get_source_format(source)
    for key in ("query", "stopwords", "table"):
        if (
            source.get(key)
            and not is_database(source)
            and not (key == "table" and source_format in ("xlsx", "json", "jsonl", "files"))
        ):
            raise SiyaqError(f"source.{key} is for a database, and {source['path']} is not one")
    try:
        codecs.lookup(encoding := source.get("encoding", "utf-8"))
        "".encode(encoding)  # rejects the codecs that are not text encodings
    except LookupError:
        raise SiyaqError(
            f"source.encoding {encoding!r} is not known: try utf-8, cp1256, gbk or big5"
        ) from None
