"""Shares over time or over a covariate, with their intervals: a panel for each topic."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator

from siyaq.errors import SiyaqError
from siyaq.export.figures.labels import format_label, format_topic_label
from siyaq.export.figures.style import (
    COLORS,
    COLUMN_WIDTH,
    GRAY,
    PAGE_WIDTH,
    PaperFigure,
    create_figure,
    select_rows,
    select_topics,
    use_style,
    validate_table,
)

MAX_TOPICS, MAX_COLUMNS, MAX_LINES = 12, 3, 4
PANEL_HEIGHT = 1.3  # inches
MIN_PERIOD_POSTS = 20  # a smaller period is too uncertain to join the line or to set the scale
MAX_STEP_RATIO = 1.5  # of the distance between adjacent periods to the shortest one
_LINE_STYLES = ("-", "--", ":", "-.")


@use_style()
def plot_trends(
    trends: pd.DataFrame, names: Mapping[int, str], topics: Iterable[int] | None = None
) -> PaperFigure:
    """Draw each topic's share of the posts in each period.

    Args:
        trends: The columns of trends.csv.
        names: The topics' names, by id.
        topics: The ids to draw. The default is those that changed most, and then the largest.
    """
    required = "unit period topic post_count share ci_low ci_high split_period change verdict"
    trends = validate_table(trends, "trends", required)
    is_clear = trends["verdict"].isin(["rising", "falling"])
    changes, sizes = (
        trends["change"].abs().where(is_clear, 0),
        trends["share"] * trends["post_count"],
    )
    keys = trends.assign(change=changes, size=sizes).groupby("topic")[["change", "size"]].mean()
    ranked = keys.sort_values(["change", "size"], ascending=False).index.tolist()
    criterion = "most changed or largest" if is_clear.any() else "largest"
    ids, note = select_topics(topics, ranked, MAX_TOPICS, criterion)
    drawn = trends[trends["topic"].isin(ids)]
    unit, split_period = trends[["unit", "split_period"]].iloc[0]
    # If most periods are small, leaving them out would leave no line.
    min_posts = MIN_PERIOD_POSTS if drawn["post_count"].median() >= MIN_PERIOD_POSTS else 0
    note += "Bands are 95% intervals. Each panel has its own scale. "
    note += f"A change compares the posts from {split_period} on with the earlier ones."
    if (drawn["post_count"] < min_posts).any():
        note += f" A gray point is a {unit} with fewer than {min_posts} posts."
    figure, panels = _create_panels(ids, names, f"Share of posts by {unit} (%)", note, drawn)
    for topic, axes in panels.items():
        rows = drawn[drawn["topic"] == topic]
        verdict, change = rows[["verdict", "change"]].iloc[0]
        size = f", {100 * change:+.1f} points".replace("-", "−") * (
            verdict in ("rising", "falling")
        )
        axes.set_title(f"{axes.get_title('left')}\n{verdict}{size}")
        _draw_periods(axes, rows, min_posts)
    return figure


@use_style()
def plot_effect_curves(
    curves: pd.DataFrame,
    names: Mapping[int, str],
    formula: str | None = None,
    variable: str | None = None,
    topics: Iterable[int] | None = None,
) -> PaperFigure:
    """Draw each topic's fitted share over a number or a date.

    Args:
        curves: The columns of effect_curves.csv.
        names: The topics' names, by id.
        formula: The formula to draw. The default is the first that has such a variable.
        variable: The variable to draw. The default is the formula's first.
        topics: The ids to draw. The default is those whose share varies most beyond its intervals.
    """
    required = "formula topic variable kind value by by_value share ci_low ci_high"
    curves = validate_table(curves, "curves", required)
    if (curves := curves[curves["kind"] != "category"]).empty:
        raise SiyaqError("`curves` has no number or date to draw a curve over")
    rows = select_rows(select_rows(curves, "formula", formula), "variable", variable)
    rows = rows.fillna({"by": "", "by_value": ""})
    rows = select_rows(rows, "by", next(filter(None, rows["by"]), ""))  # an interaction, if any
    levels = rows["by_value"].unique().tolist()
    rows = rows[rows["by_value"].isin(levels[:MAX_LINES])]
    bounds = rows.groupby(["topic", "by_value"]).agg({"ci_low": "max", "ci_high": "min"})
    ranges = (bounds["ci_low"] - bounds["ci_high"]).groupby("topic").max()
    ranked = ranges.sort_values(ascending=False, kind="stable").index.tolist()
    ids, note = select_topics(topics, ranked, MAX_TOPICS, "most varying")
    drawn = rows[rows["topic"].isin(ids)]
    formula, variable, by = (
        format_label(rows[name].iloc[0], COLUMN_WIDTH - 0.5)
        for name in ("formula", "variable", "by")
    )
    note += f"The first {MAX_LINES} of {len(levels)} levels of {by}. " * (len(levels) > MAX_LINES)
    note += "Bands are 95% intervals. Each panel has its own scale. "
    note += "The fit is averaged over the other variables."
    title = f"{formula}\nFitted share of posts (%) by {variable}"
    figure, panels = _create_panels(ids, names, title, note, drawn)
    is_date = rows["kind"].iloc[0] == "date"
    for topic, axes in panels.items():
        for level, color, line_style in zip(levels, COLORS, _LINE_STYLES, strict=False):
            line = drawn[(drawn["topic"] == topic) & (drawn["by_value"] == level)]
            values = _parse_dates(line["value"]) if is_date else line["value"].astype(float)
            _draw_line(axes, np.asarray(values), line, color, line_style, format_label(level, 0.55))
        axes.set_ylim(0, min(axes.get_ylim()[1], 100))
        if is_date:
            _format_date_axis(axes)
    if by:
        lines = panels[ids[0]].get_lines()
        labels = [str(line.get_label()) for line in lines]
        if len(ids) > 1:
            figure.legend(lines, labels, title=by, loc="upper right", ncols=len(lines), borderpad=0)
        else:  # the title fills the figure's width
            panels[ids[0]].legend(lines, labels, title=by)
    return figure


def _create_panels(
    topics: list[int], names: Mapping[int, str], title: str, note: str, drawn: pd.DataFrame
) -> tuple[PaperFigure, dict[int, Axes]]:
    column_count = 2 if len(topics) == 4 else min(len(topics), MAX_COLUMNS)
    row_count = math.ceil(len(topics) / column_count)
    width = COLUMN_WIDTH if column_count == 1 else PAGE_WIDTH
    figure = create_figure(width, PANEL_HEIGHT * row_count + 0.2, title, note, drawn)
    panels: dict[int, Axes] = {}
    for index, topic in enumerate(topics, 1):
        shared = panels.get(topics[0])
        axes = panels[topic] = figure.add_subplot(row_count, column_count, index, sharex=shared)
        axes.set_title(format_topic_label(topic, names, width / column_count - 0.45))
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.grid(axis="y")
        axes.margins(x=0.02)
    return figure, panels


def _draw_periods(axes: Axes, rows: pd.DataFrame, min_posts: int) -> None:
    rows = rows.assign(date=_parse_dates(rows["period"])).sort_values("date")
    steps = rows["date"].diff()
    is_small = rows["post_count"] < min_posts
    # The line breaks at a period that has no posts or too few.
    is_break = (steps > MAX_STEP_RATIO * steps.min()) | is_small | is_small.shift(fill_value=False)
    for _, run in rows[~is_small].groupby(is_break.cumsum()):
        dates = run["date"].to_numpy()
        if len(run) > 1:
            _draw_line(axes, dates, run, COLORS[0])
        else:
            axes.vlines(dates, 100 * run["ci_low"], 100 * run["ci_high"], COLORS[0], alpha=0.4)
            axes.plot(dates, 100 * run["share"], ".", color=COLORS[0], ms=3)
    small = rows[is_small]
    axes.plot(small["date"].to_numpy(), 100 * small["share"], ".", color=GRAY, ms=2)
    axes.set_ylim(0, 105 * np.nanmax([*rows["ci_high"][~is_small], 0.001]))
    _format_date_axis(axes)


def _draw_line(
    axes: Axes,
    values: np.ndarray,
    rows: pd.DataFrame,
    color: str,
    style: str = "-",
    label: str = "",
) -> None:
    lows, highs = 100 * rows["ci_low"], 100 * rows["ci_high"]
    axes.fill_between(values, lows, highs, color=color, alpha=0.2, linewidth=0)
    axes.plot(values, 100 * rows["share"], style, color=color, linewidth=1, label=label)


def _parse_dates(texts: pd.Series) -> pd.Series:
    return pd.to_datetime(texts.astype(str), format="ISO8601", utc=True).dt.tz_localize(None)


def _format_date_axis(axes: Axes) -> None:
    locator = AutoDateLocator(minticks=2, maxticks=5)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
