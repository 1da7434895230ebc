import copy
import pickle

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from subjects import generate_posts

import siyaq
from siyaq.analysis.curation import curate_model
from siyaq.analysis.selection import build_post_topics, build_topic_summary, read_post_topics
from siyaq.evaluate.descriptions import describe_topics
from siyaq.models.curation import Curation, combine_curations, read_curation
from siyaq.models.topic_set import TopicSet
from siyaq.outputs.doc_topics import CuratedDocTopicsReader, write_doc_topics
from siyaq.pipeline.curation_history import CurationHistory
from siyaq.text import preprocess

POSTS = generate_posts(["oil", "tennis", "volcano", "vaccine", "school_ar", "oil_ar"])
CORPUS, ROWS = preprocess([*POSTS.text, None], [*POSTS.language, None])


@pytest.fixture(scope="module")
def described():
    model = siyaq.Mixture().fit(CORPUS)
    curate_model(model, Curation(), CORPUS)
    return model


@pytest.fixture
def model(described):
    return copy.deepcopy(described)


@pytest.fixture(scope="module")
def ids(described):
    topics = described.doc_topics[ROWS.document[:-1]].argmax(axis=1)
    return dict(zip(POSTS.subject, topics.tolist(), strict=True))


def combine(*curations):
    combined = Curation()
    for settings in curations:
        combined = combine_curations(combined, Curation.from_settings(settings), 10)
    return combined


@pytest.mark.parametrize(
    ("curations", "expected"),
    [
        ([{"merge": [[3, 7], [9, 7]]}], Curation(merge=[[9, 3, 7]])),
        ([{"merge": [[3, 7]]}, {"merge": [[7, 1]]}], Curation(merge=[[3, 1, 7]])),
        ([{"merge": [3, 7], "names": {"7": "B"}}], Curation(merge=[[3, 7]], names={3: "B"})),
        ([{"merge": [3, 1], "names": {3: "A", 1: "B"}}], Curation(merge=[[3, 1]], names={3: "A"})),
        ([{"names": {3: "A"}}, {"names": {3: 2016}}], Curation(names={3: "2016"})),
        ([{"merge": [[3, 7]], "drop": [7, 3]}], Curation(merge=[[3, 7]], drop=[3])),
        ([{"drop": 2, "hide_words": "lol"}], Curation(drop=[2], hide_words=["lol"])),
    ],
)
def test_combine_curations_normalises_and_is_idempotent(curations, expected):
    assert combine(*curations) == combine(*curations, curations[-1]) == expected


@pytest.mark.parametrize(
    ("curations", "message"),
    [
        ([{"drop": [10]}], "topic 10, but the model's topic ids are 0 to 9"),
        ([{"drop": [-1]}], "`drop` has -1"),
        ([{"drop": list(range(10))}], "every topic"),
        ([{"merge": [[3, 7]], "drop": [7]}], "merged into topic 3"),
        ([{"drop": [7]}, {"merge": [[3, 7]]}], "topic 7 was dropped"),
        ([{"merge": [[3]]}], "2 or more"),
        ([{"names": {"Syria": 3}}], "`names` has 'Syria'"),
        ([{"names": {3: " "}}], "1 to 200 characters"),
        ([{"hide_words": [False]}], "put it in quotes"),
        ([{"merges": [[3, 7]]}], "no key 'merges'"),
    ],
)
def test_invalid_curation_is_rejected(curations, message):
    with pytest.raises(siyaq.SiyaqError, match=message):
        combine(*curations)


@pytest.mark.parametrize(
    "text",
    [
        '{"names": {"3": "سوريا"}}',
        "\ufeffnames:\r\n  3: سوريا\r\n",
        "curation: {names: {3: سوريا}}",
    ],
)
def test_read_curation_accepts_json_and_yaml(text, tmp_path):
    (tmp_path / "curation.yaml").write_text(text, "utf-8")
    assert read_curation(tmp_path / "curation.yaml") == Curation(names={3: "سوريا"})


def test_curate_proportions_sums_drops_and_renormalises():
    curation = Curation(merge=[[2, 0]], drop=[1])
    topic_set = TopicSet.from_names("lda-0", [""] * 4).regroup_topics(curation)
    fitted = np.array([[0.3, 0.2, 0.1, 0.4], [0.1, 0.6, 0.1, 0.2], [0] * 4, [np.nan] * 4])
    curated = topic_set.curate_proportions(fitted)
    np.testing.assert_allclose(curated, [[0.5, 0.5], [0, 0], [0, 0], [np.nan] * 2])
    assert topic_set.find_main_topics(curated).tolist() == [2, -1, -1, -1]


