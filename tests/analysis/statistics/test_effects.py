import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import statsmodels.formula.api as smf
from simulated_topics import build_zipf_shares, draw_single_topics

from siyaq.analysis.statistics.effects import estimate_effects
from siyaq.analysis.statistics.formulas import parse_formula, validate_formulas
from siyaq.analysis.statistics.prevalence import Prevalence, encode_main_topics
from siyaq.errors import SiyaqError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def posts():
    """Topic 0 is 20 points higher in outlet b, and peaks on day 100."""
    rng = np.random.default_rng(0)
    authors, days = np.arange(3000) % 300, rng.integers(201, size=3000)
    outlets = np.array(["a", "b", "c"])[authors % 3]
    first = 0.2 + 0.2 * (outlets == "b") + 0.3 * np.sin(days * np.pi / 200)
    first += rng.uniform(-0.2, 0.2, 300)[authors]
    shares = np.column_stack([first, (1 - first) / 2, (1 - first) / 2])
    dates = pd.Timestamp("2024-01-01", tz="Asia/Riyadh") + pd.to_timedelta(days, "D")
    frame = pd.DataFrame({"outlet": outlets, "day": days, "date": dates, "author": authors})
    return draw_single_topics(rng, shares, 3000), frame


def regress(values, frame, formula, **fields):
    tables = estimate_effects(Prevalence(values, **fields), pa.Table.from_pandas(frame), [formula])
    return [table.to_pandas() for table in tables]


@pytest.mark.parametrize("formula", ["outlet + day", "outlet * bs(day, df=4)", "outlet:day"])
@pytest.mark.parametrize("is_clustered", [False, True])
def test_estimates_match_statsmodels(posts, formula, is_clustered):
    values, frame = posts
    authors = frame.author.to_numpy() if is_clustered else None
    effects, _ = regress(values, frame, formula, authors=authors)
    model = smf.ols(f"y ~ {formula}", frame.assign(y=values.toarray()[:, 0]))
    robust = model.fit(
        cov_type="cluster", cov_kwds={"groups": frame.author if is_clustered else frame.index}
    )
    actual = effects[effects.topic == 0].sort_values("estimate")
    order = robust.params.sort_values().index
    assert actual.estimate.tolist() == pytest.approx(robust.params[order].tolist())
    ratios = actual.std_error.to_numpy() / robust.bse[order].to_numpy()
    assert ratios.min() == pytest.approx(1, abs=0.015)
    assert np.median(ratios) < 1.1  # the floor raises those of low variance


def test_cluster_term_replaces_the_default(posts):
    values, frame = posts
    authors = frame.author.to_numpy()
    default = regress(values, frame, "outlet", authors=authors)[0]
    named = regress(values, frame, "outlet + cluster(author)")[0]
    unclustered = regress(values, frame, "outlet + cluster(id)", authors=authors)[0]
    assert named.std_error.tolist() == pytest.approx(default.std_error.tolist())
    assert unclustered.std_error[0] < 0.9 * default.std_error[0]
    assert (default.clustered_by[0], unclustered.clustered_by[0]) == ("author", "")


def test_copies_do_not_narrow_an_error(posts):
    values, frame = posts
    documents = np.arange(3000).repeat(4)
    single = regress(values, frame, "outlet")[0]
    copied = regress(values[documents], frame.iloc[documents], "outlet", documents=documents)[0]
    assert copied.std_error.tolist() == pytest.approx(single.std_error.tolist(), rel=0.005)


def test_few_authors_are_clusters_only_for_terms_between_them(posts):
    values, frame = posts
    plain = regress(values, frame, "outlet + day")[0].set_index(["term", "topic"])
    few = regress(values, frame, "outlet + day", authors=frame.author.to_numpy() % 6)[0]
    widths = (few.ci_high - few.ci_low).to_numpy() / (plain.ci_high - plain.ci_low)
    assert widths["day"].tolist() == pytest.approx([1, 1, 1])
    assert widths["outlet[T.b]"].min() > 1.3


def test_single_author_does_not_widen_a_curve(posts):
    _, expected = regress(*posts, "day")
    _, curves = regress(*posts, "day", authors=np.arange(3000) * 0)
    assert curves.ci_high.tolist() == pytest.approx(expected.ci_high.tolist())


def test_curves_recover_the_planted_shares(posts):
    _, curves = regress(*posts, "outlet * bs(date, df=4)")
    curves = curves[curves.topic == 0]
    means = curves[(curves.variable == "outlet") & (curves.by == "")].set_index("value").share
    assert means.tolist() == pytest.approx([0.39, 0.59, 0.39], abs=0.04)
    curve = curves[(curves.kind == "date") & (curves.by_value == "b")]
    days = (pd.to_datetime(curve.value) - pd.Timestamp("2024-01-01")).dt.days
    expected = 0.4 + 0.3 * np.sin(days * np.pi / 200)
    assert len(curve) > 35
    assert ((curve.ci_low < expected) & (expected < curve.ci_high)).mean() > 0.8
    assert (curve.ci_high - curve.ci_low).median() < 0.15


