"""Tests of `siyaq search` on a run."""

import json
import shutil

import pandas as pd
import pytest
from commands import get_executed_rules, run_siyaq

from siyaq.analysis.search.filters import Filters
from siyaq.cli import create_parser
from siyaq.cli.search import search_run
from siyaq.errors import SiyaqError
from siyaq.paths import RESOURCES

EXTRA_POSTS = [
    ("formula", "=Zorb \x1b[2J of Aleppo", "2030-03-31T23:30:00+03:00", "Wire"),
    ("april", "حلب", "2030-04-01T00:30:00+03:00", "Daily"),
    ("undated", "filler " * 100 + "Aleppo at last", None, "Wire"),
    ("dictionary", "الزوربات", None, None),
]
TARGETS = ["results/posts/search.sqlite", "results/posts/post_topics.parquet"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("search")
    lines = (RESOURCES / "demo/posts.jsonl").read_text("utf-8").splitlines()
    posts = [(f"p{n}", post["text"], None, "Demo") for n, post in enumerate(map(json.loads, lines))]
    table = pd.DataFrame([*posts, *EXTRA_POSTS], columns=["id", "text", "date", "outlet"])
    table.to_csv(directory / "posts.csv", index=False)
    (directory / "words.csv").write_text("en,ar\nzorb,زورب\n", "utf-8")
    config = {
        "name": "posts",
        "source": {"path": "posts.csv", "keep": ["outlet"]},
        "timezone": "Asia/Riyadh",
        "topics": 6,
        "stopwords": {"words": ["Aleppo", "حلب"]},
        "links": {"dictionaries": ["words.csv"]},
        "curation": {"merge": [[1, 4]], "names": {1: "Merged"}},
    }
    (directory / "config.yaml").write_text(json.dumps(config))
    process = run_siyaq(directory, "run", *TARGETS, "--configfile", "config.yaml")
    assert "index_posts" in get_executed_rules(process)
    return directory / "results/posts"


def read_hits(run, query, **filters):
    output = run.parents[1] / "hits.parquet"
    search_run(run, query, Filters(**filters), output)
    return pd.read_parquet(output)


def test_command_writes_unmodelled_and_stop_listed_posts_as_csv(run):
    process = run_siyaq(run.parents[1], "search", "results/posts", "Aleppo", "-o", "hits.csv")
    assert "Aleppo also matches: حلب" in process.stderr
    hits = pd.read_csv(run.parents[1] / "hits.csv").set_index("id")
    assert list(hits)[:4] == ["language", "score", "topic", "text"]
    assert set(hits.index) == {"formula", "april", "undated"}
    assert hits["score"].is_monotonic_decreasing
    assert hits.loc["formula", "text"].startswith("'=Zorb")
    assert hits.loc["april", "language"] == "ar"
    assert pd.isna(hits.loc["april", "topic"])


def test_printed_hits_show_the_match_without_control_characters(run, capsys):
    search_run(run, "Aleppo", Filters())
    printed = capsys.readouterr().out
    assert "filler Aleppo at last" in printed
    assert "\x1b" not in printed


def test_user_dictionary_translates_the_query(run):
    assert set(read_hits(run, "zorbs")["id"]) == {"formula", "dictionary"}


def test_query_without_hits_writes_an_empty_table(run):
    assert read_hits(run, "xylophone").shape == (0, 8)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"end": "2030-03"}, {"formula"}),
        ({"start": "2030-04-01"}, {"april"}),
        ({"start": "2030", "end": "2030"}, {"formula", "april"}),
        ({"start": "2030-03-31T21:00Z"}, {"april"}),
        ({"values": [("Outlet", "wire")]}, {"formula", "undated"}),
        ({"values": [("outlet", "Wire"), ("outlet", "Daily"), ("language", "Arabic")]}, {"april"}),
    ],
)
def test_filters_select_posts(run, filters, expected):
    assert set(read_hits(run, "Aleppo", **filters)["id"]) == expected


def test_topic_filter_uses_curated_ids(run):
    hits = read_hits(run, "the OR في OR 的")
    expected = hits.loc[hits["topic"] == 1, "id"].tolist()
    filtered = read_hits(run, "the OR في OR 的", topics=[1])
    assert expected
    assert filtered["id"].tolist() == expected
    assert set(filtered["topic_name"]) == {"Merged"}
    texts = pd.read_parquet(run / "documents.parquet").set_index("id")["text"]
    assert hits["text"].tolist() == texts[hits["id"]].tolist()


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"topics": [4]}, "merged into topic 1"),
        ({"topics": [99]}, "no topic 99"),
        ({"start": "March"}, "not a date"),
        ({"start": "2031", "end": "2030"}, "later than"),
        ({"values": [("paper", "x")]}, "no column `paper`"),
        ({"values": [("outlet", "Wires")]}, "No post has 'Wires'"),
    ],
)
def test_invalid_filter_is_rejected(run, filters, message):
    with pytest.raises(SiyaqError, match=message):
        read_hits(run, "Aleppo", **filters)


@pytest.mark.parametrize("name", ["posts.csv", "results/posts/topic_summary.csv", "hits.txt"])
def test_output_cannot_replace_a_file_of_the_run(run, name):
    with pytest.raises(SiyaqError, match="The output"):
        search_run(run, "oil", Filters(), run.parents[1] / name)


def test_stale_damaged_or_missing_index_is_rejected(run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "run")
    record = json.loads((copy / "extraction.json").read_bytes())
    (copy / "extraction.json").write_text(json.dumps(record | {"sha256": {"documents": "0"}}))
    with pytest.raises(SiyaqError, match="of other posts"):
        search_run(copy, "oil", Filters())
    (copy / "search.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(SiyaqError, match="damaged"):
        search_run(copy, "oil", Filters())
    (copy / "search.sqlite").unlink()
    with pytest.raises(SiyaqError, match="no search index"):
        search_run(copy, "oil", Filters())


def test_repeated_options_accumulate():
    arguments = ["search", "run", "a", "b", "--topic", "1,2", "--topic", "3", "--where", "x=y=z"]
    options = create_parser().parse_args(arguments)
    assert (options.query, options.topic, options.where) == (["a", "b"], [1, 2, 3], [("x", "y=z")])
