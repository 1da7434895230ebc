from datetime import UTC, datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sources.helpers import get_error_message, read_column


@pytest.mark.parametrize("ids", [range(101, 104), range(2000, 0, -2), [7, 3, 50], ["a", "b"]])
def test_parquet_reads_pandas_index(tmp_path, ids):
    path = tmp_path / "a.parquet"
    pd.DataFrame({"id": ids, "text": "oil"}).set_index("id").to_parquet(path, row_group_size=300)
    assert read_column(path, "id") == list(map(str, ids))


def test_parquet_ignores_unnamed_or_stale_range_index(tmp_path):
    path = tmp_path / "a.parquet"
    frame = pd.DataFrame({"text": "oil"}, index=pd.RangeIndex(101, 104))
    frame.to_parquet(path)
    assert read_column(path, "id") == ["1", "2", "3"]
    pq.write_table(pa.Table.from_pandas(frame.rename_axis("id")).slice(1), path)
    assert read_column(path, "id") == ["1", "2"]


def test_parquet_rejects_invalid_pandas_metadata(tmp_path):
    table = pa.table({"text": ["oil"]}, metadata={"pandas": "{"})
    pq.write_table(table, tmp_path / "a.parquet")
    assert "pandas metadata is invalid" in get_error_message(tmp_path / "a.parquet")


@pytest.mark.parametrize(("is_int96", "expected_hour"), [(True, 10), (False, 2)])
def test_parquet_int96_is_utc_and_other_naive_timestamps_are_local(
    tmp_path, is_int96, expected_hour
):
    path = tmp_path / "a.parquet"
    table = pa.table({"text": ["a", "b"], "date": [datetime(2024, 3, 5, 10), datetime.max]})
    pq.write_table(table, path, use_deprecated_int96_timestamps=is_int96, store_schema=False)
    assert read_column(path, "date", timezone="Asia/Shanghai") == [
        datetime(2024, 3, 5, expected_hour, tzinfo=UTC),
        None,
    ]
