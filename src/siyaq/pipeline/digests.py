"""Content digests of files, and of the code that a job runs."""

import hashlib
import json
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from siyaq.io.files import compute_sha256, write_atomically
from siyaq.paths import RESOURCES
from siyaq.utils.imports import find_import_closure

# A file modified again within one tick of the filesystem's clock would keep its timestamps.
MIN_CACHED_AGE_NS = 2 * 10**9

RESOURCE_REFERENCE = re.compile(r'\bRESOURCES / f?"(\w+)')


class DigestCache:
    """SHA-256 digests of files, reused until a file's size, timestamps or inode change.

    The status change time is part of the key, and no program can set it back.
    """

    def __init__(self, path: Path):
        self._path = path
        self._stored: dict[str, list[str]] = {}
        self._used: dict[str, list[str]] = {}
        with suppress(OSError, ValueError, TypeError):  # a lost cache costs only time
            self._stored = dict(json.loads(path.read_bytes()))

    def get_digest(self, path: Path) -> str | None:
        """Return the digest of a file or of a directory's files, or None if `path` is absent."""
        if path.is_dir():
            return self.get_combined_digest(sorted(path.iterdir()), path)
        try:
            stat = path.stat()
            key = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"
            entry = self._used.get(str(path)) or self._stored.get(str(path))
            if not entry or entry[0] != key:
                entry = [key, compute_sha256(path)]
        except FileNotFoundError, NotADirectoryError:
            return None
        if time.time_ns() - stat.st_ctime_ns > MIN_CACHED_AGE_NS:
            self._used[str(path)] = entry
        return entry[1]

    def get_combined_digest(self, paths: Iterable[Path], root: Path) -> str:
        """Return one digest of the files' contents and of their paths relative to `root`."""
        entries = [(str(path.relative_to(root)), self.get_digest(path)) for path in paths]
        return compute_json_digest(entries)

    def save(self) -> None:
        if self._used != self._stored:
            with suppress(OSError), write_atomically(self._path) as temporary_path:
                temporary_path.write_text(json.dumps(self._used))


def compute_json_digest(value: object) -> str:
    """Return a digest of a JSON-serialisable value that ignores the order of its keys."""
    with_string_keys = json.loads(json.dumps(value))
    return hashlib.sha256(json.dumps(with_string_keys, sort_keys=True).encode()).hexdigest()


def find_code_files(script: Path) -> list[Path]:
    """Return a script, the Siyaq modules that it imports, and the data files that those read."""
    modules = find_import_closure(script)
    directories = sorted({name for module in modules for name in _find_resource_names(module)})
    resources = [file for name in directories for file in _list_data_files(RESOURCES / name)]
    assets = {module.with_name("assets") for module in modules if _reads_assets(module)}
    return (
        modules + resources + [file for path in sorted(assets) for file in _list_data_files(path)]
    )


@cache
def compute_code_digest(script: Path) -> str:
    """Return a digest of `find_code_files`, which is the same wherever the code is installed."""
    return compute_json_digest(sorted(map(_hash_code_file, find_code_files(script))))[:16]


@cache
def _find_resource_names(module: Path) -> list[str]:
    return RESOURCE_REFERENCE.findall(module.read_text("utf-8"))


@cache
def _reads_assets(module: Path) -> bool:
    return '"assets' in module.read_text("utf-8") and module.with_name("assets").is_dir()


@cache
def _list_data_files(directory: Path) -> list[Path]:
    if not directory.is_dir():
        raise FileNotFoundError(f"The installation has no resource directory {directory}")
    return [path for path in directory.rglob("*") if path.is_file() and path.name != "README.md"]


_hash_code_file = cache(compute_sha256)
