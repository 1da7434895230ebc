"""Sharding a large input changes the jobs and no result."""

import json
import shutil

import pyarrow.parquet as pq
import pytest
from commands import get_executed_rules, read_result_bytes, run_siyaq

SHARDED = ["tokenize_shard", "annotate_shard"]


def run_with(directory, *arguments, **settings):
    config = {"source": {"path": "posts.csv"}, "topics": [3], "iterations": 5} | settings
    (directory / "config.yaml").write_text(json.dumps(config))
    return get_executed_rules(
        run_siyaq(directory, "run", *arguments, "--configfile", "config.yaml")
    )


def read_contents(directory):
    return read_result_bytes(directory, "preprocess/[cl]*")


@pytest.fixture(scope="module")
def unsharded(tmp_path_factory, write_posts):
    """A run in one shard, and the setting that would give 2 shards."""
    directory = tmp_path_factory.mktemp("unsharded")
    write_posts(directory / "posts.csv", ("en", "ar"))
    assert not set(SHARDED) & set(run_with(directory, "train", "annotate", "--cores", 1))
    return directory, (directory / "results/posts/documents.parquet").stat().st_size / 2**20 / 1.9


@pytest.fixture(scope="module")
def sharded(unsharded, tmp_path_factory):
    directory = tmp_path_factory.mktemp("sharded")
    shutil.copy(unsharded[0] / "posts.csv", directory)
    return directory, run_with(directory, "train", "annotate", "--cores", 2, shard_mb=unsharded[1])


@pytest.fixture
def directory(sharded, tmp_path):
    return shutil.copytree(sharded[0], tmp_path / "copy")


def test_sharded_run_matches_unsharded_run(unsharded, sharded):
    directory, started = sharded
    assert [started.count(step) for step in SHARDED] == [2, 2]
    assert read_contents(directory) == read_contents(unsharded[0])
    assert not list(directory.glob("results/posts/shards/*"))


def test_unchanged_rows_rebuild_nothing(unsharded, directory):
    assert run_with(directory, "train", "annotate", shard_mb=unsharded[1]) == []
    again = run_with(directory, "train", "annotate", "--forcerun", "extract", shard_mb=unsharded[1])
    assert again == ["extract"]


def test_stop_list_change_skips_tokenization(unsharded, directory):
    started = run_with(
        directory, "preprocess", "annotate", shard_mb=unsharded[1], stopwords={"words": ["oil"]}
    )
    assert started == ["remove_stopwords", "build_corpus"]


@pytest.mark.parametrize(("languages", "shards"), [(["en"], 0), (["en", "ar", "zh"], 4)])
def test_shard_count_follows_input_size(unsharded, directory, write_posts, languages, shards):
    ids = write_posts(directory / "posts.csv", languages)
    assert (
        run_with(directory, "preprocess", shard_mb=unsharded[1]).count("tokenize_shard") == shards
    )
    rows = pq.read_table(directory / "results/posts/preprocess/rows.parquet").to_pydict()
    assert (rows["id"], set(rows["language"])) == (ids, set(languages))


def test_earlier_extraction_selects_the_default_model(unsharded, directory, write_posts):
    write_posts(directory / "posts.csv", ["ar"])
    run_with(directory, "extract", shard_mb=unsharded[1])
    run_with(directory, "train", shard_mb=unsharded[1])
    assert (directory / "results/posts/models/lda/k3/seed1/model").exists()


def test_leftover_shards_are_reused_or_removed(unsharded, directory):
    shards = directory / "results/posts/shards"
    shutil.rmtree(directory / "results/posts/annotations")
    run_with(directory, "results/posts/shards/annotate-0-of-2", "--notemp", shard_mb=unsharded[1])
    shutil.copytree(shards / "annotate-0-of-2", shards / "annotate-0-of-4")
    assert run_with(directory, "annotate", shard_mb=unsharded[1]) == [
        "annotate_shard",
        "annotate_posts",
    ]
    assert read_contents(directory) == read_contents(unsharded[0])
    assert not list(shards.glob("*"))
