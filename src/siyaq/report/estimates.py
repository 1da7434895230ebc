"""Choosing the comparisons and trends that the page can show as tested, and encoding them.

A key is "<facet>|<filter>|<pair>". The filter is empty or "<facet>:<value>", and the pair is empty
or "<value>,<value>". Facets and values are indices.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from siyaq.analysis.statistics.comparisons import compare_groups, estimate_shares
from siyaq.analysis.statistics.facets import Facet
from siyaq.analysis.statistics.prevalence import Prevalence
from siyaq.analysis.statistics.trends import estimate_trends
from siyaq.report.blocks import round_numbers

CELLS_PER_CALL = 700  # the page's bytes for this many estimates weigh as much as 1 call's time
DIRECTIONS = {"rising": 1, "falling": -1, "no clear change": 0, "untestable": None}


class Family(NamedTuple):
    """The tests of 1 facet that are computed together or not at all."""

    facet: int
    filter_facet: int | None = None  # a test within each of its values
    is_pairwise: bool = False


def encode_estimates(
    prevalence: Prevalence, facets: Sequence[Facet], budget: int
) -> dict[str, Any]:
    """Return the overall shares, the tests of comparisons.csv and trends.csv, and further tests.

    `budget` limits the further tests, in calls of the statistics functions.
    """
    row_count, topic_count = prevalence.values.shape
    overall = estimate_shares(prevalence, np.zeros(row_count, np.int64), 1)
    tests: dict[str, Any] = {}
    for family in _select_families(facets, topic_count, budget):
        facet = facets[family.facet]
        pairs = combinations(range(len(facet.values)), 2) if family.is_pairwise else [()]
        for pair in pairs:
            for filter_key, among in _iter_filters(facets, family.filter_facet):
                key = f"{family.facet}|{filter_key}|{','.join(map(str, pair))}"
                if pair:
                    codes = np.select([facet.codes == value for value in pair], [0, 1], -1)
                    tests[key] = _encode_comparison(prevalence, codes, 2, among)[1:]
                elif facet.kind == "time":
                    tests[key] = _encode_trends(estimate_trends(prevalence, facet, among=among))
                else:
                    tests[key] = _encode_comparison(
                        prevalence, facet.codes, len(facet.values), among
                    )
    shares = round_numbers(np.stack([overall.share[0], overall.ci_low[0], overall.ci_high[0]], 1))
    return {"overall": shares, "tests": tests}


def _select_families(facets: Sequence[Facet], topic_count: int, budget: float) -> list[Family]:
    """Return the families that the run's files have, and the others that fit in `budget`."""
    calendars = [index for index, facet in enumerate(facets) if facet.kind == "time"]
    categories = [index for index, facet in enumerate(facets) if facet.kind != "time"]
    main_facets = [*categories, *calendars[:1]]
    crossed = [(index, other) for index in main_facets for other in categories if other != index]

    def count_calls(family: Family) -> float:
        value_count = len(facets[family.facet].values)
        filter_count = 1 if family.filter_facet is None else len(facets[family.filter_facet].values)
        if family.is_pairwise:
            return filter_count * comb(value_count, 2) * max(topic_count / CELLS_PER_CALL, 1)
        return filter_count * max(value_count * topic_count / CELLS_PER_CALL, 1)

    # With 2 categories, a pair is the same as 1 group against the rest.
    paired = [i for i in main_facets if len(facets[i].values) > 2 or facets[i].kind == "time"]
    optional = [
        *(Family(index) for index in calendars[1:]),
        *(Family(index, None, True) for index in paired),
        *(Family(index, other) for index, other in crossed),
        *(Family(index, other, True) for index, other in crossed if index in paired),
    ]
    families = [Family(index) for index in main_facets]
    for family in sorted(optional, key=count_calls):
        if (budget := budget - count_calls(family)) >= 0:
            families.append(family)
    return families


def _iter_filters(
    facets: Sequence[Facet], filter_facet: int | None
) -> Iterator[tuple[str, np.ndarray | None]]:
    if filter_facet is None:
        yield "", None
        return
    for value in range(len(facets[filter_facet].values)):
        yield f"{filter_facet}:{value}", facets[filter_facet].codes == value


def _encode_comparison(
    prevalence: Prevalence, codes: np.ndarray, group_count: int, among: np.ndarray | None
) -> list[list[list[Any]]]:
    """Return [direction, q, difference, low, high, other share, share] by group and topic.

    The direction is null if the difference cannot be tested.
    """
    result = compare_groups(prevalence, codes, group_count, among=among)
    directions = np.where(result.is_testable, result.direction, np.nan)
    columns = [directions, result.q_value, result.difference, result.ci_low, result.ci_high]
    return round_numbers(np.stack([*columns, result.other_share, result.share], axis=2))


def _encode_trends(table: pa.Table) -> dict[str, Any] | None:
    """Return each topic's change, as for a comparison, and its [share, low, high] by period."""
    if not len(table):
        return None
    table = table.sort_by([("topic", "ascending"), ("period", "ascending")])
    periods = table["period"].unique().to_pylist()
    topics = table.take(np.arange(0, len(table), len(periods)))
    directions = np.array([DIRECTIONS[v] for v in topics["verdict"].to_pylist()], float)
    change_columns = ["q_value", "change", "change_ci_low", "change_ci_high"]
    shares = np.stack([table[name].to_numpy() for name in ("share", "ci_low", "ci_high")], axis=1)
    shares = shares.reshape(len(topics), len(periods), 3)
    split = table["split_period"][0].as_py()
    later_counts = table["post_count"].to_numpy()[: len(periods)] * (np.array(periods) >= split)
    later_shares = shares[:, :, 0] @ later_counts / later_counts.sum()
    changes = [directions, *(topics[name].to_numpy() for name in change_columns)]
    changes += [later_shares - topics["change"].to_numpy(), later_shares]
    return {
        "periods": periods,
        "split": split,
        "changes": round_numbers(np.stack(changes, axis=1)),
        "shares": round_numbers(shares),
    }
