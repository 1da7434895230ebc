"""Extraction from a MariaDB server, through the library and through the command line."""

import json
import socket
import tracemalloc
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest
import yaml
from commands import get_error_line, get_executed_rules, run_siyaq
from sources.helpers import get_error_message, read_column, read_documents

from siyaq.errors import SiyaqError
from siyaq.paths import WORKFLOW
from siyaq.sources import documents, extraction
from siyaq.sources.documents import read_batches
from siyaq.sources.snapshot import Snapshot


def create_posts(database, row_count):
    database.execute(
        "CREATE OR REPLACE TABLE posts (id INT PRIMARY KEY, all_text TEXT) ENGINE=Aria"
    )
    database.execute(
        f"INSERT INTO posts SELECT seq, REPEAT('word ', 200) FROM seq_1_to_{row_count}"
    )


def test_database_preserves_special_names_and_values(database):
    database.execute(
        "CREATE TABLE `my posts` (`order` INT(3) ZEROFILL PRIMARY KEY, `5% a:b` TEXT, "
        "Date DATETIME, seen TIMESTAMP NULL, raw BLOB)"
    )
    database.execute(
        "INSERT INTO `my posts` VALUES (8, NULL, '0000-00-00', '0000-00-00', NULL), "
        "(7, '😀 𠮷 نفط', '2024-03-05 10:00', '2024-03-05 10:00', 'نص')"
    )
    settings = {"table": "my posts", "text": "5% a:b", "timezone": "Asia/Riyadh"}
    expected_date = datetime(2024, 3, 5, 7, tzinfo=UTC)
    assert read_documents(database.url + "?charset=latin1", keep=["raw"], **settings) == [
        {"id": "007", "text": "😀 𠮷 نفط", "date": expected_date, "raw": "نص"},
        {"id": "008", "text": None, "date": None, "raw": None},
    ]
    # A TIMESTAMP is an absolute time, so the timezone setting does not shift it.
    assert read_column(database.url, "date", date="seen", **settings) == [
        expected_date.replace(hour=10),
        None,
    ]


def test_database_uses_invisible_primary_key_as_id(database):
    database.execute("CREATE TABLE a (n INT INVISIBLE AUTO_INCREMENT PRIMARY KEY, text TEXT)")
    database.execute("INSERT INTO a (n, text) VALUES (7, 'oil')")
    assert read_documents(database.url) == [{"id": "7", "text": "oil"}]


def test_database_formats_composite_and_binary_keys(database):
    database.execute("CREATE TABLE a (x CHAR(3), y CHAR(3), text TEXT, PRIMARY KEY (x, y))")
    database.execute("INSERT INTO a VALUES ('p/q', 'r', ''), ('p', 'q/r', '')")
    assert read_column(database.url, "id") == ["p/q\\/r", "p\\/q/r"]
    database.execute("CREATE TABLE b (uuid BINARY(2) PRIMARY KEY, text TEXT)")
    database.execute("INSERT INTO b VALUES (0x00ff, '')")
    assert read_column(database.url, "id", table="b") == ["00ff"]


def test_query_runs_verbatim_and_read_only(database):
    create_posts(database, 20)
    query = "SELECT id, ':a 5%' AS text FROM posts WHERE id LIKE '2%' ORDER BY id;"
    assert read_documents(database.url, query=query) == [
        {"id": id, "text": ":a 5%"} for id in ("2", "20")
    ]
    assert "has no rows" in get_error_message(database.url, query="SELECT * FROM posts WHERE 0")
    assert "READ ONLY" in get_error_message(database.url, query="DELETE FROM posts")
    assert database.execute("SELECT COUNT(*) FROM posts") == ((20,),)


def test_database_errors_name_the_cause(database, monkeypatch):
    create_posts(database, 1)
    assert "no table 'post': its tables are posts" in get_error_message(database.url, table="post")
    assert "its columns are id, all_text" in get_error_message(database.url, text="body")
    assert "SQL syntax" in get_error_message(database.url, query="SELEC 1")
    monkeypatch.setenv("SIYAQ_DB_PASSWORD", "incorrect")
    message = get_error_message(database.url)
    assert "Access denied" in message
    assert "SIYAQ_DB_PASSWORD" in message
    assert "incorrect" not in message


