"""JSON in any arrangement gives the same rows, or an error that names the line."""

import json
import tracemalloc
from compression import zstd
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sources.helpers import get_error_message, read_column, read_documents
from sources.platform_samples import SAMPLES, TEXT, format_document, format_lines

from siyaq.io.files import read_chunks
from siyaq.sources.readers import json_stream
from siyaq.sources.readers.json_stream import JsonStream

POSTS = [{"id": "007", "text": TEXT}, {"id": "1e5", "text": 'a\n"b"'}]
VARIANTS = {
    "array.json": json.dumps(POSTS),
    "array.jsonl": json.dumps(POSTS),
    "indented.json": "\ufeff" + format_document(POSTS).replace("\n", "\r\n"),
    "utf16.json": json.dumps(POSTS, ensure_ascii=False).encode("utf-16"),
    "lines.json": format_lines(*POSTS),
    "concatenated.json": "".join(map(format_document, POSTS)),
    "arrays.json": format_lines(POSTS[:1], POSTS[1:]),
    "assignment.js": f"window.posts = {json.dumps(POSTS)};\n",
    "wrapped.json": json.dumps({"count": 2, "result": {"posts": POSTS, "tags": [{"a": 1}]}}),
    "lines.jsonl.ZST": zstd.compress(format_lines(*POSTS).encode()),
    "frames.zst": b"".join(zstd.compress(format_lines(post).encode()) for post in POSTS),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_json_variant_gives_expected_rows(write_file, name):
    assert read_documents(write_file(name, VARIANTS[name])) == POSTS


def test_zstd_reads_window_of_reddit_dumps(write_file):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    data = compressor.compress(SAMPLES["reddit_dump.ndjson"].content.encode()) + compressor.flush()
    with pytest.raises(zstd.ZstdError, match="too much memory"):
        zstd.decompress(data)
    assert read_column(write_file("RC_2024-03.zst", data), "id") == ["1e5", "k1", "k2"]


@pytest.mark.parametrize("name", ["a.json.zst", "a.csv.zst"])
def test_zstd_rejects_damage_and_compression_bomb(write_file, monkeypatch, name):
    monkeypatch.setattr("siyaq.io.files.MIN_EXPANSION_LIMIT", 1000)
    data = zstd.compress(b" " * 1_000_000)
    assert "more than 200 times" in get_error_message(write_file(name, data))
    assert "Cannot read" in get_error_message(write_file(name, zstd.compress(b"{}")[:-1]))
    assert "Cannot read" in get_error_message(write_file(name, b"not compressed"))


def test_dotted_paths_select_nested_fields(write_file, tmp_path):
    posts = [{"post": {"body": "a", "tags": [{"name": "x"}, {"name": "y"}]}, "a.b": "1"}]
    settings = {"text": "post.body", "label": "post.tags.1.name", "keep": ["post.tags.name", "a.b"]}
    expected = [{"id": "1", "text": "a", "label": "y", "post.tags.name": '["x", "y"]', "a.b": "1"}]
    pq.write_table(pa.Table.from_pylist(posts), tmp_path / "a.parquet")
    for path in (write_file("a.json", json.dumps(posts)), tmp_path / "a.parquet"):
        assert read_documents(path, **settings) == expected
        assert "no column 'post.bdy'" in get_error_message(path, text="post.bdy")


def test_dotted_path_is_discovered_after_sampled_records(write_file):
    path = write_file("a.json", json.dumps([{"text": "a"}] * 500 + [{"user": {"name": "sam"}}]))
    assert read_column(path, "author", author="user.name") == [None] * 500 + ["sam"]


def test_document_with_two_arrays_requires_table_setting(write_file):
    path = write_file("a.json", json.dumps({"train": POSTS[:1], "test": POSTS[1:]}))
    assert "arrays test, train: set source.table" in get_error_message(path)
    assert read_documents(path, table="test") == POSTS[1:]
    assert "no field 'dev'" in get_error_message(path, table="dev")


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ('{"text": "a"}\n\n{"text": ["a"]}', "line 3: the text is a list"),
        ('[\n{"text": "a"},\n{"text": {"a": 1}}]', "line 3: the text is an object"),
        ('[{"text": "a"},\n{"text": "b"}', "line 2: invalid JSON: the file is truncated"),
        ('[{"text": "a"}\n{"text": "b"}]', "line 2: invalid JSON: Expecting ','"),
        ('{"text": "a"}\n{"text":\n\n\'b\'}', "line 2: invalid JSON: Expecting value in line 4"),
        ('{"body": "a"}', "its columns are body"),
        ('{"delete": {"status": {"id": 1}}}', "no rows other than those skipped (deletions: 1)"),
        ("[]", "has no rows"),
    ],
)
def test_invalid_json_error_names_line_and_cause(write_file, content, expected_message):
    assert expected_message in get_error_message(write_file("a.json", content))


def test_record_above_length_limit_is_rejected(write_file, monkeypatch):
    monkeypatch.setattr(json_stream, "MAX_LINE_LENGTH", 2_000_000)
    path = write_file("a.json", json.dumps([{"text": "a", "image": "a" * 3_000_000}]))
    assert "line 1: a record has more than 2,000,000 characters" in get_error_message(path)


@given(st.lists(st.dictionaries(st.text(), st.text() | st.booleans() | st.lists(st.none()))))
def test_records_do_not_depend_on_chunk_boundaries(records):
    content = '{"items": [' + ",\n".join(map(json.dumps, records)) + "]}"
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(json_stream, "LOOKAHEAD_LENGTH", 4)
        parsed = list(JsonStream(Path(), iter(content)).iter_records(["items"]))
    assert parsed == list(enumerate(records, 1))


def test_memory_does_not_grow_with_document(write_file):
    def measure_peak_bytes(count):
        path = write_file("a.json", json.dumps({"posts": [{"text": "a" * 2000}] * count}))
        tracemalloc.start()
        try:
            JsonStream(path, read_chunks(path)).read_samples(100)
            records = JsonStream(path, read_chunks(path)).iter_records(["posts"])
            assert sum(1 for _ in records) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert measure_peak_bytes(10_000) < 1.2 * measure_peak_bytes(2000)
