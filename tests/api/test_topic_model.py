"""Tests of `siyaq.TopicModel` as an estimator. test_workflow_results.py compares it with a run."""

import pickle
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from report_data import read_report_text
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import siyaq
from siyaq import SiyaqError, TopicModel
from siyaq.paths import RESOURCES

OIL = "Oil prices rose again as OPEC cut crude output"


@pytest.fixture(scope="module")
def posts():
    posts = pd.read_json(RESOURCES / "demo/posts.jsonl", lines=True, dtype=False)
    return posts.set_axis(np.arange(len(posts))[::-1] * 10)  # an index that is not the position


@pytest.fixture(scope="module")
def fitted_model(posts):
    return TopicModel().fit(posts)


@pytest.fixture
def model(fitted_model):
    return deepcopy(fitted_model)


@pytest.mark.parametrize(
    "convert",
    [list, iter, np.array, pd.Series, pd.DataFrame, lambda texts: np.array(texts)[:, None]],
)
def test_predict_accepts_each_container(fitted_model, convert):
    texts = [OIL, "", "ارتفعت أسعار النفط"]
    assert list(fitted_model.predict(convert(texts))) == fitted_model.predict(texts).tolist()


def test_results_keep_a_repeated_index_and_mark_missing_texts(fitted_model):
    texts = pd.Series([None, OIL, np.nan, pd.NA, "😀 \ud83d"], list("bbacd"), dtype=object)
    topics, shares = fitted_model.predict(texts), fitted_model.transform(texts)
    assert topics.index.equals(texts.index)
    assert shares.index.equals(texts.index)
    assert (topics >= 0).tolist() == [False, True, False, False, False]
    assert shares.sum(axis=1).tolist() == pytest.approx([0, 1, 0, 0, 0], abs=1e-5)
    assert shares.iloc[1].idxmax() == f"topic_{topics.iloc[1]}"


@pytest.mark.parametrize("settings", [{}, {"topics": 6, "iterations": 20}])
def test_unmodelled_rows_get_no_topic(posts, settings):
    texts, model = ["", *posts["text"], "the"], TopicModel(**settings)
    shares = model.fit_transform(texts)
    assert not shares[[0, -1]].any()
    assert not model.transform(["", "the"]).any()
    assert model.fit_predict(texts)[[0, -1]].tolist() == [-1, -1]
    assert model.transform([]).shape == (0, shares.shape[1])


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (pd.DataFrame({"id": [1], "body": [OIL]}), "no column `text`: its columns are id, body"),
        ([OIL.split()], "must be a string, not list"),
        ({"a": OIL}, "not dict"),
        ([], "No word is left"),
    ],
)
def test_fit_rejects_invalid_texts(texts, message):
    with pytest.raises(SiyaqError, match=message):
        TopicModel().fit(texts)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"topics": "many"}, "`topics` must be an integer"),
        ({"model": "bert"}, "`model` must be one of"),
        ({"model": "mixture", "topics": 5}, "takes no `topics`"),
        ({"timezone": "Asia/Riyad"}, "Asia/Riyadh"),
    ],
)
def test_fit_rejects_invalid_settings(settings, message):
    with pytest.raises(SiyaqError, match=message):
        TopicModel(**settings).fit([OIL])


def test_unfitted_model_raises_both_error_types():
    with pytest.raises(NotFittedError) as error:
        TopicModel().predict([OIL])
    assert isinstance(error.value, SiyaqError)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
    ],
)
def test_estimator_passes_scikit_learn_check(check):
    check("TopicModel", TopicModel())


def test_clone_is_unfitted_with_equal_parameters(fitted_model):
    cloned = clone(fitted_model)
    assert cloned.get_params() == fitted_model.get_params()
    assert not hasattr(cloned, "model_")


def test_grid_search_tunes_a_pipeline(posts):
    pipeline = make_pipeline(TopicModel(iterations=50), LogisticRegression(alpha=0.01))
    grid, folds = {"topicmodel__topics": [1, 6]}, KFold(2, shuffle=True, random_state=1)
    search = GridSearchCV(pipeline, grid, cv=folds, error_score="raise")
    assert search.fit(posts["text"], posts["label"]).best_params_ == {"topicmodel__topics": 6}


def test_grid_search_without_labels_prefers_coherent_topics(posts):
    texts = posts["text"].tolist()
    folds = [(np.arange(len(texts)),) * 2]
    search = GridSearchCV(TopicModel(iterations=50), {"topics": [1, 6]}, cv=folds, refit=False)
    assert search.fit(texts).best_params_ == {"topics": 6}