def test_curation_reaches_tables_inference_and_stored_model(model, ids, tmp_path):
    rows = {"id": list(map(str, range(1, ROWS.status.size + 1))), **ROWS.to_columns()}
    rows["document"] = pa.array(ROWS.document, mask=ROWS.document < 0)
    pq.write_table(pa.table(rows), tmp_path / "rows")
    write_doc_topics(model, CORPUS, tmp_path / "rows", tmp_path / "doc_topics")
    merged = [ids["tennis"], ids["oil"]]
    curate_model(model, Curation(merge=[merged], drop=[ids["volcano"]], names={merged[1]: "Both"}))

    table = build_post_topics(model, CORPUS, ROWS)
    reader = CuratedDocTopicsReader(tmp_path / "doc_topics", model.topic_set)
    assert read_post_topics(reader, model.topic_set).equals(table)
    posts = table.to_pandas().join(POSTS.subject)
    is_merged = posts.subject.isin(["oil", "tennis"])
    assert set(posts[is_merged].topic) == {merged[0]}
    assert set(posts[is_merged].topic_name) == {"Both"}
    assert set(posts[posts.subject == "volcano"].status) == {"topic dropped"}
    summary = build_topic_summary(model, [table]).to_pandas().set_index("topic")
    assert summary.post_count.to_dict() == {
        merged[0]: 120,
        ids["vaccine"]: 40,
        ids["school_ar"]: 40,
    }

    model.save(tmp_path / "model")
    inferred = siyaq.load(tmp_path / "model").infer([*POSTS.text, None])
    assert list(inferred)[4:] == [f"topic_{topic}" for topic in summary.index]
    assert inferred.status.equals(posts.status)
    assert siyaq.load(tmp_path / "model").topic_set == model.topic_set
    model.infer("oil")
    assert pickle.loads(pickle.dumps(model)).infer([*POSTS.text, None]).equals(inferred)


@pytest.mark.parametrize(
    ("entry", "subject", "word"),
    [
        ("VOLCANOES", "volcano", "volcano"),
        ("wimbledon", "tennis", "Wimbledon"),
        ("المدرسه", "school_ar", "مدرسة"),
        ("Schools", "school_ar", "مدرسة"),
    ],
)
def test_hide_words_matches_as_typed(model, entry, subject, word, ids):
    before = model.topic_set.topics
    assert word in str(before[ids[subject]].words)
    curate_model(model, Curation(hide_words=[entry]), CORPUS)
    after = model.topic_set.topics
    assert word not in str(after[ids[subject]])
    assert "school" not in after[ids[subject]].name
    assert word not in [row.word for row in describe_topics(model, CORPUS, None)[0]]
    assert after[ids["oil"]] == before[ids["oil"]]


def test_curating_in_steps_equals_curating_once(model, ids):
    merge, hide_words = [[ids["oil"], ids["tennis"]]], ["vaccine"]
    curate_model(model, Curation(merge=merge), CORPUS)
    curate_model(model, Curation(hide_words=hide_words), CORPUS)
    once = siyaq.Mixture().fit(CORPUS)
    curate_model(once, Curation(merge=merge, hide_words=hide_words), CORPUS)
    assert once.topic_set == model.topic_set
    assert {"oil", "tennis"} <= set(model.get_topic_words(ids["tennis"]).word)


def test_curation_of_another_model_is_rejected(model, described):
    with pytest.raises(siyaq.SiyaqError, match="is for the model mixture-0"):
        curate_model(model, Curation(model="mixture-0", drop=[0]))
    assert model.topic_set == described.topic_set


def test_history_binds_entries_without_model(tmp_path):
    first, retrained = (TopicSet.from_names(name, [""] * 5) for name in ("lda-a", "lda-b"))
    (tmp_path / "model").touch()

    def run(topic_set, **settings):
        history, curation = CurationHistory(tmp_path), Curation(**settings)
        history.check_curation(curation, topic_set)
        history.record_curation(curation, topic_set, tmp_path / "model")

    def assert_rejected(topic_set, model_id, **settings):
        with pytest.raises(siyaq.SiyaqError, match=f"written for the model {model_id}"):
            run(topic_set, **settings)

    run(first, drop=[1])
    assert_rejected(retrained, "lda-a", drop=[1])
    assert_rejected(retrained, "lda-a", drop=[2])  # written before the retraining was seen
    run(retrained, hide_words=["lol"])
    assert_rejected(retrained, "lda-a", drop=[2, 1])  # an edit does not clear the old entry
    run(retrained, drop=[1], model="lda-b")
    run(retrained, drop=[1, 2])
    run(retrained.append_topics("updated-c", 6), drop=[1, 2])
    run(retrained.append_topics("updated-d", 6), drop=[1, 2])
    run(retrained.append_topics("updated-d", 6), drop=[5])
    assert_rejected(retrained.append_topics("updated-e", 6), "updated-d", drop=[5])
