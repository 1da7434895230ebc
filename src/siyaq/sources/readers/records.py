"""Tables whose cells are computed from records, by dotted paths or by a platform's layout."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from siyaq.sources.fields import PARENT_KEY, Record, get_field, normalize_name
from siyaq.sources.layouts.layout import Getter, Layout, SkipReason, create_getter
from siyaq.sources.settings import ROLES, Source, list_named_columns
from siyaq.sources.table import NumberedRows, Table

SAMPLE_SIZE = 100

_TIME_OF_DAY = re.compile(r"[:：时点]|^\d{5}\.\d*[1-9]")  # the latter is an Excel serial date

type NumberedRecords = Iterator[tuple[int, Record]]


@dataclass
class RecordSource:
    """A file's records.

    Attributes:
        name: The file's path.
        unit: What a record's number counts.
        iter_records: Yields each record with its number.
        columns: The keys of every record, if the file declares them.
        skipped_counts: The number of rows that `iter_records` has omitted, by `SkipReason`.
        may_have_keys: Returns False if no record has any of the given keys at any depth.
    """

    name: str
    unit: str
    iter_records: Callable[[], NumberedRecords]
    columns: Sequence[str] = ()
    skipped_counts: Counter[str] = field(default_factory=Counter)
    may_have_keys: Callable[[set[str]], bool] = lambda _: True


def convert_to_records(table: Table) -> RecordSource:
    """Return the rows of `table` as records, with each column under its normalized name too."""
    indices = {normalize_name(name): index for index, name in enumerate(table.columns)}
    indices |= {name: index for index, name in enumerate(table.columns)}

    def iter_records() -> NumberedRecords:
        for row_number, cells in table.iter_rows(range(len(table.columns))):
            yield row_number, {name: cells[index] for name, index in indices.items()}

    return RecordSource(table.name, table.unit, iter_records, table.columns, table.skipped_counts)


def create_record_table(
    records: RecordSource, layout: Layout | None, source: Source, is_part: bool = False
) -> Table:
    """Return the records' own columns, followed by an unnamed column for each field of `layout`."""
    iter_posts = records.iter_records
    if layout and layout.create_expander:
        iter_posts = partial(_expand_records, records, layout.create_expander(Path(records.name)))
    samples = [record for _, record in islice(iter_posts(), SAMPLE_SIZE)]
    role_getters = _create_role_getters(layout, samples, is_part) if layout else {}
    columns = _discover_columns(records, iter_posts, samples, source, set(role_getters))
    getters: list[Getter] = [partial(_get_cell, name) for name in columns]
    default_columns = {}
    for role, getter_list in role_getters.items():
        default_columns[role] = list(range(len(getters), len(getters) + len(getter_list)))
        getters += getter_list
    skipped_counts = records.skipped_counts
    skipped_counts.clear()  # of the passes above
    get_skip_reason = _create_skip_test(layout, role_getters, source) if layout else None
    repair_cell = layout.repair_cell if layout else None

    def iter_rows(column_indices: Sequence[int]) -> NumberedRows:
        selected_getters = [getters[index] for index in column_indices]
        for row_number, record in iter_posts():
            if get_skip_reason and (reason := get_skip_reason(record)):
                skipped_counts[reason] += 1
                continue
            cells = [get_cell(record) for get_cell in selected_getters]
            yield row_number, list(map(repair_cell, cells)) if repair_cell else cells

    table = Table(
        records.name,
        columns + [""] * (len(getters) - len(columns)),
        iter_rows,
        records.unit,
        default_columns=default_columns,
        skipped_counts=skipped_counts,
    )
    if layout:
        table.layout_name = layout.name
        # A date without a time must not move to the previous day in the run's time zone.
        if any(_TIME_OF_DAY.search(str(role_getters["date"][0](record))) for record in samples):
            table.timezone = layout.timezone
    return table


def _get_cell(name: str, record: Record) -> Any:
    return get_field(record, name) if "." in name else record.get(name)


def _expand_records(
    records: RecordSource, expand: Callable[[Record], Iterator[Record]]
) -> NumberedRecords:
    for row_number, record in records.iter_records():
        for post in expand(record):
            yield row_number, post


def _create_role_getters(
    layout: Layout, samples: list[Record], is_part: bool
) -> dict[str, list[Getter]]:
    # A column "date" that was added to an export is used, as it is in a plain table.
    date_fields = layout.date if "date" in layout.date else ("date", *layout.date)
    get_text, get_id = create_getter(layout.text), create_getter(layout.id or ("id",))
    getters = {
        "id": [create_getter(layout.id_scope), get_id] if is_part and layout.id_scope else [get_id],
        "text": [get_text],
        "date": [create_getter(date_fields)],
        "author": [create_getter(layout.author)],
    }
    has_posts = any(map(get_text, samples))
    if (has_posts or not layout.id) and all(get_id(record) is None for record in samples):
        getters["id"] = []
    if layout.ignores_language:
        getters["language"] = []
    return getters


def _create_skip_test(
    layout: Layout, role_getters: dict[str, list[Getter]], source: Source
) -> Callable[[Record], SkipReason | None]:
    get_text = role_getters["text"][0]
    text_name = source.get("text")

    def get_skip_reason(record: Record) -> SkipReason | None:
        if layout.get_skip_reason and (reason := layout.get_skip_reason(record)):
            return reason
        if get_text(record) is not None or (text_name and _get_cell(text_name, record)):
            return None
        if role_getters["id"] and role_getters["id"][-1](record) is None:
            return SkipReason.NOTICE
        return None if text_name else SkipReason.NO_TEXT

    return get_skip_reason


def _discover_columns(
    records: RecordSource,
    iter_posts: Callable[[], NumberedRecords],
    samples: list[Record],
    source: Source,
    layout_roles: set[str],
) -> list[str]:
    """Return the keys of `samples`, and the selected keys and dotted paths that any record has."""
    sample_keys = (key for record in samples for key in record if key != PARENT_KEY)
    columns = list(records.columns or dict.fromkeys(sample_keys))
    selected = [name for name in list_named_columns(source) if name not in layout_roles]
    if not records.columns:
        selected += [role for role in ROLES if role not in source and role not in layout_roles]
    missing = {normalize_name(name): name for name in selected}
    for name in columns:
        missing.pop(normalize_name(name), None)

    def add_columns(record: Record) -> None:
        for key in record.keys() - known_keys:
            if missing.pop(normalize_name(key), None):
                columns.append(key)
            elif len(known_keys) < 10_000:
                known_keys.add(key)
        for name in [name for name in missing.values() if "." in name]:
            if get_field(record, name) is not None:
                columns.append(missing.pop(normalize_name(name)))

    known_keys = set(columns)
    for record in samples:
        add_columns(record)
    keys = {key for name in missing.values() for key in (name, *name.split("."))}
    if keys and len(samples) == SAMPLE_SIZE and records.may_have_keys(keys):
        for _, record in iter_posts():
            add_columns(record)
            if not missing:
                break
    return columns
