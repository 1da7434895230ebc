"""Selection of the reader for a source's format, and of the layout of a platform's export."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from siyaq.sources.fields import normalize_name
from siyaq.sources.layouts.detection import detect_table_layout
from siyaq.sources.readers.delimited import read_delimited_table
from siyaq.sources.readers.json_file import read_json_table
from siyaq.sources.readers.parquet import read_parquet_table
from siyaq.sources.readers.plain_text import (
    read_directory_table,
    read_line_table,
    read_source_lines,
)
from siyaq.sources.readers.qualtrics import read_qualtrics_table
from siyaq.sources.readers.records import convert_to_records, create_record_table
from siyaq.sources.readers.totals import remove_total_row
from siyaq.sources.readers.whatsapp import is_whatsapp_chat, read_whatsapp_table
from siyaq.sources.settings import (
    PLATFORM_FORMATS,
    ROLES,
    Source,
    get_source_format,
    is_database,
    list_named_columns,
    require_path,
)
from siyaq.sources.table import NumberedRows, Table

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@contextmanager
def open_table(source: Source, is_part: bool = False, timezone: str = "UTC") -> Iterator[Table]:
    """Yield the table of a database or of 1 path. `is_part` marks one of a source's many files."""
    # SQLAlchemy and the workbook library are slow to import, so they are imported only when needed.
    if is_database(source):
        from siyaq.sources.readers.database import open_database_table

        with open_database_table(source, timezone=timezone) as table:
            yield table
        return
    require_path(path := Path(source["path"]))
    match get_source_format(source):
        case "xlsx":
            from siyaq.sources.readers.workbook import open_workbook_table

            with open_workbook_table(path, source) as table:
                yield _apply_layout(remove_total_row(table), source)
        case "folder":
            yield read_directory_table(path, source)
        case "parquet":
            table = read_parquet_table(path)
            yield _apply_layout(_add_partition_columns(table, path) if is_part else table, source)
        case "json" | "jsonl":
            yield read_json_table(path, source, is_part)
        case "csv" | "tsv":
            yield _apply_layout(remove_total_row(read_delimited_table(path, source)), source)
        case "whatsapp":
            yield read_whatsapp_table(path, source)
        case "txt":
            yield _read_txt_table(path, source, is_part)
        case format_name:
            yield read_line_table(path, source, is_mallet=format_name == "mallet")


def _apply_layout(table: Table, source: Source) -> Table:
    """Return `table` with the columns of its platform's layout and of selected dotted paths."""
    if source.get("format", "qualtrics") == "qualtrics" and (
        responses := read_qualtrics_table(table, source)
    ):
        return responses
    layout = detect_table_layout(table.columns, source)
    has_nested_fields = any(
        name not in table.columns and name.partition(".")[0] in table.columns
        for name in list_named_columns(source)
    )
    if not (layout or has_nested_fields):
        return table
    return create_record_table(convert_to_records(table), layout, source)


def _add_partition_columns(table: Table, path: Path) -> Table:
    """Add a column for each directory such as `language=ar`, as a part omits those columns."""
    pairs = [name.split("=", 1) for name in path.parent.parts if "=" in name]
    values = {
        unquote(key): None if value == _NULL_PARTITION else unquote(value)
        for key, value in pairs
        if unquote(key) not in table.columns
    }
    if not values:
        return table
    constants = dict(enumerate(values.values(), len(table.columns)))

    def iter_rows(column_indices: Sequence[int]) -> NumberedRows:
        stored_indices = [index for index in column_indices if index not in constants] or [0]
        for row_number, cells in table.iter_rows(stored_indices):
            row = constants | dict(zip(stored_indices, cells, strict=True))
            yield row_number, [row[index] for index in column_indices]

    return replace(table, columns=[*table.columns, *values], iter_rows=iter_rows)


def _read_txt_table(path: Path, source: Source, is_part: bool) -> Table:
    """Detect whether a .txt file is a chat, JSON, a table, MALLET's input or 1 text per line."""
    lines = [line for line in islice(read_source_lines(path, source), 100) if not line.isspace()]
    if "format" not in source and is_whatsapp_chat(lines):
        return read_whatsapp_table(path, source)
    if lines and all(map(_is_json_object, lines[:5])):
        return read_json_table(path, source, is_part)
    table = read_delimited_table(path, source)
    roles = set(map(normalize_name, table.columns)) & set(ROLES)
    has_tsv_header = any(
        "\t" in line and "text" in map(normalize_name, line.split("\t")) for line in lines[:5]
    )
    if (
        "text" in source
        or ("text" in roles and len(roles) > 1)
        or has_tsv_header
        or source.get("format") in PLATFORM_FORMATS
        or (len(table.columns) > 1 and detect_table_layout(table.columns, source))
    ):
        return _apply_layout(remove_total_row(table), source)
    is_mallet = all(line.count("\t") >= 2 for line in lines)
    layout_name = "MALLET's name, label and text" if is_mallet else "one text on each line"
    return replace(read_line_table(path, source, is_mallet), layout_name=layout_name)


def _is_json_object(line: str) -> bool:
    with suppress(ValueError, RecursionError):
        return type(json.loads(line, strict=False)) is dict
    return False
