"""Parsing of user dictionaries: tables with 1 column per language and 1 row per meaning."""

import re
from collections.abc import Iterator

from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath
from siyaq.io.user_tables import read_rows
from siyaq.text.characters import LATIN, detect_script
from siyaq.text.language_codes import parse_language_code
from siyaq.text.terms import DEFAULT_LANGUAGE_BY_SCRIPT, LANGUAGES, compute_term

type DictionaryEntry = list[tuple[str, str]]  # language and term
type Header = list[str | None]  # each column's language
type NumberedRows = list[tuple[int, list[str]]]

_SYNONYM_SEPARATOR = re.compile(r"[|/;,،؛，；、\n]")


def read_dictionary(path: StrPath) -> list[DictionaryEntry]:
    """Return the entries. Languages come from the header row or, without one, from each script."""
    header, rows = _split_header(list(read_rows(path)))
    if not rows:
        raise SiyaqError(f"{path} has no entries")
    entries = []
    for line_number, cells in rows:
        words = list(_parse_cells(cells, header))
        if error := _describe_row_error(cells, words, header):
            raise SiyaqError(f"{path}, line {line_number}: {error}")
        entries.append(
            list(dict.fromkeys((code, compute_term(word, code)) for code, word in words))
        )
    return entries


def _split_header(rows: NumberedRows) -> tuple[Header, NumberedRows]:
    first_index = next(
        (index for index, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), 0
    )
    if rows and _is_header(rows[first_index][1]):
        return [parse_language_code(cell) for cell in rows[first_index][1]], rows[first_index + 1 :]
    # Above the first entry, a single word is an entry without its translation rather than a title.
    leading_entries = [row for row in rows[:first_index] if " " not in row[1][-1]]
    return [], leading_entries + rows[first_index:]


def _is_header(cells: list[str]) -> bool:
    """Return whether 2 cells name languages. 3-letter codes would also match `src,tgt`."""
    codes = {code for code in map(parse_language_code, cells) if code and len(code) == 2}
    scripts = {detect_script(cell) for cell in cells if cell}
    return len(codes) > 1 and (len(scripts) == 1 or codes <= LANGUAGES.keys())


def _describe_row_error(cells: list[str], words: list[tuple[str, str]], header: Header) -> str:
    """Return the reason that a row is invalid, or an empty string."""
    if header and len(cells) > len(header):
        return f"{len(cells)} cells, but the header has {len(header)}"
    if not header and sum(detect_script(cell) == LATIN for cell in cells) > 1:
        return "two columns in Latin letters need a header row of languages, such as `en,fr`"
    for language, word in words:
        script_language = DEFAULT_LANGUAGE_BY_SCRIPT.get(detect_script(word) or "", language)
        if language in LANGUAGES and script_language not in (
            language,
            "en",
        ):  # Latin fits any column
            return f"`{word}` is in the column for `{language}`"
    if len({language for language, _ in words}) < 2:
        hint = "" if header else ", or a header row of their codes, such as `en,ru`"
        return f"an entry needs words in two languages{hint}"
    return ""


def _parse_cells(cells: list[str], header: Header) -> Iterator[tuple[str, str]]:
    """Yield (language, word). A column whose header names no language is ignored."""
    for column, cell in enumerate(cells[: len(header) or None]):
        for word in _SYNONYM_SEPARATOR.split(cell):
            language = (
                header[column]
                if header
                else DEFAULT_LANGUAGE_BY_SCRIPT.get(detect_script(word) or "")
            )
            if language and word.strip():
                yield language, word.strip()
