"""The order of day, month and year in numeric dates, such as 05/03/24."""

import re
from collections.abc import Iterable

from siyaq.errors import SiyaqError
from siyaq.sources.dates.translation import expand_year

NUMERIC_DATE = re.compile(r"(?<![\d/.:-])(\d\d?) ?([/.-]) ?(\d\d?) ?\2 ?(\d{4}|\d\d?)(?![\d:])")
# Days that are mistaken for years give up to 31 distinct years.
MIN_IMPLAUSIBLE_YEAR_COUNT = 15

type DateFields = tuple[int, int, int]  # year, month and day

_TIME_AFTER_COMMA = re.compile(r", \d\d?[:.]\d\d")


def get_fields_by_order(match: re.Match[str]) -> dict[str, DateFields]:
    """Return the fields of a `NUMERIC_DATE` match in each order that it permits."""
    first, _, second, third = match.groups()
    fields_by_order = {}
    if len(third) > 1:
        fields_by_order["day-first"] = expand_year(third), int(second), int(first)
        fields_by_order["month-first"] = expand_year(third), int(first), int(second)
    if len(first) == 2 and len(third) <= 2:
        fields_by_order["year-first"] = expand_year(first), int(second), int(third)
    return {
        order: (year, month, day)
        for order, (year, month, day) in fields_by_order.items()
        if 1 <= month <= 12 and 1 <= day <= 31
    }


def infer_order(ambiguous_date: re.Match[str], column: Iterable[re.Match[str]]) -> str:
    """Return the only order that fits both `ambiguous_date` and the dates of its `column`."""
    years_by_order: dict[str, set[int]] = {
        order: set() for order in get_fields_by_order(ambiguous_date)
    }
    for match in column:
        fields_by_order = get_fields_by_order(match)
        # A date that fits no remaining order is reported later, with its own row number.
        if orders := [order for order in years_by_order if order in fields_by_order]:
            if len(orders) == 1:
                return orders[0]
            years_by_order = {order: years_by_order[order] for order in orders}
            for order in orders:
                years_by_order[order].add(fields_by_order[order][0])
    year_count_limit = max(MIN_IMPLAUSIBLE_YEAR_COUNT, 2 * min(map(len, years_by_order.values())))
    orders = [order for order, years in years_by_order.items() if len(years) < year_count_limit]
    if _TIME_AFTER_COMMA.match(ambiguous_date.string, ambiguous_date.end()):
        # A phone's format, as in WhatsApp. The locales that write the year first have no comma,
        # and those that write the month first have no periods.
        excluded = ("year-first", "month-first") if ambiguous_date[2] == "." else ("year-first",)
        orders = [order for order in orders if order not in excluded] or orders
    if len(orders) == 1:
        return orders[0]
    raise SiyaqError(
        f"{ambiguous_date[0]!r} is ambiguous, and no other date determines the order: set "
        f"source.date_order to {' or '.join(orders)}"
    )
