"""Regression tests for unusual input files, including those found by fuzzing."""

import gzip

import pytest
from commands import get_error_line, run_siyaq
from sources.helpers import get_error_message, read_column

from siyaq.annotation.names.labelled import read_labelled_sentences
from siyaq.errors import SiyaqError
from siyaq.io.config_file import read_config
from siyaq.text.user_lists import read_entries


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", '"\nof\nthe\n"\n,\n!\nنفط\n'.encode()),
        ("a.txt", "of\r\nthe\r\nنفط".encode("utf-16")),
        ("a.txt", "\ufeffof\nthe\n\ufeffنفط\n".encode()),
        ("a.txt.gz", gzip.compress("of\rthe\rنفط\r".encode())),
    ],
    ids=["punctuation", "utf-16", "concatenated", "gzip"],
)
def test_read_entries_accepts_common_file_variants(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert list(read_entries(tmp_path / name)) == ["of", "the", "نفط"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.gz", gzip.compress(b"")[:10] + b"\xff" * 20, "invalid block type"),
        ("a.gz", b"plain", "Not a gzipped file"),
        ("a.txt", "oil\ngas".encode("utf-16-le"), "save it again as UTF-8"),
    ],
    ids=["corrupt", "uncompressed", "no-bom"],
)
def test_read_entries_reports_unreadable_file(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SiyaqError, match=message):
        list(read_entries(tmp_path / name))


def test_minimum_and_maximum_dates_are_read_as_missing(tmp_path):
    (tmp_path / "a.csv").write_text("text,date\na,0001-01-01T00:00:00\nb,9999-12-31 23:59:59\n")
    assert read_column(tmp_path / "a.csv", "date") == [None, None]


def test_date_rejects_utc_offset_over_24_hours(tmp_path):
    (tmp_path / "a.csv").write_text("text,date\na,5 March 2024 9:05 +99\n")
    assert "line 2: '5 March 2024 9:05 +99' is not a date" in get_error_message(tmp_path / "a.csv")


@pytest.mark.parametrize("value", ["!!timestamp UTC", "!!bool maybe", "!!int"])
def test_read_config_rejects_value_that_mismatches_yaml_tag(tmp_path, value):
    (tmp_path / "a").write_text(f"timezone: {value}\n")
    with pytest.raises(SiyaqError, match="is not valid YAML"):
        read_config(tmp_path / "a")


def test_run_reports_overlong_file_name(tmp_path):
    assert "name too long" in get_error_line(
        run_siyaq(tmp_path, "run", "--source", "a" * 300 + ".csv")
    )


def test_read_config_rejects_duplicate_json_key(tmp_path):
    (tmp_path / "config.json").write_text('{\n\t"topics": 5,\n\t"topics": 9\n}')
    with pytest.raises(SiyaqError, match="topics is set a second time"):
        read_config(tmp_path / "config.json")


def test_entity_labels_parse_hashtag_as_token(tmp_path):
    (tmp_path / "names.csv").write_text("# by us\nword,tag\nزار,O\n#بغداد,B-LOC\n", "utf-8")
    (sentence,) = read_labelled_sentences(tmp_path / "names.csv")
    assert (sentence.tokens, sentence.tags) == (["زار", "#بغداد"], ["O", "B-LOC"])
