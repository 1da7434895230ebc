"""The directory `figures`: each figure as SVG and PNG, beside its table."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from siyaq.export.figures.estimates import list_plain_terms, plot_comparisons, plot_effects
from siyaq.export.figures.style import PaperFigure, save_figure
from siyaq.export.figures.topics import plot_topics
from siyaq.export.figures.trends import plot_effect_curves, plot_trends
from siyaq.io.csv_writer import write_csv
from siyaq.io.files import StrPath

MAX_NAME_PART_LENGTH = 40


def write_figures(directory: StrPath, tables: Mapping[str, pd.DataFrame]) -> None:
    """Draw `tables`: `topics`, `trends`, `comparisons`, and optionally `effects` and `curves`."""
    used_names: set[str] = set()
    for name, table, figure in _iter_figures(tables):
        while name in used_names:  # 2 columns may differ only in case or punctuation
            name += "_"
        used_names.add(name)
        save_figure(figure, Path(directory, name))
        table = table.assign(is_drawn=pd.RangeIndex(len(table)).isin(figure.drawn_rows))
        write_csv(Path(directory, f"{name}.csv"), list(table), table.itertuples(index=False))


def _iter_figures(
    tables: Mapping[str, pd.DataFrame],
) -> Iterator[tuple[str, pd.DataFrame, PaperFigure]]:
    summary = tables["topics"]
    names = dict(zip(summary["topic"], summary["topic_name"], strict=True))
    tables = {
        name: table.assign(topic_name=table["topic"].map(names))
        for name, table in tables.items()
        if not table.empty
    }
    if "topics" in tables:
        yield "topics", summary, plot_topics(summary)
    if "trends" in tables:
        yield "trends", tables["trends"], plot_trends(tables["trends"], names)
    if "comparisons" in tables:
        for column, rows in tables["comparisons"].groupby("column", sort=False):
            yield f"comparisons-{_format_name_part(column)}", rows, plot_comparisons(rows, names)
    if "effects" in tables:
        formulas = tables["effects"].groupby("formula", sort=False)
        for number, (formula, rows) in enumerate(formulas, 1):
            if list_plain_terms(rows["term"]):
                yield (
                    f"effects-{number}",
                    rows,
                    plot_effects(rows, names, curves=tables.get("curves")),
                )
            if (curves := tables.get("curves")) is not None:
                curves = curves[(curves["formula"] == formula) & (curves["kind"] != "category")]
                for variable, curve_rows in curves.groupby("variable", sort=False):
                    name = f"effects-{number}-{_format_name_part(variable)}"
                    yield name, curve_rows, plot_effect_curves(curve_rows, names)


def _format_name_part(text: str) -> str:
    return re.sub(r"\W+", "_", text.casefold())[:MAX_NAME_PART_LENGTH]
