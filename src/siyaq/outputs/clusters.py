"""clusters.parquet: the consensus cluster of each input row."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from siyaq.io.files import StrPath, write_atomically
from siyaq.outputs.parquet import read_columns


def write_clusters(
    path: StrPath, ids: pa.ChunkedArray, is_modelled: np.ndarray, clusters: np.ndarray
) -> None:
    """Write the `clusters` of the rows that the mask `is_modelled` selects, and null elsewhere."""
    values = np.zeros(len(is_modelled), np.int32)
    values[is_modelled] = clusters
    table = pa.Table.from_arrays([ids, pa.array(values, mask=~is_modelled)], ["id", "cluster"])
    with write_atomically(path) as temporary_path:
        pq.write_table(table, temporary_path)


def read_clusters(path: StrPath) -> np.ndarray:
    """Return each row's cluster as an object array, with None if it was not modelled."""
    return np.array(read_columns(path, ["cluster"]).column(0).to_pylist(), object)
