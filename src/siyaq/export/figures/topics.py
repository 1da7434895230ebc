"""The topics' sizes as bars, with their words and languages."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from siyaq.export.figures.labels import (
    LANGUAGE_NAMES,
    SMALL_FONT_SIZE,
    format_topic_label,
    format_word_list,
)
from siyaq.export.figures.style import (
    COLORS,
    COLUMN_WIDTH,
    GRAY,
    PaperFigure,
    create_figure,
    select_topics,
    use_style,
    validate_table,
)

MAX_TOPICS = 20
ROW_HEIGHT, LABEL_WIDTH = 0.3, 2.3  # inches
LANGUAGE_PREFIX = "posts_"


@use_style()
def plot_topics(summary: pd.DataFrame, topics: Iterable[int] | None = None) -> PaperFigure:
    """Draw the number of posts in each topic.

    Args:
        summary: The columns of topic_summary.csv, of which `words` and `posts_*` are optional.
        topics: The ids to draw, in order. The default is the 20 largest.
    """
    summary = validate_table(summary, "summary", "topic topic_name post_count")
    ranked = summary.sort_values(["post_count", "topic"], ascending=[False, True])["topic"]
    ids, note = select_topics(topics, ranked.tolist(), MAX_TOPICS, "largest")
    drawn = summary.iloc[pd.Index(summary["topic"]).get_indexer(ids)]
    note += f"{summary['post_count'].sum():,} posts have a topic."
    figure = create_figure(COLUMN_WIDTH, ROW_HEIGHT * len(ids) + 0.4, "Posts by topic", note, drawn)
    label_axes, axes = figure.subplots(
        1, 2, sharey=True, width_ratios=[LABEL_WIDTH, COLUMN_WIDTH - LABEL_WIDTH - 0.2]
    )
    label_axes.set_axis_off()
    names = dict(zip(drawn["topic"], drawn["topic_name"], strict=True))
    word_lists = drawn["words"].fillna("") if "words" in drawn else [""] * len(ids)
    for position, (topic, words) in enumerate(zip(ids, word_lists, strict=True)):
        line = format_word_list(words.split(", ") if isinstance(words, str) else words, LABEL_WIDTH)
        label = format_topic_label(topic, names, LABEL_WIDTH)
        label_axes.text(0, position + (-0.05 if line else 0.12), label, in_layout=False)
        label_axes.text(0, position + 0.35, line, size=SMALL_FONT_SIZE, color=GRAY, in_layout=False)

    counts, starts = _count_by_language(drawn), np.zeros(len(ids))
    for (language, widths), color in zip(counts.items(), COLORS, strict=False):
        axes.barh(range(len(ids)), widths, 0.6, starts, color=color, label=language)
        starts = starts + widths
    if len(counts) > 1:
        options = {"handlelength": 0.8, "handletextpad": 0.4, "columnspacing": 1, "borderpad": 0}
        legend = axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=len(counts), **options)
        legend.set_in_layout(False)
        axes.set_title(" ")  # reserves the legend's height
    axes.set(
        ylim=(len(ids) - 0.5, -0.5),
        xlim=(0, max(starts.max(), 1) * 1.03),
        yticks=[],
        xlabel="Posts",
    )
    axes.xaxis.set_major_locator(MaxNLocator(3 if starts.max() < 10_000 else 2, integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.grid(axis="x")
    return figure


def _count_by_language(drawn: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return each topic's posts in the 4 most frequent languages, and in all others."""
    totals = (
        drawn.filter(regex=f"^{LANGUAGE_PREFIX}").sum().sort_values(ascending=False, kind="stable")
    )
    counts = {}
    for column in totals[totals > 0].index[:4]:
        code = column.removeprefix(LANGUAGE_PREFIX)
        counts[LANGUAGE_NAMES.get(code, code)] = drawn[column].to_numpy()
    remainder = drawn["post_count"].to_numpy() - sum(counts.values())
    return counts | {"Other": remainder} if remainder.any() else counts
