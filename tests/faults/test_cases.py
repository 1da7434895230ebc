"""End-to-end tests of edge-case posts, from the command line to every output file."""

import csv
import json
import random
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from commands import get_error_line, get_executed_rules, run_siyaq

from siyaq import Corpus, load
from siyaq.models import MODELS, get_model_class
from siyaq.paths import RESOURCES

DEMO_TEXTS = [
    post["text"]
    for post in map(json.loads, (RESOURCES / "demo/posts.jsonl").read_text("utf-8").splitlines())
]
REVERSED_ARABIC = "أعلنت الحكومة السعودية عن زيادة في إنتاج النفط خلال السنة الحالية"[::-1]
# Post id: (text, expected status)
EDGE_CASES = {
    "1234567890123456789": ('Oil prices rose, "sharply".\r\nCrude\u2028fell, null', "ok"),
    "007": ("<script>alert(1)</script> q&a on oil prices", "ok"),
    "1e5": ("=1+1 for oil prices, said Jane Miller", "ok"),
    "long": ("Oil prices rose again. " * 45_000, "ok"),
    "empty": ("", "empty"),
    "spaces": ("   ", "empty"),
    "stop": ("the of and", "only stop words"),
    "emoji": ("😀😀", "no words"),
    "french": ("Le gouvernement annonce une hausse du prix de l'essence", "rare language"),
    "persian": ("قیمت نفت در بازار جهانی افزایش یافت", "rare language"),
    "backwards": (REVERSED_ARABIC, "backwards Arabic"),
}
DUPLICATE_TEXT = "Win a free phone today, click now and win big"
TEXTS = (
    {post_id: text for post_id, (text, _) in EDGE_CASES.items()}
    | {f"demo{n}": text for n, text in enumerate(DEMO_TEXTS)}
    | {f"copy{n}": DUPLICATE_TEXT for n in range(500)}
)
LABELS = dict(zip(TEXTS, ["NA", "null", "nan"] * len(TEXTS), strict=False))
DATES = dict.fromkeys(TEXTS, "5 March 2024") | {"007": "0001-01-01", "1e5": "9999-12-31 23:59:59"}
MODEL_DIRECTORY = "results/posts/models/concept/k6/seed0"


def run_workflow(run_directory, texts, *arguments, **settings):
    with (run_directory / "posts.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [
            (post_id, text, LABELS.get(post_id), DATES.get(post_id))
            for post_id, text in texts.items()
        ]
        csv.writer(file).writerows([("id", "text", "label", "date"), *rows])
    config = {"source": "posts.csv", "topics": 6, "seeds": 0, "iterations": 60} | settings
    (run_directory / "config.json").write_text(json.dumps(config))
    return run_siyaq(run_directory, "run", *arguments, "--configfile", "config.json")


