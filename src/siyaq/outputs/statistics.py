"""comparisons.csv, trends.csv, effects.csv and effect_curves.csv."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from siyaq.io.csv_writer import ROWS_PER_BATCH, write_csv_columns
from siyaq.io.files import StrPath

UNTESTABLE = "untestable"
SIGNIFICANT_DIGITS = 6  # the last bits of a float depend on the processor and the row order

_PARSE_OPTIONS = pyarrow.csv.ParseOptions(newlines_in_values=True)
_TEXT_COLUMNS = "column group verdict unit period split_period formula term clustered_by variable"
_TYPES = dict.fromkeys(f"{_TEXT_COLUMNS} kind value by by_value topic_name".split(), pa.string())
_TYPES |= dict.fromkeys(["topic", "post_count"], pa.int64())


def _build_schema(names: str) -> pa.Schema:
    return pa.schema([(name, _TYPES.get(name, pa.float64())) for name in names.split()])


COMPARISON_SCHEMA = _build_schema(
    "column group topic share difference ci_low ci_high q_value p_value other_share post_count "
    "verdict"
)
TREND_SCHEMA = _build_schema(
    "unit period topic post_count share ci_low ci_high split_period change change_ci_low "
    "change_ci_high q_value verdict"
)
EFFECT_SCHEMA = _build_schema(
    "formula topic term estimate std_error ci_low ci_high p_value q_value post_count clustered_by "
    "verdict"
)
CURVE_SCHEMA = _build_schema("formula topic variable kind value by by_value share ci_low ci_high")


def build_table(schema: pa.Schema, columns: Mapping[str, Any], mask: np.ndarray) -> pa.Table:
    """Return a row for each true cell of `mask`, to whose shape the `columns` are broadcast."""
    arrays = []
    for field in schema:
        values = np.asarray(columns[field.name], object if field.type == pa.string() else None)
        arrays.append(pa.array(np.broadcast_to(values, mask.shape)[mask], field.type))
    return pa.table(arrays, schema=schema)


def insert_topic_names(table: pa.Table, topic_names: Mapping[int, str]) -> pa.Table:
    """Insert `topic_name` after `topic`. It is null for a topic that `topic_names` lacks."""
    indices = pc.index_in(table["topic"], pa.array(list(topic_names), pa.int64()))
    names = pa.array(list(topic_names.values()), pa.string()).take(indices)
    return table.add_column(table.column_names.index("topic") + 1, "topic_name", names)


def write_statistics(path: StrPath, table: pa.Table, topic_names: Mapping[int, str]) -> None:
    """Write any of the 4 tables, with its topics' names. NaN becomes an empty cell."""
    table = insert_topic_names(table, topic_names)
    batches = (
        [_round_floats(column) for column in batch.columns]
        for batch in table.to_batches(ROWS_PER_BATCH)
    )
    write_csv_columns(path, table.column_names, batches)


def read_statistics(path: StrPath) -> pa.Table:
    """Read any of the 4 files, and undo the escaping of its texts. An empty number is null."""
    header = pyarrow.csv.open_csv(path, parse_options=_PARSE_OPTIONS).schema.names
    options = pyarrow.csv.ConvertOptions(column_types=_build_schema(" ".join(header)))
    table = pyarrow.csv.read_csv(path, parse_options=_PARSE_OPTIONS, convert_options=options)
    columns = [
        pc.replace_substring_regex(column, r"^'('*(?:[\t\r]|\s*[=+\-@]))", r"\1")
        if column.type == pa.string()
        else column
        for column in table.columns
    ]
    return pa.table(columns, schema=table.schema)


def _round_floats(column: pa.Array) -> pa.Array:
    if not pa.types.is_floating(column.type):
        return column
    values = column.to_numpy()
    rounded = [float(f"{value:.{SIGNIFICANT_DIGITS}g}") for value in values.tolist()]
    return pa.array(np.array(rounded), mask=np.isnan(values))
