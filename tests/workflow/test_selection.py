"""The selected model of a run, and the tables that describe it."""

import json

import pandas as pd
import pytest
from commands import get_executed_rules, run_siyaq

from siyaq import load

RUN = ["run", "train", "--source", "posts.csv"]


@pytest.fixture(scope="module")
def default_run(tmp_path_factory, write_posts):
    directory = tmp_path_factory.mktemp("default")
    ids = write_posts(directory / "posts.csv", ("en", "ar", "zh"))
    with (directory / "posts.csv").open("a") as file:
        file.write("empty,,\r\n")
    get_executed_rules(run_siyaq(directory, "run", "all", "export", *RUN[2:]))
    return directory, [*ids, "empty"]


def test_post_topics_has_every_row_and_agrees_with_the_summary(default_run):
    directory, ids = default_run
    posts = pd.read_parquet(directory / "results/posts/post_topics.parquet")
    summary = pd.read_csv(directory / "results/posts/topic_summary.csv")
    assert list(posts) == [
        "id",
        "language",
        "status",
        "topic",
        "topic_name",
        "theme",
        "probability",
    ]
    assert list(summary) == [
        *("topic", "topic_name", "theme", "post_count", "words", "is_new"),
        *("posts_ar", "posts_en", "posts_zh"),
    ]
    assert posts["id"].tolist() == ids
    assert posts["topic"].notna().equals(posts["status"].eq("ok"))
    assert posts.iloc[-1, 3:].isna().all()
    counts = posts.value_counts(["topic", "topic_name", "theme"]).sort_index().reset_index()
    assert counts.to_numpy().tolist() == summary.iloc[:, :4].to_numpy().tolist()
    assert summary.filter(like="posts_").sum(axis=1).equals(summary["post_count"])
    assert summary["topic_name"].str.contains("oil").sum() == 1


def test_infer_gives_the_topic_and_name_of_the_run(default_run):
    directory, _ = default_run
    run = run_siyaq(directory, "infer", "results/posts/model", "posts.csv", "-o", "out.parquet")
    assert run.returncode == 0, run.stderr
    columns = ["id", "status", "topic", "topic_name"]
    expected = pd.read_parquet(directory / "results/posts/post_topics.parquet", columns=columns)
    pd.testing.assert_frame_equal(pd.read_parquet(directory / "out.parquet")[columns], expected)


def test_run_recommends_a_topic_count_and_applies_names(tmp_path, write_posts):
    write_posts(tmp_path / "posts.csv")
    config = {"topics": [1, 6, 40], "topic_names": {"Energy": ["oil", "barrel"]}}
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    run = run_siyaq(tmp_path, *RUN, "--configfile", "config.yaml")
    selection = json.loads((tmp_path / "results/posts/selection.json").read_bytes())
    assert (selection["model"], selection["topics"]) == ("lda", 6)
    assert selection["reason"] in run.stderr
    model = load(tmp_path / "results/posts/model")
    assert (model.topics, model.topic_names.count("Energy")) == (6, 1)
