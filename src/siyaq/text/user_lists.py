"""Parsing of user-supplied files of stop words or phrases."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath, read_numbered_lines
from siyaq.io.user_tables import TOTAL_LABEL, read_rows
from siyaq.text.stopwords import StopWords
from siyaq.utils.logging import logger

_HEADER = re.compile(r"(?:stop[ _-]?)?words?|terms?|phrases?", re.IGNORECASE)
_MAX_HEADER_ROW = 5  # in later rows, `word` is an ordinary entry
_COMMENT_PREFIXES = ("# ", "#\t", "##", "#-", "#=")  # #MeToo is an entry
# A line of a jieba dictionary: a word, then its frequency, its part of speech, or both.
_JIEBA_LINE = re.compile(
    r"(.{1,200}?)(?:\s++(\d++))?(?:\s++(eng|[a-z]|[abdmnrtuvz][a-z]|nr(?:t|fg)))?"
)
_HAN = re.compile("[\u3400-\u9fff]")
_MAX_ENTRY_WORDS = 12

type NumberedRow = tuple[int, list[str]]  # line number and cells


def read_stop_words(
    settings: Mapping[str, Any], list_paths: Iterable[StrPath], source_list_path: StrPath
) -> StopWords:
    """Combine the config's `stopwords` block, the user's files and the source's stop list."""
    words = [
        *collect_entries(settings, list_paths),
        *(line for _, line in read_numbered_lines(source_list_path)),
    ]
    return StopWords.from_json({**settings, "words": words})


def collect_entries(settings: Mapping[str, Any], list_paths: Iterable[StrPath]) -> list[str]:
    """Return the `words` of a config block, followed by the entries of each file."""
    file_entries = (entry for path in list_paths for entry in read_entries(path))
    return [*settings.get("words", []), *file_entries]


def read_entries(path: StrPath) -> Iterator[str]:
    """Yield the entries of a list: 1 per line or cell, or those in a column headed `word`."""
    rows = [row for row in read_rows(path, _COMMENT_PREFIXES) if row[1] != ["#"]]
    rows = _remove_total_label(_select_entry_cells(path, rows))
    for line_number, cells in _remove_jieba_fields(rows):
        for entry in re.split("[,;\t،؛，、；]", ",".join(cells)):
            if len(entry.split()) > _MAX_ENTRY_WORDS:
                raise SiyaqError(
                    f"{path}, line {line_number}: {len(entry.split())} words exceed the limit "
                    f"of {_MAX_ENTRY_WORDS} for a phrase. Put each word or phrase on its own line"
                )
            if entry.strip():
                yield entry.strip()


def _remove_total_label(rows: list[NumberedRow]) -> list[NumberedRow]:
    """Drop a last entry `Total`, unless others are capitalised too, as in a list of firms."""
    entries = ["".join(cells) for _, cells in rows]
    is_label = len(entries) > 1 and TOTAL_LABEL.fullmatch(entries[-1]) and entries[-1].isascii()
    return (
        rows[:-1] if is_label and not any(entry[:1].isupper() for entry in entries[:-1]) else rows
    )


def _remove_jieba_fields(rows: list[NumberedRow]) -> list[NumberedRow]:
    """Return only the words of a jieba dictionary. In other lists, 愿景 2030 is a phrase."""
    lines = [_JIEBA_LINE.fullmatch("\t".join(cells)) for _, cells in rows]
    fields = [line.groups()[1:] for line in lines if line and _HAN.search(line[1])]
    if not any(map(all, fields)) and 2 * sum(map(any, fields)) <= len(fields):
        return rows
    # `Vision 2030` keeps its number, because only Chinese words may omit a field.
    return [
        (line_number, [line[1]] if line and _has_jieba_fields(line) else cells)
        for (line_number, cells), line in zip(rows, lines, strict=True)
    ]


def _has_jieba_fields(line: re.Match[str]) -> bool:
    return (any if _HAN.search(line[1]) else all)(line.groups()[1:])


def _select_entry_cells(path: StrPath, rows: list[NumberedRow]) -> list[NumberedRow]:
    """Return the column under a header, or else all cells. Warn if the header is ambiguous."""
    candidates = [
        (row_index, columns[0])
        for row_index, (_, cells) in enumerate(rows[:-1][:_MAX_HEADER_ROW])
        if (columns := [column for column, cell in enumerate(cells) if _HEADER.fullmatch(cell)])
    ]
    # Try the last candidate first, because a title such as "Stop words" also matches `_HEADER`.
    for row_index, column in reversed(candidates):
        if _are_title_rows(rows[:row_index], *rows[row_index : row_index + 2]):
            if row_index:
                logger.warning(
                    f"{path}, line {rows[row_index][0]} is treated as a header, and the lines "
                    "above it as a title. If they are entries, put that line last"
                )
            return [
                (line_number, cells[column : column + 1])
                for line_number, cells in rows[row_index + 1 :]
            ]
    for row_index, column in candidates[:1]:
        line_number, cells = rows[row_index]
        logger.warning(
            f"{path}, line {line_number}: {cells[column]} is treated as an entry. If it is a "
            "header, remove the lines above it"
        )
    return rows


def _are_title_rows(above: list[NumberedRow], header: NumberedRow, below: NumberedRow) -> bool:
    """Return whether the rows `above` a candidate `header` are titles rather than entries.

    They are if they have fewer cells than the header. Above the header `word`, label-like text, a
    blank line or a column of counts also suffices.
    """
    header_line, column_names = header
    if all(len(cells) < len(column_names) for _, cells in above):
        return True
    last_line, first_cells = above[-1][0], above[0][1]
    has_earlier_header = any(map(_HEADER.fullmatch, first_cells)) and (
        len(first_cells) > 1 or " " not in first_cells[0]
    )
    are_labels = all(" " in cells[0] or cells[0].endswith(":") for _, cells in above)
    has_counts = len(column_names) > 1 and any(map(str.isdigit, below[1]))
    has_title_evidence = are_labels or last_line < header_line - 1 or has_counts
    return "word" in map(str.lower, column_names) and not has_earlier_header and has_title_evidence
