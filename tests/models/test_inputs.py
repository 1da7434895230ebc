"""The models accept what a notebook passes them, or raise `SiyaqError`."""

import numpy as np
import pandas as pd
import pytest
from subjects import generate_posts

import siyaq
from siyaq.models import MODELS, get_model_class
from siyaq.text import preprocess

POSTS = generate_posts(["oil", "tennis"])
CORPUS, ROWS = preprocess(pd.Series([*POSTS.text, pd.NA], range(100, 181), "string"))


@pytest.fixture(scope="module")
def model():
    return siyaq.Mixture().fit(CORPUS)


@pytest.mark.parametrize("name", MODELS)
def test_unfitted_model_raises_siyaq_error(name, tmp_path):
    model = get_model_class(name)()
    for call in (
        lambda: model.infer(["oil"]),
        lambda: model.transform(CORPUS),
        lambda: model.get_topic_words(0),
        lambda: model.save(tmp_path / "model"),
        lambda: model.doc_topics,
        lambda: model.emissions,
        lambda: model.themes,
    ):
        with pytest.raises(siyaq.SiyaqError, match="call `fit` first"):
            call()
    with pytest.raises(siyaq.SiyaqError, match="takes a Corpus, not Series"):
        model.fit(POSTS.text)


@pytest.mark.parametrize("texts", [POSTS, POSTS[["text"]].to_numpy(), [["oil"]], [b"oil"], None])
def test_infer_and_preprocess_reject_non_texts(model, texts):
    for function in (model.infer, preprocess):
        with pytest.raises(siyaq.SiyaqError, match="`texts`"):
            function(texts)


def test_transform_rejects_texts(model):
    with pytest.raises(siyaq.SiyaqError, match="use `infer`"):
        model.transform(["oil"])


def test_infer_keeps_index_and_accepts_missing_values(model):
    texts = pd.Series(["oil barrel", np.nan, pd.NA, None], [7, 3, 3, 0])
    inferred = model.infer(texts, languages=pd.Series(["en", pd.NA, np.nan, None], texts.index))
    assert inferred.index.equals(texts.index)
    assert inferred.status.tolist() == ["ok", "empty", "empty", "empty"]
    assert model.infer("oil barrel").iloc[0].tolist() == inferred.iloc[0].tolist()
    assert model.infer([]).empty


def test_doc_topics_gives_unmodelled_row_no_shares(model):
    shares = model.doc_topics[ROWS.document]
    assert np.isnan(shares).all(axis=1).tolist() == [False] * 80 + [True]
    assert np.isnan(model.doc_topics[ROWS.document[-1]]).all()
    assert np.isnan(model.doc_topics[ROWS.document, 0][-1])
    assert model.doc_topics.argmax(axis=1)[ROWS.document][-1] == -1
    assert model.doc_topics[-1].sum() == pytest.approx(1)


def test_get_topic_words_ranks_by_count(model):
    words = [model.get_topic_words(topic, 3) for topic in range(2)]
    assert {table.word[0] for table in words} == {"oil", "tennis"}
    assert words[0].weight.is_monotonic_decreasing
    assert model.get_topic_words(0, 1000).weight.sum() == pytest.approx(1)
    with pytest.raises(siyaq.SiyaqError, match="topic"):
        model.get_topic_words(2)