def test_pickle_keeps_posts_and_curation(model):
    expected = model.set_topic_names({0: "First"}).search("oil")
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(model)).search("oil"), expected)


def test_curation_applies_to_every_result(model, posts, tmp_path):
    before = model.fit_predict(posts)  # caches the posts' topics
    hidden_word = model.get_topic_words(2)["word"][0]
    model.merge_topics([[2, 0]]).set_topic_names({2: "Both"}).drop_topics([1])
    model.hide_words([hidden_word]).save(tmp_path / "model")
    expected = before.replace({0: 2, 1: -1})
    is_edited = before.isin([0, 1, 2])
    for estimator in model, TopicModel.load(tmp_path / "model"):
        assert estimator.predict(posts)[is_edited].equals(expected[is_edited])
        assert estimator.get_topic_info().loc[2, "topic_name"] == "Both"
        assert estimator.transform(posts).columns[0] == "topic_2"
        assert hidden_word not in estimator.get_topic_words(2)["word"].tolist()
    assert model.get_topic_info().loc[2, "post_count"] == (model.predict(posts) == 2).sum()
    assert set(model.compare_groups()["topic"]) == set(model.get_topic_info()["topic"])
    assert siyaq.load(tmp_path / "model").topic_names[2] == "Both"


def test_loaded_model_names_the_remedy_for_missing_posts(model, tmp_path):
    model.save(tmp_path / "model")
    with pytest.raises(SiyaqError, match="partial_fit"):
        TopicModel.load(tmp_path / "model").search("oil")


def test_partial_fit_keeps_topics_and_adds_a_subject(posts):
    is_new = posts["label"] == posts["label"].iloc[0]
    model = TopicModel()
    before = model.fit_predict(posts[~is_new])
    model.set_topic_names({0: "First"}).partial_fit(posts[is_new])
    topics, info = model.get_post_topics()["topic"].fillna(-1), model.get_topic_info()
    assert info.loc[0, "topic_name"] == "First"
    assert (topics[before.index] == before).mean() >= 0.95
    assert topics[is_new].isin(info.index[info["is_new"]]).mean() > 0.7


def test_search_crosses_languages_under_the_posts_index(fitted_model, posts):
    hits = fitted_model.search("oil")
    assert set(hits["language"]) == {"en", "ar", "zh"}
    assert hits["text"].tolist() == posts.loc[hits.index, "text"].tolist()
    assert set(fitted_model.search("oil", translate=False)["language"]) == {"en"}


def test_annotations_have_their_posts_index(fitted_model, posts):
    entities = fitted_model.get_annotations("entities")
    texts = posts.loc[entities.index, "text"]
    spans = zip(texts, entities["start"], entities["end"], strict=True)
    assert [text[start:end] for text, start, end in spans] == entities["text"].tolist() != []


def test_statistics_name_a_missing_column(posts):
    model = TopicModel().fit(posts["text"])
    with pytest.raises(SiyaqError, match="no column 'source'"):
        model.compare_groups("source")
    with pytest.raises(SiyaqError, match="name of a column, not a Series"):
        model.compare_groups(posts["source"])
    with pytest.raises(SiyaqError, match="`date`"):
        model.estimate_trends()
    with pytest.raises(SiyaqError, match="source"):
        model.estimate_effects(["language", "source"])


def test_plots_show_topic_names(model):
    model.set_topic_names(pd.Series({0: "First"}))
    for figure in (
        model.plot_topics([0]),
        model.plot_trends([0]),
        model.plot_comparisons("source", [0]),
        model.plot_effects("source", [0]),
        model.plot_effect_curves("bs(date, df=3)", [0]),
    ):
        assert any("First" in text.get_text() for text in figure.findobj(Text))


def test_report_holds_stop_words_and_only_the_columns_in_keep(posts, tmp_path):
    model = TopicModel(stopwords=["zebra"])
    model.fit(posts.assign(email="sam@example.org", desk="desk-" + posts["label"]))
    model.write_report(tmp_path / "report.html", keep=["desk"], effects=["desk"])
    page = read_report_text(tmp_path / "report.html")
    assert f"desk-{posts['label'].iloc[0]}" in page
    assert "zebra" in page
    assert "sam@example.org" not in page


def test_notebook_display_escapes_names(model):
    html = model.set_topic_names({0: "<script>"})._repr_mimebundle_()["text/html"]
    assert "&lt;script&gt;" in html
    assert "<script>" not in html
    assert model._repr_html_() == html
