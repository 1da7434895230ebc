from datetime import UTC, datetime

import pyarrow as pa
import pytest

from siyaq.analysis.statistics.facets import find_facets


def test_many_numbers_are_binned_and_missing_ones_omitted():
    (facet,) = find_facets(pa.table({"likes": [*map(str, range(99)), "1,200", "N/A", None]}))
    assert facet.values == ["0 to 19", "20 to 39", "40 to 59", "60 to 79", "80 to 1,200"]
    assert facet.codes[-4:].tolist() == [4, 4, -1, -1]


def test_few_numbers_are_in_numeric_order():
    (facet,) = find_facets(pa.table({"stars": ["10", "b", "9", "a"], "empty": [None] * 4}))
    assert (facet.values, facet.codes.tolist()) == (["9", "10", "a", "b"], [1, 3, 0, 2])


def test_rare_values_are_pooled_and_unique_ones_ignored():
    table = pa.table(
        {"outlet": ["a"] * 5 + [f"b{i}" for i in range(40)], "url": list(map(chr, range(65, 110)))}
    )
    (facet,) = find_facets(table)
    assert facet.values == ["a", "(all others)"]


def test_periods_follow_the_time_zone():
    dates = [datetime(2024, 3, 31, hour, tzinfo=UTC) for hour in (12, 22)]
    table = pa.table({"date": pa.array([*dates, None], pa.timestamp("us", "Asia/Riyadh"))})
    facet = find_facets(table)[0]
    assert (facet.values, facet.codes.tolist()) == (["2024-03", "2024-04"], [0, 1, -1])


@pytest.mark.parametrize("stray_years", [[], [1970, 2014, 2018]])
def test_trend_unit_is_not_decided_by_stray_dates(stray_years):
    dates = [datetime(2024, month, day) for month in range(1, 7) for day in range(1, 29)]
    dates += [datetime(year, 1, 1) for year in stray_years]
    table = pa.table({"date": pa.array(dates, pa.timestamp("us", "UTC"))})
    assert find_facets(table)[0].name == "month"
