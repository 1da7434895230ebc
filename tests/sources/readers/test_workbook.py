"""Workbooks as other programs and locales save them."""

from datetime import UTC, datetime
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
import xlsxwriter
from sources.helpers import get_error_message, read_column, read_documents

DATE = datetime(2024, 3, 5, 10, tzinfo=UTC)
EXPECTED_DOCUMENTS = [{"id": "1", "text": "oil", "date": DATE}]
STRICT_REPLACEMENTS = {
    "schemas.openxmlformats.org/spreadsheetml/2006/": "purl.oclc.org/ooxml/spreadsheetml/",
    "schemas.openxmlformats.org/officeDocument/2006/": "purl.oclc.org/ooxml/officeDocument/",
    "<workbook ": '<workbook conformance="strict" ',
    's="1"><v>45356.41666666666<': 's="1" t="d"><v>2024-03-05T10:00:00<',
}


@pytest.fixture
def write_workbook(tmp_path):
    """Return a function that writes a workbook, and replaces strings in its parts and paths."""

    def write_parts(replacements, texts=("oil",), date_format=22, **options):
        with xlsxwriter.Workbook(tmp_path / "original.xlsx", options) as workbook:
            sheet, style = (
                workbook.add_worksheet(),
                workbook.add_format({"num_format": date_format}),
            )
            sheet.write_row(0, 0, ["text", "date"])
            for row_index, text in enumerate(texts, 1):
                sheet.write_string(row_index, 0, text)
                sheet.write_datetime(row_index, 1, DATE.replace(tzinfo=None), style)
        with ZipFile(tmp_path / "original.xlsx") as original:
            parts = [(name, original.read(name).decode()) for name in original.namelist()]
        for old, new in replacements.items():
            assert any(old in content for _, content in parts), old
            parts = [(name.replace(old, new), content.replace(old, new)) for name, content in parts]
        with ZipFile(tmp_path / "a.xlsx", "w", ZIP_DEFLATED) as archive:
            for name, content in parts:
                archive.writestr(name, content)
        return tmp_path / "a.xlsx"

    return write_parts


@pytest.mark.parametrize("has_inline_strings", [False, True])
@pytest.mark.parametrize(
    ("stored_text", "expected"),
    [
        ("a_xD83D__xDE00_b", "a😀b"),
        ("a_xD83D_", "a\ufffd"),
        ("a_x005F_x000D_b", "a_x000D_b"),
        ("max005F_1", "max005F_1"),
    ],
)
def test_workbook_decodes_escapes(write_workbook, stored_text, expected, has_inline_strings):
    path = write_workbook({"oil": stored_text}, constant_memory=has_inline_strings)
    assert read_column(path, "text") == [expected]


@pytest.mark.parametrize(
    "replacements",
    [
        STRICT_REPLACEMENTS,
        {"workbook.xml": "workbook2.xml"},
        {"<fill><patternFill": '<fill/><fill><patternFill extra="1"'},
        {'<family val="2"/>': '<family val="34"/>'},
        {'<sheet name="Sheet1"': '<sheet state="hidden" name="Sheet1"'},
    ],
    ids=["strict", "renamed-part", "empty-fill", "font-family", "hidden-sheet"],
)
def test_workbook_variant_gives_expected_rows(write_workbook, replacements):
    assert read_documents(write_workbook(replacements)) == EXPECTED_DOCUMENTS


def test_strict_namespace_in_text_is_preserved(write_workbook):
    text = "http://purl.oclc.org/ooxml/spreadsheetml/main"
    assert read_column(write_workbook(STRICT_REPLACEMENTS, [text] * 2000), "text") == [text] * 2000


@pytest.mark.parametrize("date_1904", [False, True])
@pytest.mark.parametrize("date_format", [27, 31, 36, 57, 58, 81, 'yyyy"年"m"月"d"日";@'])
def test_workbook_reads_east_asian_date_formats(write_workbook, date_format, date_1904):
    replacements = {}
    if isinstance(date_format, int):
        replacements, date_format = {'numFmtId="22"': f'numFmtId="{date_format}"'}, 22
    path = write_workbook(replacements, date_format=date_format, date_1904=date_1904)
    assert read_documents(path) == EXPECTED_DOCUMENTS
    assert read_column(path, "label", label="date") == ["2024-03-05 10:00:00"]


def test_workbook_rejects_shared_string_bomb(write_workbook, monkeypatch):
    monkeypatch.setattr("siyaq.io.files.MIN_EXPANSION_LIMIT", 1000)
    assert "more than 200 times" in get_error_message(write_workbook({}, ["a" * 30_000] * 200))
