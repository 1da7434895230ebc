"""Atomic writes, and size-limited reading of the text files that users supply."""

import codecs
import gzip
import hashlib
import io
import os
import re
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from siyaq.errors import SiyaqError

type StrPath = str | os.PathLike[str]

TEMPORARY_PREFIX = ".partial-"
MAX_TEXT_LENGTH = 10_000_000  # characters
MAX_LINE_LENGTH = 8 * MAX_TEXT_LENGTH  # JSON may escape one character as six
MAX_COMPRESSION_RATIO = 200
MIN_EXPANSION_LIMIT = 100_000_000  # bytes to which a file may expand at any ratio
LINE_OVERHEAD = 50  # bytes of memory that a line takes in addition to its text
CHUNK_LENGTH = 1 << 18  # characters
MAX_ZSTD_WINDOW_LOG = 31  # Reddit's dumps need 2 GiB, 16 times the default limit
_ENCODING_BY_BOM = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DEFAULT_ERROR_HINT = "save it again as UTF-8"

# Called before every atomic write takes effect. A hook cancels the write by raising an exception.
pre_commit_hooks: list[Callable[[], None]] = []


@contextmanager
def write_atomically(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f"{TEMPORARY_PREFIX}{secrets.token_hex(4)}-{path.name}")
    try:
        yield temporary_path
        with temporary_path.open("r+b") as file:
            os.fsync(file.fileno())
        for hook in pre_commit_hooks:
            hook()
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def remove_path(path: Path) -> None:
    """Remove a file or a directory tree, if it exists."""
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def compute_sha256(path: StrPath) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def get_expansion_limit(compressed_size: int) -> int:
    """Return the number of bytes to which a file of `compressed_size` bytes may expand."""
    return max(MIN_EXPANSION_LIMIT, MAX_COMPRESSION_RATIO * compressed_size)


def create_expansion_error(path: StrPath) -> SiyaqError:
    return SiyaqError(
        f"{path} expands to more than {MAX_COMPRESSION_RATIO} times its size: if that is "
        "expected, supply its content in an uncompressed file"
    )


def strip_compression_suffix(name: str) -> str:
    return re.sub(r"(?i)\.(?:gz|zst)$", "", name)


def read_lines(
    path: StrPath, encoding: str = "utf-8", error_hint: str = _DEFAULT_ERROR_HINT
) -> Iterator[str]:
    """Yield the lines of a plain, .gz or .zst file, with their terminators.

    A byte-order mark overrides `encoding`. `error_hint` ends the message of a decoding error.
    """
    with _open_text(Path(path), encoding, error_hint) as (file, remaining_size):
        while line := file.readline(MAX_LINE_LENGTH):
            if len(line) == MAX_LINE_LENGTH:
                raise SiyaqError(f"{path} has a line of more than {MAX_LINE_LENGTH:,} characters")
            if (remaining_size := remaining_size - len(line) - LINE_OVERHEAD) < 0:
                raise create_expansion_error(path)
            yield line


def read_chunks(
    path: StrPath, encoding: str = "utf-8", error_hint: str = _DEFAULT_ERROR_HINT
) -> Iterator[str]:
    """Yield the text that `read_lines` would, in chunks of bounded length."""
    with _open_text(Path(path), encoding, error_hint) as (file, remaining_size):
        while chunk := file.read(CHUNK_LENGTH):
            remaining_size -= len(chunk) + LINE_OVERHEAD * chunk.count("\n")
            if remaining_size < 0:
                raise create_expansion_error(path)
            yield chunk


@contextmanager
def _open_text(path: Path, encoding: str, error_hint: str) -> Iterator[tuple[io.TextIOBase, int]]:
    """Yield the decompressed and decoded file, and its expansion limit."""
    try:
        with _open_binary(path) as binary_file:
            prefix = binary_file.peek(3)
            encodings = (name for bom, name in _ENCODING_BY_BOM.items() if prefix.startswith(bom))
            encoding = next(encodings, encoding)
            file = io.TextIOWrapper(binary_file, encoding, newline="")
            yield file, get_expansion_limit(path.stat().st_size)
    except UnicodeError:
        raise SiyaqError(f"{path} is not {encoding} text: {error_hint}") from None
    except (OSError, EOFError, zlib.error, zstd.ZstdError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SiyaqError(f"Cannot read {path}: {cause}") from None


def _open_binary(path: Path) -> Any:
    match path.suffix.lower():
        case ".gz":
            return gzip.open(path)
        case ".zst":
            window_option: int = zstd.DecompressionParameter.window_log_max
            return zstd.open(path, options={window_option: MAX_ZSTD_WINDOW_LOG})
    return path.open("rb")


def read_numbered_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Yield the 1-based number and the text of each line of a Unicode file."""
    for line_number, line in enumerate(read_lines(path), start=1):
        if line_number == 1 and "\0" in line:  # UTF-16 without a byte-order mark, or binary data
            raise SiyaqError(f"{path} is not utf-8 text: save it again as UTF-8")
        # In concatenated files, each part keeps its byte-order mark.
        yield line_number, line.removeprefix("\ufeff").rstrip("\r\n")
