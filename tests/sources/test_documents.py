"""Rows that are not documents, and the bound on a batch's size."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sources.helpers import get_error_message, read_column
from sources.platform_samples import format_csv

from siyaq.sources import documents
from siyaq.sources.documents import ReadSummary, read_batches


def read_ids_and_skipped_counts(path):
    summary = ReadSummary()
    batches = list(read_batches({"path": str(path)}, summary=summary))
    return [
        row_id for batch in batches for row_id in batch["id"].to_pylist()
    ], summary.skipped_counts


@pytest.mark.parametrize("batch_size", [1, 3, 1000])
def test_repeated_rows_are_kept_once_and_counted(write_file, monkeypatch, batch_size):
    monkeypatch.setattr(documents, "ROWS_PER_BATCH", batch_size)
    numbers = [index * index % 23 for index in range(100)]
    rows = [[number, f"post {number}", likes] for likes, number in enumerate(numbers)]
    path = write_file("a.csv", format_csv(["id", "text", "likes"], *rows))
    expected_ids = list(dict.fromkeys(map(str, numbers)))
    assert read_ids_and_skipped_counts(path) == (expected_ids, {"repeated_rows": 88})


def test_repeated_id_with_other_label_is_rejected(write_file):
    path = write_file("a.csv", "id,text,label\n1,a,x\n1,a,x\n1,a,y\n")
    assert "line 2 and line 4 both have the id '1', but different" in get_error_message(path)


def test_equal_rows_without_ids_are_all_kept(write_file):
    assert read_column(write_file("a.csv", "text,n\na,1\na,1\n"), "text") == ["a", "a"]


@pytest.mark.parametrize(
    "last_row",
    ["Total,,,12", "Total", ",TOTAL:,,12", "Grand total,2,,12\n,,,", "合计,,,12", "المجموع,,,١٢"],
)
def test_total_row_is_skipped_and_counted(write_file, last_row):
    path = write_file("a.csv", f"id,text,date,likes\n1,a,2024,5\n2,b,2024,7\n{last_row}\n")
    assert read_ids_and_skipped_counts(path) == (["1", "2"], {"total_rows": 1})


@pytest.mark.parametrize(
    "content",
    [
        "id,text\n1,a\n2,Total\n",
        "text,id\na,1\nTotal,2\n",
        "text\na\nTotal\n",
        "text,n\nTotal,1\na,1\n",
        "author,text\nsam,a\nTotal,Our results are out\n",
    ],
)
def test_post_with_word_total_is_kept(write_file, content):
    assert read_ids_and_skipped_counts(write_file("a.csv", content)) == (["1", "2"], {})


def test_kept_columns_count_toward_batch_size(tmp_path, monkeypatch):
    """A batch of 16,384 rows with 131 kB in a kept cell would overflow Arrow's 32-bit offsets."""
    monkeypatch.setattr(documents, "CHARACTERS_PER_BATCH", 10_000)
    columns = {"text": ["a"] * 100, "page": ["b" * 1000] * 100, "tags": [["c" * 1000]] * 100}
    pq.write_table(pa.table(columns), path := tmp_path / "a.parquet")
    for name in ("page", "tags"):
        batches = read_batches({"path": str(path), "keep": [name]})
        assert [len(batch) for batch in batches] == [10] * 10
