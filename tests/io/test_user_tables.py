import csv

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from siyaq.errors import SiyaqError
from siyaq.io.csv_writer import write_csv, write_csv_columns
from siyaq.io.user_tables import read_records, read_rows


@pytest.mark.parametrize(
    "text",
    [
        '# a "comment, with; marks\noil\tنفط\n\n007\tgas, natural\n',
        '\ufeff\r\noil,نفط,,\r\n,,,\r\n007,"gas, natural"\r\n',
        "sep=;\n oil ; نفط\n\n007;gas, natural",
    ],
)
def test_read_rows_yields_line_numbers_and_cells(tmp_path, text):
    (tmp_path / "a").write_bytes(text.encode())
    assert list(read_rows(tmp_path / "a")) == [(2, ["oil", "نفط"]), (4, ["007", "gas, natural"])]


def test_read_records_skips_title_in_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [["Corrections"], ["Score", "WORD"], [-1, "bad"], [None, "so"]]:
        workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert list(read_records(tmp_path / "a.xlsx", ["word"], ["score", "note"])) == [
        (3, {"word": "bad", "score": "-1", "note": ""}),
        (4, {"word": "so", "score": "", "note": ""}),
    ]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("a,b\n", "no header row with the columns word"),
        ("word,n\na,1,2\n", "line 2: 3 cells"),
        ('word,n\na,1\n"b,2\nc,3\n', "line 3: unmatched quote character"),
    ],
)
def test_read_records_rejects_malformed_table(tmp_path, text, expected_message):
    (tmp_path / "a").write_text(text)
    with pytest.raises(SiyaqError, match=expected_message):
        list(read_records(tmp_path / "a", ["word"]))


def test_write_csv_escapes_formulas_but_not_numbers(tmp_path):
    row = ["=1+1", " @a", "-2+3", "+cmd", "007", "-4", -1.5, None, float("nan"), "نفط"]
    write_csv(tmp_path / "a.csv", ["=x"], [row])
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=x"],
            ["'=1+1", "' @a", "'-2+3", "'+cmd", "007", "-4", "-1.5", "", "", "نفط"],
        ]


@given(st.text("'=-1a\",;", min_size=1, max_size=5))
def test_read_records_round_trips_write_csv(tmp_path_factory, cell):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    write_csv(path, ["word", "n"], [[cell, 1]])
    assert list(read_records(path, ["word", "n"])) == [(2, {"word": cell, "n": "1"})]


@given(st.lists(st.tuples(st.none() | st.text("a=,\"\n\r '-1ب"), st.none() | st.booleans())))
def test_write_csv_columns_matches_write_csv(tmp_path_factory, rows):
    directory, names = tmp_path_factory.getbasetemp(), ["=a", "b,"]
    texts, flags = ([row[index] for row in rows] for index in (0, 1))
    columns = pa.array(texts, pa.string()), pa.array(flags, pa.bool_())
    write_csv_columns(
        directory / "columns",
        names,
        [[column[:2] for column in columns], [column[2:] for column in columns]],
    )
    write_csv(directory / "rows", names, rows)
    assert (directory / "columns").read_bytes() == (directory / "rows").read_bytes()
