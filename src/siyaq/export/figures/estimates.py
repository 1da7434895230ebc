"""Differences and coefficients, with a row for each topic and a panel for each group or term."""

import math
import re
from collections.abc import Iterable, Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from siyaq.export.figures.labels import (
    FONT_SIZE,
    LANGUAGE_NAMES,
    POINTS_PER_INCH,
    format_label,
    format_topic_label,
)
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
from siyaq.outputs.statistics import UNTESTABLE

MAX_Q_VALUE = 0.05
MAX_TOPICS, MAX_TOPICS_IN_2_ROWS = 20, 16
MAX_PANELS, MAX_PANELS_PER_ROW = 8, 4
ROW_HEIGHT, LABEL_WIDTH = 0.16, 1.9  # inches
_BASIS_TERM = re.compile(r"\b(?:bs|poly)\(")
_LEVEL = re.compile(r"\[(?:T\.)?(.*?)\](?=:|$)")


@use_style()
def plot_comparisons(
    comparisons: pd.DataFrame,
    names: Mapping[int, str],
    column: str | None = None,
    topics: Iterable[int] | None = None,
) -> PaperFigure:
    """Draw how each group's topics differ from those of the other posts.

    Args:
        comparisons: The columns of comparisons.csv.
        names: The topics' names, by id.
        column: The column whose groups to draw. The default is the first.
        topics: The ids to draw. The default is those with the clearest differences.
    """
    required = "column group topic difference ci_low ci_high q_value post_count verdict"
    rows = select_rows(validate_table(comparisons, "comparisons", required), "column", column)
    sizes = (
        rows.groupby("group", sort=False)["post_count"]
        .max()
        .sort_values(ascending=False, kind="stable")
    )
    labels = LANGUAGE_NAMES if rows["column"].iloc[0] == "language" else {}
    titles = {
        group: [labels.get(group, str(group)), f"{size:,} posts"] for group, size in sizes.items()
    }
    baseline, note = "the other posts", ""
    if len(titles) == 2:  # the second panel would mirror the first
        baseline = format_label(titles.popitem()[1][0], LABEL_WIDTH)
    elif len(titles) > MAX_PANELS:
        note = f"The {MAX_PANELS} largest of {len(titles)} groups. "
    title = f"Topics by {format_label(rows['column'].iloc[0], LABEL_WIDTH)}\n"
    title += f"Difference in share from {baseline} (percentage points)"
    rows = rows.assign(panel=rows["group"], estimate=rows["difference"])
    return _plot_estimates(rows, titles, names, topics, title, note)


@use_style()
def plot_effects(
    effects: pd.DataFrame,
    names: Mapping[int, str],
    formula: str | None = None,
    topics: Iterable[int] | None = None,
    curves: pd.DataFrame | None = None,
) -> PaperFigure:
    """Draw a formula's coefficients, without the intercept and, if it has others, those of splines.

    Args:
        effects: The columns of effects.csv.
        names: The topics' names, by id.
        formula: The formula to draw. The default is the first.
        topics: The ids to draw. The default is those with the clearest effects.
        curves: The columns of effect_curves.csv, from which the reference levels are named.
    """
    required = "formula topic term estimate ci_low ci_high q_value verdict"
    rows = select_rows(validate_table(effects, "effects", required), "formula", formula)
    all_terms = rows["term"].unique().tolist()
    terms = list_plain_terms(all_terms) or all_terms[1:] or all_terms
    titles = {term: _split_term(term) for term in terms}
    note = f"The first {MAX_PANELS} of {len(terms)} terms. " * (len(terms) > MAX_PANELS)
    if any("[T." in term for term in terms):
        references = ", ".join(_list_reference_levels(rows, curves))
        note += (
            f"A level is compared with its reference level{': ' * bool(references)}{references}. "
        )
    title = f"{format_label(rows['formula'].iloc[0], COLUMN_WIDTH - 0.5)}\n"
    title += "Effect on the topic's share (percentage points)"
    return _plot_estimates(rows.assign(panel=rows["term"]), titles, names, topics, title, note)


def list_plain_terms(terms: Iterable[str]) -> list[str]:
    """Return the terms whose coefficient has a meaning by itself."""
    return [term for term in terms if term != "Intercept" and not _BASIS_TERM.search(term)]


def _list_reference_levels(rows: pd.DataFrame, curves: pd.DataFrame | None) -> list[str]:
    """Return the level of each factor that has a fitted share but no coefficient."""
    if curves is None:
        return []
    curves = curves[(curves["formula"] == rows["formula"].iloc[0]) & (curves["kind"] == "category")]
    references, terms = [], rows["term"].unique()
    for variable, values in curves.groupby("variable", sort=False)["value"]:
        own_terms = " ".join(term for term in terms if variable in term)
        levels = [value for value in values.unique() if f"[T.{value}]" not in own_terms]
        if len(levels) == 1:
            references.append(f"{format_label(variable, 1)} = {format_label(levels[0], 1.5)}")
    return references


