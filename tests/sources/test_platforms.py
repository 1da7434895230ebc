"""Each platform's export gives its texts, ids, dates and authors without any setting."""

import json
from datetime import UTC, datetime

import openpyxl
import pyarrow.parquet as pq
import pytest
from sources.helpers import get_error_message, read_column, read_documents
from sources.platform_samples import (
    DATE,
    ID,
    ISO_DATE,
    QUALTRICS_ROWS,
    SAMPLES,
    TELEGRAM_CHAT,
    TEXT,
    X_DATE,
    format_csv,
    format_document,
    format_lines,
)

from siyaq.pipeline.schema import load_schema
from siyaq.sources.extraction import extract_source
from siyaq.sources.layouts.detection import LAYOUTS
from siyaq.sources.readers import json_stream
from siyaq.sources.settings import PLATFORM_FORMATS
from siyaq.sources.snapshot import Snapshot


@pytest.fixture
def write_sample(write_file):
    return lambda name: write_file(name, SAMPLES[name].content)


def list_expected_documents(name):
    return [
        dict(zip(("id", "text", "author"), (str(post_id), *fields), strict=False), date=DATE)
        for post_id, *fields in SAMPLES[name].posts
    ]


@pytest.mark.parametrize("name", SAMPLES)
def test_export_gives_expected_documents_and_record(write_sample, tmp_path, caplog, name):
    sample, path, snapshot = SAMPLES[name], write_sample(name), Snapshot.in_directory(tmp_path)
    extract_source({"path": str(path)}, "UTC", snapshot)
    assert pq.read_table(snapshot.documents).to_pylist() == list_expected_documents(name)
    record = snapshot.read_record()
    assert (record["layouts"], record["skipped"]) == ([sample.layout], sample.skipped or {})
    assert f"Reading {path} as {sample.layout}" in caplog.text
    for reason, count in record["skipped"].items():
        assert f"{reason.replace('_', ' ')}: {count}" in caplog.text


@pytest.mark.parametrize("name", SAMPLES)
def test_format_setting_selects_layout(write_sample, name):
    formats = {layout.name: layout.format for layout in LAYOUTS}
    format_name = formats.get(SAMPLES[name].layout, SAMPLES[name].layout.split()[0].lower())
    assert read_documents(write_sample(name), format=format_name) == list_expected_documents(name)


def test_every_layout_has_sample_and_format():
    assert {layout.name for layout in LAYOUTS} <= {sample.layout for sample in SAMPLES.values()}
    assert {layout.format for layout in LAYOUTS} | {"qualtrics"} == set(PLATFORM_FORMATS)
    schema = load_schema()["properties"]["source"]["properties"]
    assert set(PLATFORM_FORMATS) < set(schema["format"]["enum"])


def test_plain_format_disables_layout(write_sample):
    assert read_documents(write_sample("twarc_flattened.jsonl"), format="jsonl") == [
        {"id": "2", "text": "RT @kim: Wh…"}
    ]


def test_named_columns_override_layout(write_sample):
    settings = {"id": None, "text": "text", "author": "user.id", "date": None, "language": "lang"}
    assert read_documents(write_sample("x_stream.json"), **settings)[0] == {
        "id": "1",
        "text": "The fer…",
        "language": "ja",
        "author": "9",
    }
    path = write_sample("bluesky_views.jsonl")
    assert read_column(path, "author", keep=["author"]) == ["sam.example"]
    assert "author" not in read_documents(path, author=None)[0]
    assert read_column(write_sample("mastodon.json"), "language", language="language") == ["en"] * 2


@pytest.mark.parametrize(
    "fields",
    [
        {"author": "sam", "created_at": "today"},
        {"body": "raw", "subreddit": "ferries"},
        {"content": "raw", "spoiler_text": ""},
        {"comments": [{"text": "reply", "parent": "1"}]},
        {"messages": [{"id": 1, "type": "message", "date": ISO_DATE}]},
    ],
)
def test_plain_table_with_platform_fields_stays_plain(write_file, fields):
    record = {"id": "1", "text": TEXT}
    assert read_documents(write_file("a.jsonl", format_lines(record | fields))) == [record]
    content = format_csv([*record, *fields], [*record.values(), *fields.values()])
    assert read_documents(write_file("a.csv", content)) == [record]


def test_layout_keeps_columns_added_to_export(write_file):
    tweet = {"id_str": "1", "full_text": TEXT, "label": "late", "language": "en", "date": "2020"}
    [row] = read_documents(write_file("a.jsonl", format_lines(tweet)))
    assert (row["label"], row["language"], row["date"].year) == ("late", "en", 2020)


def test_x_archive_reads_account_and_long_posts(write_file):
    def write_archive_file(name, key, *items):
        entries = format_document([{key: item} for item in items])
        return write_file(name, f"window.YTD.{key}.part0 = {entries}")

    long_text = f"Fish & chips. {TEXT} and more"
    write_archive_file("account.js", "account", {"username": "sam"})
    note = {"createdAt": ISO_DATE, "core": {"text": long_text}}
    write_archive_file("note-tweet.js", "noteTweet", note)
    texts = [f"@kim Fish &amp; chips. {TEXT}… https://t.co/1", "Same second…"]
    tweets = [{"id": ID + n, "full_text": t, "created_at": X_DATE} for n, t in enumerate(texts)]
    rows = read_documents(write_archive_file("tweets.js", "tweet", *tweets))
    assert [(row["text"], row["author"]) for row in rows] == [(long_text, "sam"), (texts[1], "sam")]


