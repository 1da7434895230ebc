from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from subjects import generate_posts

import siyaq
from siyaq.analysis.curation import curate_model
from siyaq.models.curation import Curation
from siyaq.models.updated import Updated
from siyaq.text import preprocess
from siyaq.text.stopwords import StopWords

OLD_SUBJECTS = ["oil", "tennis", "volcano", "vaccine"]
OLD_POSTS = generate_posts(OLD_SUBJECTS)
STORED_V1 = Path(__file__).parents[1] / "faults/stored_v1"


def update_model(base, posts):
    corpus, rows = preprocess(posts.text, posts.language, base=base)
    model = Updated(base).fit(corpus)
    curate_model(model, Curation(), corpus)
    np.testing.assert_array_equal(
        model.topic_set.curate_proportions(model.doc_topics[rows.document]),
        model.infer(posts.text, languages=posts.language).filter(like="topic_").fillna(0),
    )
    return model


def infer_topics(model, posts):
    """Return the set of main topics of each subject's posts."""
    proportions = model.infer(posts.text, languages=posts.language).filter(like="topic_")
    topics = pd.Series(model.topic_set.find_main_topics(proportions.to_numpy()))
    return topics.groupby(posts.subject.to_numpy()).agg(set).to_dict()


def list_new_ids(model):
    return [topic.id for topic in model.topic_set.topics if topic.is_new]


@pytest.fixture(scope="module", params=["mixture", "lda"])
def base(request):
    corpus, _ = preprocess(OLD_POSTS.text, OLD_POSTS.language)
    model = (siyaq.Mixture() if request.param == "mixture" else siyaq.LDA(4)).fit(corpus)
    curation = Curation(names={0: "Kept"}, merge=[[0, 1]], drop=[2], hide_words=["lava"])
    curate_model(model, curation, corpus)
    return model


@pytest.mark.parametrize("includes_old_posts", [False, True])
def test_update_keeps_old_topics_and_adds_new_subject(base, includes_old_posts):
    week = pd.concat([generate_posts(OLD_SUBJECTS, 8, seed=1), generate_posts(["chess"], 18)])
    model = update_model(base, pd.concat([OLD_POSTS] * includes_old_posts + [week]))
    assert list_new_ids(model) == [4]
    assert "chess" in model.topic_set.names[-1]
    assert infer_topics(model, week) == infer_topics(base, OLD_POSTS) | {"chess": {4}}
    assert infer_topics(model, OLD_POSTS) == infer_topics(base, OLD_POSTS)
    assert [t[:3] for t in model.topic_set.topics[:-1]] == [t[:3] for t in base.topic_set.topics]
    assert "lava" not in str(model.topic_set.topics)


@pytest.mark.parametrize(("subjects", "count"), [(OLD_SUBJECTS, 40), (["oil"], 200), (["oil"], 1)])
def test_update_without_new_subject_adds_no_topic(base, subjects, count):
    assert update_model(base, generate_posts(subjects, count, seed=1)).topics == base.topics


def test_updates_chain_through_stored_files(base, tmp_path):
    update_model(base, generate_posts(["chess"])).save(tmp_path / "model")
    second = siyaq.load(tmp_path / "model")
    curate_model(second, Curation(model=base.topic_set.model_id, names={3: "Renamed"}))
    week = generate_posts(["chess", "bakery"], seed=1)
    third = update_model(second, week)
    assert list_new_ids(third) == [5]
    assert infer_topics(third, week) == {"chess": {4}, "bakery": {5}}
    assert third.topic_set.names[:3] == ["Kept", "Renamed", second.topic_set.names[2]]
    with pytest.raises(siyaq.SiyaqError, match="are 0 to 3"):
        curate_model(third, Curation(model=base.topic_set.model_id, drop=[4]))


def test_new_language_joins_old_topic_of_same_subject(base):
    week = generate_posts(["oil_ar", "school_ar"])
    topics = infer_topics(update_model(base, week), week)
    assert topics == {"oil_ar": infer_topics(base, OLD_POSTS)["oil"], "school_ar": {4}}


@pytest.mark.parametrize("name", ["lda", "concept", "tree", "coi"])
def test_version_1_model_can_be_updated(name):
    base, texts = siyaq.load(STORED_V1 / name), ["A loan from the bank", "سمك النهر"]
    model = update_model(base, generate_posts(["chess"]))
    assert list_new_ids(model) == [2]
    assert model.infer(texts)[["topic_0", "topic_1"]].equals(
        base.infer(texts).filter(like="topic_")
    )


def test_preprocess_applies_settings_of_base():
    texts = [f"tweet {text} w{n}a w{n}b" for n, text in enumerate([*OLD_POSTS.text] * 4)]
    corpus, _ = preprocess(texts, stopwords=StopWords(words=["lava"]), phrases=["crude oil"])
    week, _ = preprocess(["tweet lava crude oil chess"], ["en"], base=siyaq.Mixture().fit(corpus))
    assert [week.vocabulary.forms[word] for word in week.words] == ["crude oil", "chess"]


def test_update_rejects_incompatible_inputs(base):
    with pytest.raises(siyaq.SiyaqError, match="base=model"):
        Updated(base).fit(preprocess(["chess pawn"])[0])
    with pytest.raises(siyaq.SiyaqError, match="`tokenized: false`"):
        preprocess(["chess pawn"], tokenized=True, base=base)
    from_tokens = siyaq.Mixture().fit(siyaq.Corpus.from_tokens([["a", "b"]]))
    with pytest.raises(siyaq.SiyaqError, match="from_tokens"):
        preprocess(["chess pawn"], base=from_tokens)