def _split_term(term: str) -> list[str]:
    """Return the columns of a term such as `outlet[T.BBC]:language[T.en]`, and their levels."""
    return [_LEVEL.sub("", term).replace(":", " × "), " × ".join(_LEVEL.findall(term))]


def _plot_estimates(
    rows: pd.DataFrame,
    titles: dict[str, list[str]],
    names: Mapping[int, str],
    topics: Iterable[int] | None,
    title: str,
    note: str,
) -> PaperFigure:
    panels = list(titles)[:MAX_PANELS]
    row_count = math.ceil(len(panels) / MAX_PANELS_PER_ROW)
    column_count = math.ceil(len(panels) / row_count)
    rows = rows[rows["panel"].isin(panels)]
    limit = MAX_TOPICS if row_count == 1 else MAX_TOPICS_IN_2_ROWS
    ids, topic_note = select_topics(topics, _rank_topics(rows), limit, "clearest")
    drawn = rows[rows["topic"].isin(ids)]
    if topics is None:
        first = drawn[drawn["panel"] == panels[0]].set_index("topic")["estimate"].reindex(ids)
        ids = first.sort_values(ascending=False, kind="stable").index.tolist()
    note = f"{topic_note}{note}Lines are 95% intervals. A filled point has q ≤ {MAX_Q_VALUE}, "
    note += "with the false discovery rate controlled over all topics."
    note += " A cross could not be tested." * bool((drawn["verdict"] == UNTESTABLE).any())

    width = COLUMN_WIDTH if column_count == 1 else PAGE_WIDTH
    height = row_count * (ROW_HEIGHT * len(ids) + 0.55)
    figure = create_figure(width, height, title, note, drawn)
    grid = figure.subplots(row_count, column_count, sharey=True, squeeze=False)
    title_width = (width - LABEL_WIDTH - 0.2) / column_count - 0.15

    for axes, panel in zip(grid.flat, panels, strict=False):
        if "group" in rows and axes is not grid[0, 0]:  # terms may differ in their units
            axes.sharex(grid[0, 0])
        axes.set_title("\n".join(format_label(line, title_width) for line in titles[panel] if line))
        _draw_panel(axes, drawn[drawn["panel"] == panel].set_index("topic").reindex(ids))
    for axes in grid.flat[len(panels) :]:
        axes.set_axis_off()
    labels = [format_topic_label(topic, names, LABEL_WIDTH) for topic in ids]
    for axes in grid[:, 0]:
        axes.set_yticks(range(len(ids)), labels, size=FONT_SIZE, ha="left")
        axes.tick_params(axis="y", pad=LABEL_WIDTH * POINTS_PER_INCH + 4)
    grid[0, 0].set_ylim(len(ids) - 0.5, -0.5)
    return figure


def _rank_topics(rows: pd.DataFrame) -> list[int]:
    """Put findings first, by size, and let the panels take turns so that each shows its own."""
    ranked = rows.assign(
        is_unclear=~(rows["q_value"] <= MAX_Q_VALUE),
        is_untestable=rows["verdict"] == UNTESTABLE,
        negative_size=-rows["estimate"].abs(),
    ).sort_values(["is_unclear", "is_untestable", "negative_size", "topic"])
    ranked["turn"] = ranked.groupby("panel").cumcount()
    ranked = ranked.sort_values(["is_unclear", "is_untestable", "turn", "negative_size", "topic"])
    return ranked["topic"].unique().tolist()


def _draw_panel(axes: Axes, rows: pd.DataFrame) -> None:
    rows = rows.reset_index(drop=True)
    estimates, lows, highs = (100 * rows[name] for name in ("estimate", "ci_low", "ci_high"))
    is_clear, is_untestable = rows["q_value"] <= MAX_Q_VALUE, rows["verdict"] == UNTESTABLE
    axes.axvline(0, color="black", linewidth=0.5)
    for mask, color, face in (
        (is_clear, COLORS[0], COLORS[0]),
        (~is_clear & ~is_untestable, GRAY, "white"),
    ):
        axes.hlines(rows.index[mask], lows[mask], highs[mask], color, linewidth=1)
        axes.plot(estimates[mask], rows.index[mask], "o", color=color, mfc=face, ms=3.5, mew=0.7)
    axes.plot(
        estimates[is_untestable].fillna(0),
        rows.index[is_untestable],
        "x",
        color=GRAY,
        ms=3,
        mew=0.6,
    )
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y")
