"""Lists, glob patterns and directories of Parquet parts as one source."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sources.helpers import get_error_message, read_column, read_documents

from siyaq.cli import main
from siyaq.errors import SiyaqError
from siyaq.pipeline.config import resolve_config
from siyaq.pipeline.supervisor import RunSupervisor
from siyaq.sources.extraction import extract_source
from siyaq.sources.snapshot import Snapshot


@pytest.fixture(autouse=True)
def change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def create_supervisor(location):
    return RunSupervisor(Path("results/run"), resolve_config({"source": {"path": location}}))


def test_glob_reads_files_in_natural_order(write_file):
    write_file("data [1]/day10.csv", "text,date\nc,25/03/2024\n")
    write_file("data [1]/day2.csv", "Date;Text\n05/03/2024;b\n")
    write_file("data [1]/day1.jsonl", '{"text": "a", "label": "x"}')
    write_file("data [1]/day3.csv", "")
    write_file("data [1]/._day1.csv", b"\xff")
    rows = read_documents("data [1]/*")
    assert [(r["id"], r["text"], r["label"], r["date"] and r["date"].day) for r in rows] == [
        ("1", "a", "x", None),
        ("2", "b", None, 5),
        ("3", "c", None, 25),
    ]


def test_file_name_with_brackets_is_literal(write_file):
    write_file("posts[1].csv", "text\nliteral\n")
    write_file("posts1.csv", "text\nmatch\n")
    assert read_column("posts[1].csv", "text") == ["literal"]
    assert read_column("posts[12].csv", "text") == ["match"]


def test_overlapping_files_give_each_post_once(write_file):
    write_file("a.csv", "id,text,likes\n1,a,5\n2,b,5\n")
    write_file("b.csv", "id,text,likes\n2,b,9\n3,c,9\n")
    write_file("c.csv", "id,text\n1,other\n")
    assert read_column("", "likes", path=["a.csv", "b.csv"], keep=["likes"]) == ["5", "5", "9"]
    assert "a.csv, line 2 and c.csv, line 2 both have the id '1'" in get_error_message("*.csv")


def test_invalid_part_is_named(write_file):
    write_file("a.csv", "text\na\n")
    write_file("b.csv", "body,n\na,1\n")
    write_file("c.sqlite", "")
    assert "b.csv has no column 'text'" in get_error_message("*.csv")
    assert "No file matches *.json" in get_error_message("*.json")
    assert "c.sqlite is a database" in get_error_message("", path=["a.csv", "c.sqlite"])
    assert "no file or directory d.csv" in get_error_message("", path=["a.csv", "d.csv"])


def test_directory_of_parquet_parts_includes_partition_columns(write_file):
    table = pa.table({"id": [1, 2, 3], "text": ["a", "b", "c"], "label": ["x y", "z", None]})
    pq.write_to_dataset(table, "posts.parquet", partition_cols=["label"])
    for name in ("_SUCCESS", "README.txt", "_temporary/part-0.parquet", ".part-0.parquet.crc"):
        write_file(f"posts.parquet/{name}", "")
    assert sorted(tuple(row.values()) for row in read_documents("posts.parquet")) == [
        ("1", "a", "x y"),
        ("2", "b", "z"),
        ("3", "c", None),
    ]


@pytest.mark.parametrize(
    ("location", "expected_name"),
    [
        ("data/RC_2024-03.zst", "RC_2024-03"),
        ("data/posts[1].csv.gz", "posts-1"),
        ("data/tweets-*.jsonl.zst", "tweets"),
        ("data/**/*.json", "data"),
        (["data/day_10.csv", "data/day_11.csv"], "day"),
        (["data/march.csv", "data/may.csv"], "data"),
        (["data/march.csv"], "march"),
    ],
)
def test_default_name(write_file, location, expected_name):
    write_file("data/posts[1].csv.gz", "")
    assert resolve_config({"source": location})["name"] == expected_name


def test_digest_follows_matches_order_and_archive_files(write_file):
    digests = []
    for name, content in [("a.js", "1"), ("a.js", "2"), ("b.js", "3"), ("note-tweet.js", "4")]:
        write_file(name, content)
        digests.append(create_supervisor("?.js").compute_source_digest())
    digests.append(create_supervisor(["b.js", "a.js"]).compute_source_digest())
    assert len(set(digests)) == 5


@pytest.mark.parametrize(
    ("location", "is_other_source"),
    [
        ("*.csv", False),
        (["a.csv", "b.csv", "c.csv"], False),
        (["a.csv", "c.csv"], True),
        ("c*.csv", True),
    ],
)
def test_results_of_other_source_are_moved_aside(write_file, location, is_other_source):
    for name in "abc":
        write_file(f"{name}.csv", f"text\n{name}\n")
    snapshot = Snapshot.in_directory(Path("results/run"))
    extract_source({"path": ["a.csv", "b.csv"]}, "UTC", snapshot)
    with create_supervisor(location).supervise(lambda: list(snapshot), list):
        assert snapshot.documents.exists() != is_other_source


def test_glob_that_matches_output_is_rejected(write_file):
    output = write_file("results/run/topics.csv", "text\na\n")
    with (
        pytest.raises(SiyaqError, match="would overwrite"),
        create_supervisor("**/*.csv").supervise(lambda: [output], list),
    ):
        pass


def test_command_separates_source_files_from_targets(monkeypatch):
    calls = []
    monkeypatch.setattr("siyaq.cli.run.run_workflow", lambda *arguments: calls.append(arguments))
    command = "run --source a.csv b.csv export results/a/report.html --date-order day-first -n"
    with pytest.raises(SystemExit):
        main(command.split())
    source = {"path": ["a.csv", "b.csv"], "date_order": "day-first"}
    assert calls == [(["export", "results/a/report.html", "-n"], source)]


def test_infer_rejects_output_that_glob_matches(write_file, capsys):
    write_file("a.csv", "text\na\n")
    with pytest.raises(SystemExit) as raised:
        main(["infer", "model", "*.csv", "-o", "a.csv"])
    assert "would replace an input" in f"{raised.value}{capsys.readouterr().err}"
