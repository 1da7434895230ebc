"""The figures' common look, and their reproducible files."""

import io
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import matplotlib.style
import pandas as pd
from matplotlib.figure import Figure

from siyaq.errors import SiyaqError
from siyaq.export.figures.labels import FONT_SIZE, SMALL_FONT_SIZE, register_fonts
from siyaq.io.files import write_atomically

COLUMN_WIDTH, PAGE_WIDTH = 3.5, 7.0  # inches
PNG_DPI, SCREEN_DPI = 300, 150
NOTE_CHARACTERS_PER_INCH, TITLE_CHARACTERS_PER_INCH = 20, 15
# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
GRAY, LIGHT_GRAY = "#555555", "#DDDDDD"

_STYLE = {
    "font.size": FONT_SIZE,
    "text.parse_math": False,
    "axes.titlesize": FONT_SIZE,
    "axes.titlelocation": "left",
    "axes.titlepad": 3,
    "axes.linewidth": 0.5,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.labelsize": SMALL_FONT_SIZE,
    "xtick.major.width": 0.5,
    "xtick.major.size": 2,
    "ytick.labelsize": SMALL_FONT_SIZE,
    "ytick.major.width": 0.5,
    "ytick.major.size": 2,
    "grid.color": LIGHT_GRAY,
    "grid.linewidth": 0.4,
    "legend.fontsize": SMALL_FONT_SIZE,
    "legend.frameon": False,
    "svg.hashsalt": "siyaq",  # or the ids of an SVG's elements are random
}


class PaperFigure(Figure):
    """A figure that a notebook shows without pyplot.

    Attributes:
        drawn_rows: The index of the rows of the input table that it shows.
    """

    drawn_rows: pd.Index

    def _repr_png_(self) -> bytes:
        self.savefig(buffer := io.BytesIO(), format="png")
        return buffer.getvalue()


@contextmanager
def use_style() -> Iterator[None]:
    """Apply the style, whatever the user's matplotlibrc says. Also works as a decorator."""
    with matplotlib.style.context(["default", _STYLE | {"font.family": register_fonts()}]):
        yield


def create_figure(
    width: float, panel_height: float, title: str, note: str, drawn: pd.DataFrame
) -> PaperFigure:
    """Return a figure with about `panel_height` inches between its `title` and its `note`."""
    title_lines = [
        line
        for part in title.split("\n")
        for line in textwrap.wrap(part, int(width * TITLE_CHARACTERS_PER_INCH))
    ]
    note_lines = textwrap.wrap(note, int(width * NOTE_CHARACTERS_PER_INCH))
    height = panel_height + 0.15 * len(title_lines) + 0.12 * len(note_lines) + 0.2
    figure = PaperFigure((width, height), SCREEN_DPI, layout="constrained")
    figure.drawn_rows = drawn.index
    margin = 0.04 / width
    figure.suptitle("\n".join(title_lines), x=margin, ha="left", size=FONT_SIZE + 1)
    figure.supxlabel("\n".join(note_lines), x=margin, ha="left", size=SMALL_FONT_SIZE, color=GRAY)
    return figure


def save_figure(figure: Figure, stem: Path) -> None:
    """Write `stem`.svg and `stem`.png. The SVG has its text as outlines, and so needs no font."""
    with use_style():
        with write_atomically(f"{stem}.png") as path:
            figure.savefig(path, dpi=PNG_DPI)
        figure.set_layout_engine("none")  # keep the layout, which is slow to compute
        with write_atomically(f"{stem}.svg") as path:
            figure.savefig(path, metadata={"Date": None})


def validate_table(table: pd.DataFrame, name: str, columns: str) -> pd.DataFrame:
    """Return `table` with a unique index, or raise `SiyaqError` if it cannot be drawn."""
    if not isinstance(table, pd.DataFrame):
        raise SiyaqError(f"`{name}` must be a DataFrame, not {type(table).__name__}")
    if missing := [column for column in columns.split() if column not in table]:
        raise SiyaqError(f"`{name}` lacks the columns {', '.join(missing)}")
    if table.empty:
        raise SiyaqError(f"`{name}` has no rows to draw")
    return table.reset_index(drop=True)


def select_rows(table: pd.DataFrame, column: str, value: str | None) -> pd.DataFrame:
    """Return the rows that have `value` in `column`, by default its first value."""
    values = table[column].unique().tolist()
    if value is not None and value not in values:
        raise SiyaqError(
            f"There is no {column} {value!r}: choose from {', '.join(map(repr, values))}"
        )
    return table[table[column] == (values[0] if value is None else value)]


def select_topics(
    requested: Iterable[int] | None, ranked: Sequence[int], limit: int, criterion: str
) -> tuple[list[int], str]:
    """Return the `requested` topics, or the first `limit` of `ranked`, and a sentence on them."""
    if requested is None:
        is_partial = len(ranked) > limit
        return list(
            ranked[:limit]
        ), f"The {limit} {criterion} of {len(ranked)} topics. " * is_partial
    topics = list(dict.fromkeys(requested))
    if not topics or not set(topics) <= set(ranked):
        raise SiyaqError(f"`topics` must list some of the table's topic ids, not {topics}")
    return topics, ""