def test_small_random_levels_have_no_finding():
    rng = np.random.default_rng(0)
    levels = np.append(np.arange(1, 61).repeat([5, 30, 100] * 20), np.zeros(3000, int))
    values = draw_single_topics(rng, build_zipf_shares(50), len(levels))
    effects, _ = regress(values, pd.DataFrame({"level": levels}), "C(level)")
    assert (
        effects[effects.term != "Intercept"].groupby("term").q_value.min().le(0.05).mean() <= 0.05
    )


def test_columns_may_be_texts_with_any_name(posts):
    values, frame = posts
    texts = pd.DataFrame({"Media Outlet": frame.outlet, "اليوم-1": frame.day.astype(str)})
    texts.iloc[:2, 1] = ["NA", None]
    effects, _ = regress(values, texts, '~ C(media outlet, ref="b") + `اليوم-1`')
    expected, _ = regress(values[2:], frame[2:], "outlet + day")
    terms = ["Intercept", "Media Outlet[T.a]", "Media Outlet[T.c]", "اليوم-1"]
    assert effects.term.unique().tolist() == terms
    assert effects.estimate[[3, 9]].tolist() == pytest.approx(expected.estimate[[3, 9]] * [-1, 1])
    assert set(effects.post_count) == {2998}


def test_dependent_term_is_omitted_with_a_warning(posts, caplog):
    values, frame = posts
    frame = frame.assign(owner=np.where(frame.outlet == "c", "y", "x"))
    effects, curves = regress(values, frame, "outlet + owner + day")
    assert effects.estimate.tolist() == pytest.approx(regress(*posts, "outlet + day")[0].estimate)
    assert "omitting owner[T.y] as collinear" in caplog.text
    assert set(curves.variable) == {"day"}


def test_language_has_no_testable_effect_on_a_topic_that_it_lacks():
    topics = np.repeat([0, 2, 3, 1, 2, 3], [300, 100, 600, 300, 400, 300])
    languages = np.arange(2000) // 1000
    frame = pd.DataFrame({"language": np.array(["ar", "en"])[languages], "x": np.arange(2000) % 2})
    effects, _ = regress(encode_main_topics(topics, 4), frame, "language + x", languages=languages)
    verdicts = effects.groupby("term").verdict.agg(list)
    assert verdicts["language[T.en]"] == ["untestable", "untestable", "positive", "negative"]
    assert set(verdicts["x"]) == {"no clear effect"}


def test_seeds_that_disagree_give_no_effect(posts):
    values, frame = posts
    assert "positive" in set(regress(values, frame, "outlet")[0].verdict[3:])
    effects, _ = regress(values, frame, "outlet", replicates=[values[:, [1, 0, 2]]])
    assert effects.verdict[3:5].tolist() == ["no clear effect"] * 2


@pytest.mark.parametrize(
    "formula",
    [
        "open('created', 'w')",
        "{open('created', 'w')}",
        "bs(day, df=open('created', 'w'))",
        "log(open('created', 'w'))",
        "C(outlet, ref=open('created', 'w'))",
        "outlet.to_csv('created')",
        "`open('created', 'w')`",
        "log(day, **outlet)",
        "[day for day in outlet]",
        "day ** 99",
        "outlet - 1",
        "outlet ~ day",
        "outlet +",
        "outlet # + day",
        "outlet:cluster(day)",
        "bs(day, df=1000000)",
        "(" * 240 + "day" + ")" * 240,
        "1",
        "\0",
    ],
    ids=lambda formula: repr(formula[:40]),
)
def test_parse_formula_rejects_code_and_unsupported_syntax(formula, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SiyaqError, match="In the formula"):
        parse_formula(formula, ["outlet", "day"])
    assert not list(tmp_path.iterdir())


def test_validate_formulas_knows_the_source_columns():
    source = {"keep": ["outlet"], "date": "created_at", "author": "user.name"}
    validate_formulas(["Outlet * bs(created_at, 4) + language + cluster(user.name)"], source)
    with pytest.raises(SiyaqError, match="no column 'outlte': did you mean outlet"):
        validate_formulas(["outlte"], source)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("C(author)", "author has 300 values, and the limit is 100"),
        ("bs(outlet, df=4)", r"bs\(\) needs numbers, but outlet has the value 'a'"),
        ("log(day)", r"log\(\) is undefined where day is 0"),
        ("constant", "constant has only the value 'x'"),
        ("empty", "no post has a topic and a value"),
        ("C(outlet, ref='z')", "outlet has no value 'z'"),
        ("day + C(day)", "both a category and a number"),
        ("bs(day, 50) * bs(author, 50)", "more than 200 coefficients"),
    ],
)
def test_unsuitable_column_is_rejected(posts, formula, message):
    values, frame = posts
    with pytest.raises(SiyaqError, match=message):
        regress(values, frame.assign(constant="x", empty=None), formula)
