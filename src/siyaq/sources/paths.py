"""The files that `source.path` names: a file, a directory, a glob pattern, or a list of them."""

import glob
import os
import re
from itertools import takewhile
from pathlib import Path

from siyaq.errors import SiyaqError
from siyaq.io.files import strip_compression_suffix
from siyaq.sources.settings import Source, is_glob, require_path

# Files of X's archive that are read together with tweets.js.
X_ACCOUNT_FILE, X_NOTES_FILE = "account.js", "note-tweet.js"

_WILDCARD = re.compile(r"[*?]|\[.*?\]")


def list_locations(source: Source) -> list[str]:
    """Return `source.path` as a list, which is empty for a database URL."""
    location = source.get("path", [])
    return list(map(str, location if isinstance(location, list | tuple) else [location]))


def list_part_paths(source: Source) -> list[Path]:
    """Return the paths that are each read as 1 table: files, and directories of text files."""
    paths: list[Path] = []
    for location in list_locations(source):
        if is_glob(location):
            paths += _expand_glob(location)
        else:
            require_path(path := Path(location))
            paths += (path.is_dir() and _list_parquet_parts(path)) or [path]
    return list(dict.fromkeys(paths))


def list_source_files(source: Source) -> list[Path]:
    """Return every file that is read for a source that is not a database."""
    files: list[Path] = []
    for path in list_part_paths(source):
        files += list_text_files(path) if path.is_dir() else [path]
        if strip_compression_suffix(path.name).lower().endswith(".js"):
            files += filter(Path.is_file, map(path.with_name, (X_ACCOUNT_FILE, X_NOTES_FILE)))
    return files


def list_text_files(directory: Path) -> list[Path]:
    """Return a directory's .txt files, without the hidden files of editors and archivers."""
    return sorted(_list_files(directory, "*.txt", excluded_prefixes=(".",)))


def get_source_root(source: Source) -> Path:
    """Return the deepest absolute path that contains all the locations, without wildcards."""
    roots = [_split_glob(name)[0] if is_glob(name) else name for name in list_locations(source)]
    return Path(os.path.commonpath([Path(root).absolute() for root in roots]))


def get_source_stem(source: Source) -> str:
    """Return the whole words that the locations' names start with, or else their directory's name.

    The result does not depend on which files a pattern matches.
    """
    stems = []
    for location in list_locations(source):
        path = Path(location).resolve()
        stem = path.name if path.is_dir() else Path(strip_compression_suffix(path.name)).stem
        stems.append(_WILDCARD.sub("", stem).strip("_-. ") if is_glob(location) else stem)
    word_lists = [re.split(r"(?=[\W_])", stem) for stem in stems]
    common_words = takewhile(lambda words: len(set(words)) == 1, zip(*word_lists, strict=False))
    prefix = "".join(words[0] for words in common_words)
    return prefix or get_source_root(source).resolve().name


def _split_glob(pattern: str) -> tuple[Path, str]:
    """Return the deepest existing directory, whose name may contain brackets, and the rest."""
    path = Path(pattern)
    root = next(parent for parent in path.parents if parent.is_dir())
    return root, str(path.relative_to(root))


def _expand_glob(pattern: str) -> list[Path]:
    root, relative_pattern = _split_glob(pattern)
    # Unlike `Path.glob`, this omits hidden files, as a shell does.
    names = glob.glob(relative_pattern, root_dir=root, recursive=True)  # noqa: PTH207
    paths = [root / name for name in names]
    # Excel creates the lock file ~$name.xlsx beside an open workbook.
    files = [path for path in paths if path.is_file() and not path.name.startswith("~$")]
    if not files:
        location = "" if root.is_absolute() else f" in {Path.cwd()}"
        raise SiyaqError(f"No file matches {pattern}{location}")
    return sorted(files, key=_get_natural_sort_key)


def _list_parquet_parts(directory: Path) -> list[Path]:
    """Return the Parquet files of a directory that has no texts other than its documentation."""
    if any(path.stem.lower() not in ("readme", "license") for path in list_text_files(directory)):
        return []
    parts = _list_files(directory, "*.parquet", excluded_prefixes=(".", "_"))
    return sorted(parts, key=_get_natural_sort_key)


def _list_files(directory: Path, pattern: str, excluded_prefixes: tuple[str, ...]) -> list[Path]:
    return [
        path
        for path in directory.rglob(pattern, case_sensitive=False)
        if path.is_file()
        and not any(
            part.startswith(excluded_prefixes) for part in path.relative_to(directory).parts
        )
    ]


def _get_natural_sort_key(path: Path) -> tuple[str, Path]:
    """Return a key that puts part-2 before part-10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path)), path