def test_telegram_ids_include_chat_in_source_of_several_files(write_file, tmp_path):
    for chat_id in (77, 78):
        write_file(f"{chat_id}/result.json", json.dumps(TELEGRAM_CHAT | {"id": chat_id}))
    assert read_column(tmp_path / "*/result.json", "id") == ["77/2", "78/2"]


def test_telegram_account_larger_than_buffer_is_streamed(write_file, monkeypatch):
    monkeypatch.setattr(json_stream, "LOOKAHEAD_LENGTH", 1000)
    monkeypatch.setattr(json_stream, "MAX_LINE_LENGTH", 50_000)
    monkeypatch.setattr("siyaq.io.files.CHUNK_LENGTH", 100)
    messages = [TELEGRAM_CHAT["messages"][1] | {"id": index} for index in range(500)]
    chats = {"list": [{"id": 7, "messages": messages}]}
    content = format_document({"contacts": {"list": [{"name": "Sam"}] * 999}, "chats": chats})
    assert read_column(write_file("a.json", content), "id") == [f"7/{n}" for n in range(500)]


def test_x_page_larger_than_buffer_is_read_whole(write_file):
    tweets = [{"id": str(index), "text": "a" * 5000, "author_id": "9"} for index in range(500)]
    page = {"data": tweets, "includes": {"users": [{"id": "9", "username": "sam"}]}}
    assert read_column(write_file("a.jsonl", format_lines(page)), "author") == ["sam"] * 500


def test_weibo_excel_serial_date_is_in_china_time(write_file):
    path = write_file("a.csv", "id,微博正文,发布时间\n1,渡轮,45356.625\n")
    assert read_column(path, "date") == [DATE]


def test_weibo_date_without_time_keeps_its_day(write_file):
    path = write_file("a.csv", "id,微博正文,发布时间\n1,渡轮,2024-03-05\n")
    assert read_column(path, "date") == [datetime(2024, 3, 5, tzinfo=UTC)]


@pytest.mark.parametrize(
    "timestamp",
    [
        "3/25/24, 7:05\u202fPM -",
        "25/03/2024, 7:05 pm -",
        "25/3/24, 7:05 p.\u00a0m. -",
        "25.03.24, 19:05 -",
        "25/03/2024 à 19:05 -",
        "25-03-2024 19:05 -",
        "2024/3/25 晚上7:05 -",
        "2024-03-25, 7:05 p.m. -",
        "2024. 3. 25. 오후 7:05 -",
        "٢٥\u200f/٣\u200f/٢٠٢٤، ٧:٠٥ م -",
        "[3/25/24, 7:05:00\u202fPM]",
        "[2024/3/25 下午7:05:00]",
        "[25.3.2024 klo 19.05.00]",
        "\u200f[25\u200f/3\u200f/2024، 7:05:00 م]",
    ],
)
def test_whatsapp_reads_locale(write_file, timestamp):
    assert read_documents(write_file("a.txt", f"{timestamp} سام: a: b\nc\n")) == [
        {
            "id": "1",
            "text": "a: b\nc",
            "date": datetime(2024, 3, 25, 19, 5, tzinfo=UTC),
            "author": "سام",
        }
    ]


def test_whatsapp_accepts_no_break_spaces(write_file):
    path = write_file("a.txt", "25/03/2024, 07:00 - Sam: Late".replace(" ", "\xa0"))
    assert read_column(path, "text") == ["Late"]


def test_whatsapp_ambiguous_dates_require_order(write_file):
    path = write_file("a.txt", "3/5/24, 12:05 AM - Sam: Late\n")
    assert "date_order" in get_error_message(path)
    assert read_column(path, "date", date_order="month-first") == [DATE.replace(hour=0, minute=5)]


def test_qualtrics_with_several_text_questions_requires_setting(write_file):
    extra_cells = ["Q3", "Anything else?", '{"ImportId":"QID3_TEXT"}', "No"]
    rows = [[*row, cell] for row, cell in zip(QUALTRICS_ROWS, extra_cells, strict=True)]
    path = write_file("a.csv", format_csv(*rows))
    assert "one of Q2 (Why, if so?), Q3 (Anything else?)" in get_error_message(path)
    assert read_documents(path, text="Q3") == [{"id": "R_1", "text": "No", "date": DATE}]


def test_workbook_exports_use_layouts(tmp_path):
    def read_workbook(rows, **settings):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        workbook.save(tmp_path / "a.xlsx")
        return [(row["id"], row["text"]) for row in read_documents(tmp_path / "a.xlsx", **settings)]

    assert read_workbook([*QUALTRICS_ROWS[:2], QUALTRICS_ROWS[3]], text="Q2") == [("R_1", TEXT)]
    assert read_workbook([["微博"], ["微博ID", "微博正文"], [5, TEXT], ["合计"]]) == [("5", TEXT)]
