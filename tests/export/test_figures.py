"""Tests of the figures. A glyph that no font has fails them, through matplotlib's warning."""

import io

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from matplotlib.text import Text

from siyaq.errors import SiyaqError
from siyaq.export.figures.estimates import plot_comparisons, plot_effects
from siyaq.export.figures.labels import format_label, format_topic_label
from siyaq.export.figures.style import PaperFigure, use_style
from siyaq.export.figures.topics import plot_topics
from siyaq.export.figures.trends import plot_effect_curves, plot_trends
from siyaq.export.figures.writing import write_figures

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
NAMES = {0: "أسعار النفط (oil)", 1: r"$5 or $\frac{6", 2: "=房价 樓市"}


def create_summary(topic_count):
    topics = np.arange(topic_count)
    names = [NAMES.get(topic, "a very long name " * 20) for topic in topics]
    columns = {"topic": topics, "topic_name": names, "post_count": 10 * (topics + 1)}
    return pd.DataFrame(columns | {"words": "حلب (Aleppo), 北京 (Beijing)", "posts_ar": topics})


def create_estimates(panel_column, panels, **columns):
    rows = pd.DataFrame(
        [(panel, topic) for panel in panels for topic in NAMES], columns=[panel_column, "topic"]
    )
    estimates = (rows["topic"] - 1) / 10
    return rows.assign(
        difference=estimates,
        estimate=estimates,
        ci_low=estimates - 0.02,
        ci_high=estimates + 0.03,
        q_value=np.where(rows["topic"] == 2, 0.01, 1),
        verdict=np.where(rows["topic"] == 1, "untestable", ""),
        post_count=50,
        **columns,
    )


def list_texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def render_text(text):
    """Return the columns of pixels that `text` inks."""
    with use_style():
        figure = PaperFigure((2, 0.3), 200)
        figure.text(0, 0.3, text)
    pixels = imread(io.BytesIO(figure._repr_png_()))[..., 0]
    columns = np.flatnonzero(pixels.min(axis=0) < 1)
    return pixels[:, columns[0] : columns[-1] + 1]


def test_arabic_is_joined_and_written_from_right_to_left():
    word = render_text(format_label("مصر", 2))
    assert (word.min(axis=0) < 1).all()  # no gap between the letters
    presentation_forms = "\u202d\ufeae\ufebc\ufee3"  # final reh, medial sad, initial meem
    assert np.array_equal(word, render_text(presentation_forms))


def test_topic_id_stays_left_of_an_arabic_name():
    digit = render_text("7")
    label = render_text(format_topic_label(7, {7: "مصر 2024"}, 2))
    assert np.array_equal(label[:, : digit.shape[1]], digit)


def test_undrawable_word_is_romanised_with_a_warning(caplog):
    assert format_label("ข่าว\n房价", 2) == "khaw 房价"
    assert "cannot draw “ข่าว”" in caplog.text


def test_many_topics_give_the_largest_within_the_page():
    figure = plot_topics(create_summary(300))
    figure.draw_without_rendering()
    assert sorted(figure.drawn_rows) == list(range(280, 300))
    assert any("The 20 largest of 300 topics" in text for text in list_texts(figure))
    label_axes, axes = figure.axes
    assert max(text.get_window_extent().x1 for text in label_axes.texts) < axes.bbox.x0
    assert figure.get_figheight() < 9


def test_comparison_draws_intervals_and_marks_only_findings():
    figure = plot_comparisons(create_estimates("group", ["甲", "$b$"], column="outlet"), NAMES)
    (axes,) = figure.axes  # the second group mirrors the first
    _, clear, unclear, untestable = (list(line.get_xdata()) for line in axes.get_lines())
    assert (clear, unclear, untestable) == ([10], [-10], [0])
    assert axes.collections[0].get_segments()[0][:, 0] == pytest.approx([8, 13])
    assert "from $b$" in figure.get_suptitle()


def test_effects_leave_out_splines_and_name_the_reference_level():
    terms = ["Intercept", "side[T.Left]", "bs(day, df=3)[1]"]
    curves = pd.DataFrame(
        {"formula": "f", "variable": "side", "kind": "category", "value": ["Left", "Right"]}
    )
    figure = plot_effects(create_estimates("term", terms, formula="f"), NAMES, curves=curves)
    assert [axes.get_title("left") for axes in figure.axes] == ["side\nLeft"]
    assert "side = Right" in figure.get_supxlabel().replace("\n", " ")


def test_trend_line_breaks_at_missing_and_small_periods():
    periods = ["2024-01", "2024-02", "2024-04", "2024-05", "2024-06"]
    trends = pd.DataFrame({"period": periods, "post_count": [90, 90, 90, 90, 2]}).assign(
        unit="month", topic=0, share=0.1, ci_low=0.05, ci_high=[0.2] * 4 + [0.9]
    )
    trends = trends.assign(split_period="2024-04", change=-0.012, verdict="falling")
    (axes,) = plot_trends(trends, NAMES).axes
    assert [len(line.get_xdata()) for line in axes.get_lines()] == [2, 2, 1]
    assert axes.get_ylim()[1] < 30
    assert "falling, −1.2 points" in axes.get_title("left")


def test_curves_have_a_line_for_each_level_of_an_interaction():
    rows = [
        (by, level, value)
        for by, level in [("", ""), ("side", "a"), ("side", "b")]
        for value in "12"
    ]
    curves = pd.DataFrame(rows, columns=["by", "by_value", "value"]).assign(
        formula="f", topic=2, variable="day", kind="number", share=0.2, ci_low=0.1, ci_high=0.3
    )
    (axes,) = plot_effect_curves(curves, NAMES).axes
    assert [line.get_label() for line in axes.get_lines()] == ["a", "b"]


def test_files_are_reproducible_whatever_the_users_settings(tmp_path):
    def write_files(name):
        comparisons = create_estimates("group", ["a", "b"], column="../Outlet")
        tables = {"topics": create_summary(3), "comparisons": comparisons, "trends": pd.DataFrame()}
        write_figures(tmp_path / name, tables)
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    files = write_files("first")
    with matplotlib.rc_context({"font.size": 30, "svg.fonttype": "none"}):
        assert write_files("second") == files
    stems = "topics", "comparisons-_outlet"
    assert set(files) == {f"{stem}.{suffix}" for stem in stems for suffix in ("csv", "png", "svg")}
    table = pd.read_csv(io.BytesIO(files["comparisons-_outlet.csv"]))
    assert table["is_drawn"].tolist() == [True] * 3 + [False] * 3
    assert table["topic_name"][2] == "'=房价 樓市"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([[1, 2]], "must be a DataFrame"),
        ([pd.DataFrame({"topic": [1]})], "lacks the columns topic_name"),
        ([create_summary(3), [7]], "topic ids"),
    ],
)
def test_invalid_input_is_rejected(arguments, message):
    with pytest.raises(SiyaqError, match=message):
        plot_topics(*arguments)
