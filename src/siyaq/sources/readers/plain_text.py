"""Plain-text sources: 1 text per line, MALLET's input, and directories of text files."""

import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from siyaq.errors import SiyaqError
from siyaq.io.files import MAX_TEXT_LENGTH, read_lines
from siyaq.sources.paths import list_text_files
from siyaq.sources.settings import Source
from siyaq.sources.table import NumberedRows, Table

_MALLET_LINE = re.compile(r"\s*(\S+?),?(?:\s[\s,]*(\S+?),?(?:\s[\s,]*(.*))?)?", re.DOTALL)
ENCODING_ERROR_HINT = (
    "set source.encoding to the file's encoding, such as cp1256 for Arabic or gbk for Chinese"
)


def read_source_lines(path: Path, source: Source) -> Iterator[str]:
    """Yield lines with their terminators. A byte-order mark overrides `source.encoding`."""
    return read_lines(path, source.get("encoding", "utf-8"), ENCODING_ERROR_HINT)


def read_line_table(path: Path, source: Source, is_mallet: bool) -> Table:
    """Return a table with 1 text per line, preceded by a name and a label if `is_mallet`."""

    def iter_rows(column_indices: Sequence[int]) -> NumberedRows:
        for line_number, line in enumerate(read_source_lines(path, source), 1):
            if not line.isspace():
                line = line.rstrip("\r\n")
                cells = _split_mallet_line(line) if is_mallet else [line]
                yield line_number, [cells[index] for index in column_indices]

    return Table(str(path), ["id", "label", "text"] if is_mallet else ["text"], iter_rows, "line")


def read_directory_table(directory: Path, source: Source) -> Table:
    """Return a table with 1 text per file. The column "folder" is the file's subdirectory."""
    paths = list_text_files(directory)
    if not paths:
        raise SiyaqError(
            f"The directory {directory} contains no .txt file and no Parquet file: select other "
            f"files with a pattern, such as '{directory / '*.json'}'"
        )

    def iter_rows(column_indices: Sequence[int]) -> NumberedRows:
        for file_number, path in enumerate(paths, 1):
            relative_path = path.relative_to(directory)
            subdirectory = "/".join(relative_path.parts[:-1])
            cells = [relative_path.as_posix(), subdirectory, _read_text(path, source)]
            yield file_number, [cells[index] for index in column_indices]

    return Table(str(directory), ["id", "folder", "text"], iter_rows, "file")


def _split_mallet_line(line: str) -> Sequence[str]:
    if line.count("\t") >= 2:  # with tab delimiters, a name or a label may contain spaces
        return line.split("\t", 2)
    match = _MALLET_LINE.fullmatch(line.strip())
    assert match  # every non-blank line has a name
    return match.groups("")


def _read_text(path: Path, source: Source) -> str:
    buffer = io.StringIO(newline="")
    for line in read_source_lines(path, source):
        buffer.write(line)
        if buffer.tell() > MAX_TEXT_LENGTH:
            raise SiyaqError(f"{path} has more than {MAX_TEXT_LENGTH:,} characters: split it")
    return buffer.getvalue()