def read_csv(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


@pytest.fixture(scope="module")
def run_directory(tmp_path_factory):
    run_directory = tmp_path_factory.mktemp("edge_cases")
    get_executed_rules(
        run_workflow(run_directory, TEXTS, "all", "export", "--cores", 2, timezone="Asia/Riyadh")
    )
    return run_directory


@pytest.fixture(scope="module")
def doc_topics(run_directory):
    return pd.read_parquet(run_directory / MODEL_DIRECTORY / "doc_topics.parquet").set_index("id")


def test_outputs_preserve_rows_and_ids(run_directory):
    results = run_directory / "results/posts"
    tables = [
        run_directory / MODEL_DIRECTORY / "doc_topics.parquet",
        results / "annotations/sentiment.parquet",
    ]
    tables += [results / "documents.parquet", results / "preprocess/rows.parquet"]
    for path in tables:
        assert pd.read_parquet(path)["id"].tolist() == list(TEXTS)
    for path in (
        run_directory / MODEL_DIRECTORY / "spreadsheets/posts.csv",
        results / "spreadsheets/sentiment.csv",
    ):
        assert read_csv(path)["id"].tolist() == list(TEXTS)
    sheet = openpyxl.load_workbook(run_directory / MODEL_DIRECTORY / "spreadsheets/workbook.xlsx")[
        "Posts"
    ]
    assert [cell.value for cell in sheet["A"][1:]] == list(TEXTS)


def test_outputs_preserve_texts_and_labels(run_directory):
    posts = read_csv(run_directory / MODEL_DIRECTORY / "spreadsheets/posts.csv").set_index("id")
    assert posts["label"].to_dict() == LABELS
    assert posts["text"].to_dict() == TEXTS | {"1e5": "'" + TEXTS["1e5"]}
    assert "<script>alert" not in (run_directory / "results/posts/report.html").read_text("utf-8")


def test_unmodelled_rows_report_status(run_directory, doc_topics):
    log = (run_directory / "results/posts/logs/build_corpus.log").read_text("utf-8")
    for post_id, (_, status) in EDGE_CASES.items():
        assert doc_topics["status"][post_id] == status
        assert np.isnan(doc_topics["topic_0"][post_id]) == (status != "ok")
        assert status == "ok" or status in log
    assert doc_topics["language"][["french", "persian"]].tolist() == ["fr", "fa"]


def test_duplicates_are_trained_once_and_keep_their_rows(run_directory, doc_topics):
    model = load(run_directory / MODEL_DIRECTORY / "model")
    assert model.word_topic[model.vocabulary.build_word_index()["en", "click"]].sum() == 1
    assert len(doc_topics.filter(like="copy", axis=0).dropna().drop_duplicates()) == 1


def test_outputs_contain_no_nan_or_infinity(run_directory):
    paths = [
        *(run_directory / MODEL_DIRECTORY).glob("*.csv"),
        *(run_directory / MODEL_DIRECTORY).glob("mallet/*.xml"),
    ]
    paths += [
        run_directory / MODEL_DIRECTORY / "pyldavis.json",
        run_directory / "results/posts/evaluation.csv",
    ]
    for path in paths:
        assert not re.search(r"(?i)\b(nan|inf|infinity)\b", path.read_text("utf-8")), path


def test_doc_topics_are_invariant_to_cores_and_row_order(doc_topics, tmp_path):
    shuffled = dict(random.Random(0).sample(list(TEXTS.items()), len(TEXTS)))
    get_executed_rules(run_workflow(tmp_path, shuffled, "train", "--cores", 1))
    actual = pd.read_parquet(tmp_path / MODEL_DIRECTORY / "doc_topics.parquet").set_index("id")
    pd.testing.assert_frame_equal(actual.loc[list(TEXTS)], doc_topics, check_exact=True)


def test_infer_command_matches_api_and_does_not_modify_model(run_directory, tmp_path):
    content = (run_directory / MODEL_DIRECTORY / "model").read_bytes()
    (tmp_path / "copy").write_bytes(content)
    (tmp_path / "new.csv").write_text(f"text\nOil prices rose\n{REVERSED_ARABIC}\n", "utf-8")
    assert run_siyaq(tmp_path, "infer", "copy", "new.csv", "-o", "out.parquet").returncode == 0
    expected = load(run_directory / MODEL_DIRECTORY / "model").infer(
        ["Oil prices rose", REVERSED_ARABIC]
    )
    actual = pd.read_parquet(tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(actual.drop(columns=["topic", "topic_name"]), expected)
    assert actual["topic"][0] == expected.filter(like="topic_").iloc[0].argmax()
    assert actual["topic_name"].notna().tolist() == [True, False]
    assert expected["status"].tolist() == ["ok", "backwards Arabic"]
    assert (tmp_path / "copy").read_bytes() == content


@pytest.mark.slow
@pytest.mark.parametrize(("models", "topics"), [(["lda"], 1), (["concept", "tree", "cox"], 7)])
def test_run_reports_on_single_document(models, topics, tmp_path):
    texts = {"only": "Oil prices rose in London"}
    get_executed_rules(run_workflow(tmp_path, texts, "all", "export", models=models, topics=topics))
    assert (tmp_path / "results/posts/report.html").exists()
    for model in models:
        path = tmp_path / f"results/posts/models/{model}/k{topics}/seed0/doc_topics.parquet"
        assert pd.read_parquet(path).filter(like="topic_").sum(axis=1)[0] == pytest.approx(1)


@pytest.mark.parametrize("topics", [1, 40])
@pytest.mark.parametrize("name", [name for name in MODELS if not MODELS[name].finds_topic_count])
def test_fit_accepts_single_word_corpus(name, topics, tmp_path):
    model = get_model_class(name)(topics).fit(Corpus.from_tokens([["oil"], []]), 30)
    assert model.doc_topics.sum(axis=1) == pytest.approx(1, abs=1e-4)
    model.save(tmp_path / "model")
    inferred = load(tmp_path / "model").infer("oil").filter(like="topic_")
    assert inferred.sum(axis=1)[0] == pytest.approx(1, abs=1e-4)


def test_run_reports_empty_vocabulary_in_one_line(tmp_path):
    process = run_workflow(tmp_path, {"a": "the of and", "b": "😀", "c": ""})
    assert "only stop words" in get_error_line(process)
