"""Each variant of a file format gives the same rows, or a one-line error."""

import csv
import gzip
import io
import json
import sqlite3
import zipfile
from contextlib import closing
from datetime import UTC, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sources.helpers import get_error_message, read_column, read_documents

from siyaq.io.files import MAX_TEXT_LENGTH
from siyaq.sources import documents

HEADER = ["id", "text", "label"]
ROWS = [
    ["1234567890123456789", 'He said "no", then; left', "NA"],
    ["007", "two\nlines\u2028and\ta tab", "null"],
    ["1e5", "النفط null 中国 😀", "nan"],
    ["-4", "=1+1", "x"],
]
EXPECTED_DOCUMENTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def format_csv(rows=(HEADER, *ROWS), **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return buffer.getvalue()


def write_workbook(path, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in EXPECTED_DOCUMENTS)
VARIANTS = {
    "plain.csv": format_csv(),
    "UPPER.CSV": format_csv(),
    "bom.csv": "\ufeff" + format_csv(),
    "crlf.csv": format_csv(lineterminator="\r\n"),
    "quoted.csv": format_csv(quoting=csv.QUOTE_ALL),
    "semicolons.csv": format_csv(delimiter=";"),
    "hint.csv": "sep=;\n" + format_csv(delimiter=";"),
    "tabs.csv": format_csv(delimiter="\t"),
    "tabs.tsv": format_csv(delimiter="\t"),
    "case.csv": format_csv([["ID", " Text ", "LABEL"], *ROWS]),
    "blank.csv": format_csv([[], HEADER, ["", "", ""], *ROWS[:2], [], *ROWS[2:], ["  "], []]),
    "title.csv": "Posts, March 2024\nText\n\n" + format_csv(delimiter=";"),
    "margin.csv": format_csv([["", *row, "", ""] for row in (HEADER, *ROWS)]),
    "wrapped.csv": format_csv([["A long\nheading", *HEADER], *(["", *row] for row in ROWS)]),
    "concatenated.csv": format_csv([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "unicode.txt": format_csv(delimiter="\t").encode("utf-16"),
    "compressed.CSV.GZ": gzip.compress(format_csv().encode()),
    "plain.jsonl": JSONL,
    "windows.jsonl": "\ufeff" + JSONL.replace("}\n", "}\r\n\r\n"),
    "compressed.jsonl.gz": gzip.compress(JSONL.encode()),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_text_file_variant_gives_expected_rows(write_file, name):
    assert read_documents(write_file(name, VARIANTS[name])) == EXPECTED_DOCUMENTS


def test_binary_formats_give_expected_rows(tmp_path):
    sheets = {"Notes": [["About"]], "Data": [["Posts"], [], HEADER, ROWS[0], [], *ROWS[1:]]}
    assert read_documents(write_workbook(tmp_path / "a.XLSX", **sheets)) == EXPECTED_DOCUMENTS
    pq.write_table(pa.Table.from_pylist(EXPECTED_DOCUMENTS), tmp_path / "a.parquet")
    assert read_documents(tmp_path / "a.parquet") == EXPECTED_DOCUMENTS
    with closing(sqlite3.connect(tmp_path / "a #1?.sqlite")) as connection, connection:
        connection.execute('CREATE TABLE "my posts" (id, all_text, label)')
        connection.executemany('INSERT INTO "my posts" VALUES (?, ?, ?)', ROWS)
    assert read_documents(tmp_path / "a #1?.sqlite") == EXPECTED_DOCUMENTS


@given(
    st.lists(st.text(st.sampled_from("ab ,;|\t\n\"'\\ن"), max_size=8), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_csv_round_trips_arbitrary_texts(tmp_path_factory, texts, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    rows = [["id", "text"], *enumerate(texts)]
    path.write_bytes(format_csv(rows, delimiter=delimiter).encode())
    assert read_documents(path) == [
        {"id": str(index), "text": text} for index, text in enumerate(texts)
    ]


def test_empty_texts_keep_their_rows(write_file):
    assert read_column(write_file("a.csv", 'id,text\n1,\n2,"   "\n3,x\n'), "text") == [
        "",
        "   ",
        "x",
    ]
    assert read_column(write_file("b.csv", 'text\n""\n   \n\nx, y; z\n'), "text") == [
        "",
        "   ",
        "x, y; z",
    ]
    assert read_column(write_file("c.jsonl", '{"text": null}\n{"text": ""}\n'), "text") == [
        None,
        "",
    ]


def test_missing_id_column_gives_row_numbers(write_file):
    assert read_column(write_file("a.csv", "Title\ntext,n\na,1\n\nb,2\n"), "id") == ["1", "2"]
    assert read_column(write_file("b.csv", "id,text\n5,a\n5,b\n"), "id", id=None) == ["1", "2"]


def test_numbers_are_formatted_as_displayed(tmp_path, write_file):
    lines = '{"id": 1234567890123456789, "text": 5}\n{"id": 1e5, "text": "\\ud83d cut"}\n'
    assert read_documents(write_file("a.jsonl", lines)) == [
        {"id": "1234567890123456789", "text": "5"},
        {"id": "1e5", "text": "\ufffd cut"},
    ]
    frame = {"id": [1.0, 2.0], "text": ["a", "b"], "score": [-1.5, float("nan")]}
    pq.write_table(pa.table(frame), tmp_path / "a.parquet")
    rows = read_documents(tmp_path / "a.parquet", keep=["score"])
    assert [(row["id"], row["score"]) for row in rows] == [("1", "-1.5"), ("2", None)]

    workbook = openpyxl.Workbook()
    workbook.active.append(["id", "text", "date"])
    workbook.active.append([7, "a_x000D_b", datetime(2024, 3, 5, 10)])
    workbook.active["A2"].number_format = "000"
    workbook.save(tmp_path / "a.xlsx")
    assert read_documents(tmp_path / "a.xlsx") == [
        {"id": "007", "text": "a\rb", "date": datetime(2024, 3, 5, 10, tzinfo=UTC)}
    ]


def test_jsonl_discovers_key_after_sampled_lines(write_file):
    lines = '{"text": "a"}\n' * 500 + '{"text": "b", "Label": "x", "\\u0628": "y"}\n'
    assert read_documents(write_file("a.jsonl", lines), keep=["ب"])[-1] == {
        "id": "501",
        "text": "b",
        "label": "x",
        "ب": "y",
    }


def test_tsv_keeps_unmatched_quotes(write_file):
    path = write_file("a.tsv", 'id\ttext\n1\t"Never, he said\n2\tshe said "yes"\n3\t"Go" now\n')
    assert read_column(path, "text") == ['"Never, he said', 'she said "yes"', '"Go" now']


def test_header_detection_ignores_word_text_in_post(write_file):
    assert read_column(write_file("a.tsv", "id\ttext\n1\ta, text, b, c, d\n"), "text") == [
        "a, text, b, c, d"
    ]
    assert read_column(write_file("b.csv", "text\nimage, text, sound\n"), "text") == [
        "image, text, sound"
    ]


def test_csv_reads_megabyte_cell(write_file):
    text = "word\n" * 200_000
    assert read_column(write_file("a.csv", format_csv([["id", "text"], [1, text]])), "text") == [
        text
    ]


@pytest.mark.parametrize(("encoding", "text"), [("cp1256", "أسعار النفط"), ("gbk", "中国经济")])
def test_non_utf8_file_requires_encoding_setting(write_file, encoding, text):
    path = write_file("old.csv", f"id,text\n1,{text}\n".encode(encoding))
    assert read_column(path, "text", encoding=encoding) == [text]
    assert "old.csv is not utf-8 text: set source.encoding" in get_error_message(path)


def test_directory_uses_relative_paths_as_ids(write_file, tmp_path):
    write_file("news/oil/b.TXT", "\ufeffsecond\nline")
    write_file("news/a.txt", "first")
    write_file("news/._a.txt", b"\xff\x00")
    assert read_documents(tmp_path / "news", label="folder") == [
        {"id": "a.txt", "text": "first", "label": None},
        {"id": "oil/b.TXT", "text": "second\nline", "label": "oil"},
    ]


def test_txt_reads_mallet_format_and_plain_lines(write_file):
    space_delimited_path = write_file(
        "a.txt", "007 oil Prices, then rates\n\nd2, sport, a goal\u2028late\nd3 x\n"
    )
    assert read_documents(space_delimited_path, format="mallet") == [
        {"id": "007", "text": "Prices, then rates", "label": "oil"},
        {"id": "d2", "text": "a goal\u2028late", "label": "sport"},
        {"id": "d3", "text": "", "label": "x"},
    ]
    tab_delimited_path = write_file("b.txt", "doc 1\tno label\tsome, text, here\n")
    assert read_documents(tab_delimited_path) == [
        {"id": "doc 1", "text": "some, text, here", "label": "no label"}
    ]
    assert read_column(write_file("c.txt", "a, text, b\r\nc\r\n"), "text") == ["a, text, b", "c"]


@pytest.mark.parametrize(
    ("name", "content", "expected_message"),
    [
        ("a.csv", "id,text\n7,a\n8,b\n7,c\n", "line 2 and line 4 both have the id '7'"),
        ("a.csv", "id,text\n1,a\n,b\n", "line 3: the id is empty"),
        ("a.csv", "Title\nid;body\n1;a\n", "its columns are id, body"),
        ("a.csv", "id,text,text\n1,a,b\n", "2 columns named 'text'"),
        ("a.csv", "id,text\n", "has no rows"),
        ("a.csv", "", "has no rows"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "line 3: 3 cells, but the header has 2"),
        ("a.csv", "id,text\n1,broken\nin two\n", "line 3: 1 cells"),
        ("a.csv", 'id,text\n1,a\n2,"open\n3,b\n', "line 3: unmatched quote character"),
        ("a.csv.gz", gzip.compress(b"text\n" + b"a\n" * 999)[:-9], "Cannot read"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b\n', "line 2: invalid JSON: Unterminated string"),
        ("a.jsonl", '["a"]\n', "line 1: a record is not a JSON object"),
        ("a.jsonl", "[" * 100_000, "nested too deeply"),
        ("a.jsonl", "", "has no rows"),
        ("a.xlsx", "id,text\n", "not an .xlsx workbook"),
        ("a.parquet", "id,text\n", "as Parquet"),
        ("a.sqlite", "id,text\n" * 99, "not a database"),
        ("a.pdf", "%PDF", "Cannot tell what"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_invalid_file_error_names_file_and_cause(write_file, name, content, expected_message):
    message = get_error_message(write_file(name, content))
    assert expected_message in message
    assert name in message


def test_duplicate_id_is_detected_across_batches(write_file, monkeypatch):
    monkeypatch.setattr(documents, "ROWS_PER_BATCH", 7)
    rows = [["id", "text"], *([index, "a"] for index in range(200))]
    assert len(read_documents(write_file("a.csv", format_csv(rows)))) == 200
    path = write_file("b.csv", format_csv([*rows, [33, "b"]]))
    assert "line 35 and line 202 both have the id '33'" in get_error_message(path)


def test_workbook_with_two_matching_sheets_requires_table_setting(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", May=[["text"], ["a"]], June=[["text"], ["b"]])
    assert "sheets May, June" in get_error_message(path)
    assert read_column(path, "text", table="june") == ["b"]


def test_keep_rejects_reserved_column_name(write_file):
    path = write_file("a.csv", "id,key,text\n1,a,b\n")
    assert read_documents(path, keep=["ID"]) == [{"id": "1", "text": "b"}]
    assert "source.keep cannot include a column named 'id'" in get_error_message(
        path, id="key", keep=["id"]
    )


def test_source_rejects_long_text_and_compression_bomb(write_file, tmp_path, monkeypatch):
    long_text = "a" * (MAX_TEXT_LENGTH + 1)
    assert "more than 10,000,000 characters" in get_error_message(
        write_file("a.csv", f"text\n{long_text}\n")
    )
    assert "line 1: a text has more" in get_error_message(
        write_file("a.jsonl", f'{{"text": "{long_text}"}}\n')
    )
    monkeypatch.setattr("siyaq.io.files.MIN_EXPANSION_LIMIT", 1000)
    compressible_data = b"text\n" + (b"a" * 999 + b"\n") * 1000
    assert "more than 200 times" in get_error_message(
        write_file("a.csv.gz", gzip.compress(compressible_data))
    )
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", compressible_data)
    assert "more than 200 times" in get_error_message(tmp_path / "a.xlsx")
