"""An input past `max_memory_mb` is modelled through a sample, and every post gets its results."""

import json

import pandas as pd
import pytest
from commands import get_executed_rules, run_siyaq

import siyaq
from siyaq.paths import RESOURCES
from siyaq.report.content import ReportContent, ReportSource

POSTS = pd.read_json(RESOURCES / "demo/posts.jsonl", lines=True)[["text"]]


def run_targets(directory, *targets, **settings):
    config = {"source": {"path": "posts.parquet"}} | settings
    (directory / "config.yaml").write_text(json.dumps(config))
    return get_executed_rules(run_siyaq(directory, "run", *targets, "--configfile", "config.yaml"))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A whole run on about half of the posts, in 2 shards. Returns its directory and settings."""
    directory = tmp_path_factory.mktemp("sampled")
    POSTS.to_parquet(directory / "posts.parquet")
    run_targets(directory, "extract")
    size = (directory / "results/posts/documents.parquet").stat().st_size
    settings = {"max_memory_mb": len(POSTS) / 1e3, "shard_mb": size / 2**20 / 1.9}
    assert run_targets(directory, **settings).count("assign_shard") == 2
    return directory, settings


def read_table(run, name):
    return pd.read_parquet(run[0] / f"results/posts/{name}.parquet")


def test_every_post_gets_the_topic_that_the_model_infers(run):
    post_topics, results = read_table(run, "post_topics"), run[0] / "results/posts"
    assert post_topics.id.tolist() == read_table(run, "documents").id.tolist()
    expected = siyaq.TopicModel.load(results / "model").predict(POSTS.text)
    assert post_topics.topic.fillna(-1).tolist() == expected.tolist()
    summary = pd.read_csv(results / "topic_summary.csv", index_col="topic")
    assert summary.post_count.to_dict() == post_topics.topic.value_counts().to_dict()


def test_sampled_tables_have_the_same_posts(run):
    ids = read_table(run, "preprocess/rows").id.tolist()
    assert 0.3 < len(ids) / len(POSTS) < 0.7
    for name in ("documents", "post_topics", "annotations/sentiment", "annotations/entities"):
        whole, sample = read_table(run, name), read_table(run, f"sample/{name}")
        assert sample.equals(whole[whole.id.isin(ids)].reset_index(drop=True))
    assert read_table(run, "sample/documents").id.tolist() == ids


def test_report_states_the_sample(run):
    source = ReportSource(run[0] / "results/posts", (), None, None, (), {}, {})
    content = ReportContent(source).run
    assert content["postCount"] == len(read_table(run, "sample/documents"))
    assert content["postCount"] + content["unsampledCount"] == len(POSTS)


def test_curation_assigns_no_post_again_and_more_memory_ends_the_sample(run):
    directory, settings = run
    assert run_targets(directory, "train", **settings, curation={"drop": [0]}) == ["select_model"]
    assert 0 not in set(read_table(run, "post_topics").topic)
    assert "assign_shard" not in run_targets(directory, "train")
    assert len(read_table(run, "preprocess/rows")) == len(POSTS)
    assert not (directory / "results/posts/sample").exists()
