"""Restriction of a run's hits by topic, date and column."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import compress
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from dateutil.relativedelta import relativedelta

from siyaq.errors import SiyaqError
from siyaq.outputs import paths
from siyaq.outputs.parquet import read_columns
from siyaq.outputs.selection import read_selection
from siyaq.text.language_codes import parse_language_code

MAX_LISTED_VALUES = 8
_PERIOD = re.compile(r"(\d{4})(?:-(\d\d?))?(?:-(\d\d?))?")


class Filters(NamedTuple):
    """Conditions that a post must all meet.

    Attributes:
        topics: Ids of curated topics, of which the post must have one.
        start: The first year, month, day or time, in ISO format and the run's time zone.
        end: The last one, which is included whole.
        values: Pairs of a column and a value. Several values of one column are alternatives.
    """

    topics: Sequence[int] = ()
    start: str | None = None
    end: str | None = None
    values: Sequence[tuple[str, str]] = ()


def filter_rows(directory: Path, rows: np.ndarray, filters: Filters) -> np.ndarray:
    """Return the mask of the `rows` of the run in `directory` that meet `filters`."""
    conditions = []
    if filters.topics:
        conditions.append(_match_topics(directory, filters.topics))
    if filters.start is not None or filters.end is not None:
        conditions.append(_match_dates(directory, filters.start, filters.end))
    for name in dict.fromkeys(name for name, _ in filters.values):
        values = [value for column, value in filters.values if column == name]
        conditions.append(_match_values(directory, name, values))
    mask = np.ones(rows.size, bool)
    for condition in conditions:
        mask &= condition.take(rows).fill_null(False).to_numpy()
    return mask


def _match_topics(directory: Path, topic_ids: Sequence[int]) -> pa.ChunkedArray:
    if not (directory / paths.POST_TOPICS).exists():
        raise SiyaqError(f"{directory} has no topics to filter by: run the target `train`")
    topics = read_selection(directory / paths.SELECTION).topic_set.topics
    curated_ids = {member: topic.id for topic in topics for member in topic.members}
    for topic_id in topic_ids:
        if topic_id not in curated_ids:
            raise SiyaqError(f"There is no topic {topic_id} in {directory / paths.TOPIC_SUMMARY}")
        if curated_ids[topic_id] != topic_id:
            raise SiyaqError(f"Topic {topic_id} was merged into topic {curated_ids[topic_id]}")
    column = read_columns(directory / paths.POST_TOPICS, ["topic"])["topic"]
    return pc.is_in(column, pa.array(topic_ids, column.type))


def _match_dates(directory: Path, start: str | None, end: str | None) -> pa.ChunkedArray:
    dates = _read_column(directory, "date")
    zone = ZoneInfo(dates.type.tz)
    first = datetime.min if start is None else _parse_period(start, zone)[0]
    after = datetime.max if end is None else _parse_period(end, zone)[1]
    if first >= after:
        raise SiyaqError(f"The first date, {start}, is later than the last, {end}")
    times = dates.cast(pa.timestamp("us"))  # in UTC
    return pc.and_(pc.greater_equal(times, first), pc.less(times, after))


def _parse_period(text: str, zone: ZoneInfo) -> tuple[datetime, datetime]:
    """Return the first moment of `text` and the first after it, as naive times in UTC."""
    try:
        if match := _PERIOD.fullmatch(text.strip()):
            year, month, day = (int(part or 1) for part in match.groups())
            start = datetime(year, month, day)
            end = start + relativedelta(
                days=bool(match[3]), months=match.lastindex == 2, years=match.lastindex == 1
            )
        else:
            start = datetime.fromisoformat(text.strip())
            end = start + (timedelta(days=1) if text.isdigit() else timedelta(microseconds=1))
        first, after = (
            time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)
            for time in (start, end)
        )
    except ValueError, OverflowError:
        raise SiyaqError(
            f"{text!r} is not a date such as 2024, 2024-03, 2024-03-05 or 2024-03-05T10:00"
        ) from None
    return first, after


def _match_values(directory: Path, name: str, values: list[str]) -> pa.ChunkedArray:
    if name.casefold() == "date":
        raise SiyaqError("Filter the column `date` by a first and a last date, not by a value")
    column = _read_column(directory, name).cast(pa.string()).fill_null("")
    if name.casefold() == "language":
        values = [parse_language_code(value) or value for value in values]
    folded = pc.utf8_lower(pc.utf8_trim_whitespace(column))
    selected = pc.utf8_lower(pc.utf8_trim_whitespace(pa.array(values)))
    mask = pc.is_in(folded, selected)
    is_missing = pc.invert(pc.is_in(selected, folded.filter(mask).unique())).to_pylist()
    if missing := list(compress(values, is_missing)):
        examples = ", ".join(
            f"{value!r:.40}" for value in column.unique()[:MAX_LISTED_VALUES].to_pylist()
        )
        raise SiyaqError(f"No post has {missing[0]!r} in `{name}`, whose values include {examples}")
    return mask


def _read_column(directory: Path, name: str) -> pa.ChunkedArray:
    if name.casefold() == "language":
        return read_columns(directory / paths.LANGUAGES, ["language"])["language"]
    names = pq.read_schema(directory / paths.DOCUMENTS).names
    matches = [column for column in names if column.casefold() == name.casefold()]
    if not matches:
        listed = ", ".join(dict.fromkeys([*names, "language"]))
        raise SiyaqError(f"The run has no column `{name}`. Its columns are {listed}")
    return read_columns(directory / paths.DOCUMENTS, [name if name in names else matches[0]])[0]
