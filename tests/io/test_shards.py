import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from siyaq.io import table_writer
from siyaq.io.shards import Shard, read_column


@given(st.integers(0, 700), st.integers(1, 400), st.integers(1, 9))
def test_shards_partition_the_rows(tmp_path_factory, rows, group, shards):
    path = tmp_path_factory.getbasetemp() / "numbers"
    pq.write_table(pa.table({"n": pa.array(range(rows), pa.int64())}), path, row_group_size=group)
    row_ranges = [Shard(number, shards).get_row_range(path) for number in range(shards)]
    assert [n for row_range in row_ranges for n in read_column(path, "n", row_range)] == list(
        range(rows)
    )


def test_shards_balance_bytes_not_rows(tmp_path):
    texts = [f"{n:0{size}}" for size in (3000, 1000) for n in range(300_000 // size)]
    pq.write_table(pa.table({"text": texts}), tmp_path / "posts", row_group_size=50)
    assert len(Shard(0, 2).get_row_range(tmp_path / "posts")) == pytest.approx(100, abs=10)


@pytest.mark.parametrize("step", [1, 7, 100])
def test_row_groups_are_independent_of_chunking(tmp_path, monkeypatch, step):
    monkeypatch.setattr(table_writer, "MAX_GROUP_ROWS", 10)
    monkeypatch.setattr(table_writer, "MAX_GROUP_TEXT_SIZE", 100)
    table = pa.table({"text": ["a"] * 12 + ["b" * 60] * 3 + [None] * 11})
    chunks = [("t", table[start : start + step]) for start in range(0, len(table), step)]
    table_writer.write_tables(chunks, {"t": tmp_path / "t"}, {"t": table.schema})
    file = pq.ParquetFile(tmp_path / "t")
    assert file.read() == table
    assert [len(file.read_row_group(n)) for n in range(file.num_row_groups)] == [10, 4, 10, 2]