def test_database_reports_refused_connection():
    with socket.socket() as non_listening_socket:
        non_listening_socket.bind(("127.0.0.1", 0))
        url = f"mysql://reader@127.0.0.1:{non_listening_socket.getsockname()[1]}/wisdom"
        assert "Can't connect" in get_error_message(url)


def test_database_streams_rows_in_bounded_memory(database, monkeypatch):
    monkeypatch.setattr(documents, "ROWS_PER_BATCH", 500)
    create_posts(database, 1)
    read_documents(database.url)  # so that imports are not counted
    create_posts(database, 20_000)
    tracemalloc.start()
    row_count = sum(len(batch) for batch in read_batches({"url": database.url}))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert row_count == 20_000
    assert peak_bytes < 8e6  # the table has 20 MB of text


def test_extract_keeps_previous_snapshot_after_connection_loss(database, tmp_path, monkeypatch):
    files = Snapshot.in_directory(tmp_path)
    create_posts(database, 3)
    extraction.extract_source({"url": database.url}, "UTC", files)
    original_contents = {path: path.read_bytes() for path in files}
    create_posts(database, 80_000)

    iter_row_batches = documents._iter_row_batches

    def disconnect_after_first_batch(*arguments):
        batches = iter_row_batches(*arguments)
        yield next(batches)
        database.execute("KILL USER reader")
        yield from batches

    monkeypatch.setattr(documents, "_iter_row_batches", disconnect_after_first_batch)
    with pytest.raises(SiyaqError, match=r"Cannot read mysql.*(Lost connection|killed)"):
        extraction.extract_source({"url": database.url}, "UTC", files)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == original_contents


def test_run_rereads_database_only_when_forced(database, tmp_path):
    database.execute("CREATE TABLE posts (post_id INT PRIMARY KEY, all_text TEXT, full_post TEXT)")
    database.execute("INSERT INTO posts VALUES (5, 'oil', 'oil prices')")
    database.execute("CREATE TABLE stopwords SELECT 'rt' AS word")
    database.execute("CREATE TABLE items SELECT 'نحو' AS name UNION SELECT NULL")
    config = yaml.safe_load((WORKFLOW / "config/wisdom.yaml").read_text())
    results_directory = tmp_path / "results/wisdom"

    def run_extract(*arguments, password=database.password, **source):
        config["source"] |= {"url": database.url, **source}
        (tmp_path / "my.yaml").write_text(json.dumps(config))
        command = ["run", "extract", *arguments, "--configfile", "my.yaml"]
        return run_siyaq(tmp_path, *command, SIYAQ_DB_PASSWORD=password)

    def read_texts():
        return pq.read_table(results_directory / "documents.parquet")["text"].to_pylist()

    assert get_executed_rules(run_extract()) == ["extract"]
    assert (results_directory / "source_stopwords.txt").read_text() == "rt\nنحو\n"
    database.execute("INSERT INTO posts VALUES (6, 'gas', 'gas prices')")
    assert "Access denied" in get_error_line(
        run_extract("--forcerun", "extract", password="incorrect")
    )
    # After a failure with new settings, the next run retries the extraction.
    for _ in range(2):
        assert "no column 'body'" in get_error_line(run_extract(text="body"))
    unchanged_run = run_extract(text="all_text")
    assert get_executed_rules(unchanged_run) == []
    assert (
        json.loads((results_directory / "extraction.json").read_text())["read_at"]
        in unchanged_run.stderr
    )
    assert read_texts() == ["oil"]
    assert get_executed_rules(run_extract("--forcerun", "extract")) == ["extract"]
    assert read_texts() == ["oil", "gas"]

    for path in tmp_path.rglob("*"):
        if path.is_file():
            assert b"p@ss" not in path.read_bytes(), path
            assert b"incorrect" not in path.read_bytes(), path
