"""Grouping posts by language, calendar period, label or kept column."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MAX_CATEGORIES = 30
MAX_PERIODS = 400
MIN_PERIODS = 4  # for a calendar unit to show a trend
MIN_PERIOD_FRACTION = 0.01  # of the posts, for a period to count towards MIN_PERIODS
MIN_GROUP_POSTS = 5  # smaller groups are not tested
OTHER_VALUES = "(all others)"
_NUMBER_PATTERN = r"^[+-]?((\d{1,15}|[1-9]\d{0,2}(,\d{3}){1,4})(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?$"
_MISSING_PATTERN = r"^(#?n/?a|nan|null|none|\\N|[-.?])$"  # in a column of numbers


@dataclass(frozen=True, eq=False)
class Facet:
    """A categorical variable of the posts."""

    name: str
    kind: str  # language, time or column
    values: list[str]
    codes: np.ndarray  # each post's index in `values`, or -1
    positions: list[int] | None = None  # of each period; consecutive periods differ by 1
    day_counts: list[int] | None = None  # of each period: its days that have posts


def find_facets(covariates: pa.Table) -> list[Facet]:
    """Return the facets that have at least 2 values, by decreasing priority."""
    languages, calendars, categories = [], [], []
    for name, column in zip(covariates.column_names, covariates.columns, strict=True):
        if name == "language":
            languages.append(Facet(name, "language", *encode_column(column)))
        elif name == "date" and is_date_column(column):
            calendars = build_time_facets(column)
        else:
            categories.append(build_column_facet(name, column))
    facets = (*languages, *calendars[:1], *categories, *calendars[1:])
    return [facet for facet in facets if len(facet.values) > 1]


def encode_column(column: pa.ChunkedArray) -> tuple[list[str], np.ndarray]:
    """Return the sorted distinct texts, and each row's index among them or -1 if it is blank."""
    texts = pc.utf8_trim_whitespace(column.cast(pa.large_string()))
    values = pc.unique(texts).drop_null().sort()
    values = values.filter(pc.not_equal(values, ""))
    return values.to_pylist(), pc.index_in(texts, values).fill_null(-1).to_numpy().astype(np.int64)


def is_date_column(column: pa.ChunkedArray) -> bool:
    return pa.types.is_timestamp(column.type) or pa.types.is_date(column.type)


def convert_to_local_times(dates: pa.ChunkedArray) -> np.ndarray:
    """Return the non-null `dates` as datetime64, on the clock of their time zone."""
    known = dates.drop_null()
    return (pc.local_timestamp(known) if pa.types.is_timestamp(known.type) else known).to_numpy()


def build_time_facets(dates: pa.ChunkedArray) -> list[Facet]:
    """Return a facet for each suitable calendar unit in the dates' time zone, the best first."""
    has_date = dates.is_valid().to_numpy()
    days = convert_to_local_times(dates).astype("datetime64[D]")
    mondays = days - (days.astype(np.int64) + 3) % 7  # day 0 was a Thursday
    _, first_of_each_day = np.unique(days, return_index=True)
    periods_by_unit = {
        "year": days.astype("datetime64[Y]"),
        "month": days.astype("datetime64[M]"),
        "week": mondays,
        "day": days,
    }
    facets: list[Facet] = []
    trend_facets: list[Facet] = []
    for unit, periods in periods_by_unit.items():
        starts, period_ids, sizes = np.unique(periods, return_inverse=True, return_counts=True)
        if len(starts) < 2 or (facets and len(starts) > MAX_PERIODS):
            continue
        if trend_facets and np.median(sizes) < MIN_GROUP_POSTS:
            continue
        codes = np.full(len(dates), -1)
        codes[has_date] = period_ids
        positions = (starts.astype(np.int64) // (7 if unit == "week" else 1)).tolist()
        day_counts = np.bincount(period_ids[first_of_each_day]).tolist()
        facets.append(
            Facet(unit, "time", starts.astype(str).tolist(), codes, positions, day_counts)
        )
        # A few stray dates must not make the unit so coarse that one period has nearly all posts.
        min_size = min(MIN_PERIOD_FRACTION * sizes.sum(), sizes.mean())
        if np.count_nonzero(sizes >= min_size) >= MIN_PERIODS:
            trend_facets.append(facets[-1])
    return sorted(facets, key=lambda facet: facet not in trend_facets)


def parse_numbers(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return each text's number or NaN, and whether it is neither a number nor a missing one."""
    array = pa.array(texts, pa.large_string())
    is_number = pc.match_substring_regex(array, _NUMBER_PATTERN)
    is_missing = pc.match_substring_regex(array, _MISSING_PATTERN, ignore_case=True)
    digits = pc.replace_substring_regex(pc.if_else(is_number, array, None), r"[,]|^\+", "")
    numbers = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return numbers, pc.invert(pc.or_(is_number, is_missing)).to_numpy(zero_copy_only=False)


def build_column_facet(name: str, column: pa.ChunkedArray) -> Facet:
    """Keep the `MAX_CATEGORIES` most frequent values, or bin more numbers than that by quintile."""
    values, codes = encode_column(column)
    sizes = np.bincount(codes[codes >= 0])
    numbers, is_text = parse_numbers(values)
    if len(values) <= MAX_CATEGORIES:
        order = np.argsort(numbers, kind="stable")  # texts are NaN, so they keep their order
        labels, label_ids = [values[index] for index in order], np.argsort(order)
    elif is_text.any():
        frequent = np.argsort(-sizes, kind="stable")[:MAX_CATEGORIES]
        frequent = frequent[sizes[frequent] > 1]
        labels = [*(values[index] for index in frequent), OTHER_VALUES]
        label_ids = np.full(len(values), len(frequent))
        label_ids[frequent] = np.arange(len(frequent))
    else:
        labels, label_ids = _bin_by_quintile(values, numbers, sizes)
    return Facet(name, "column", labels, np.append(label_ids, -1)[codes])


def _bin_by_quintile(
    values: list[str], numbers: np.ndarray, sizes: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """Return the labels of the bins, and each value's bin, which is -1 if its number is NaN."""
    order = np.argsort(numbers, kind="stable")[: np.count_nonzero(~np.isnan(numbers))]
    quintiles = 5 * (sizes[order].cumsum() - sizes[order]) // sizes[order].sum()
    bins = np.full(len(values), -1)
    _, starts, bins[order] = np.unique(quintiles, return_index=True, return_inverse=True)
    bounds = [(order[start], order[end - 1]) for start, end in pairwise([*starts, len(order)])]
    return [values[a] if a == b else f"{values[a]} to {values[b]}" for a, b in bounds], bins
