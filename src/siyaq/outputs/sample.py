"""The sample of a large input: a copy of each table that has only the sampled posts' rows."""

import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath
from siyaq.io.table_writer import write_table
from siyaq.outputs import paths
from siyaq.outputs.parquet import iter_tables


def is_in_sample(ids: pa.ChunkedArray, fraction: float) -> np.ndarray:
    """Return a mask of about `fraction` of the `ids`. A post's result depends only on its id."""
    checksums = np.fromiter(map(zlib.crc32, ids.cast(pa.binary()).to_pylist()), np.uint32)
    # A checksum is linear in the bits of a serial id, and the product mixes them.
    return checksums * np.uint32(0x9E3779B1) < fraction * 2**32


def read_sample_mask(documents: StrPath, fraction: float) -> np.ndarray:
    """Return whether each row of `documents` is in the sample."""
    chunks = iter_tables(documents, ["id"])
    mask = np.concatenate([is_in_sample(chunk["id"], fraction) for chunk in chunks])
    if not mask.any():
        raise SiyaqError(f"The sample has none of the {mask.size:,} posts: raise `max_memory_mb`")
    return mask


def write_sample(path: StrPath, fraction: float, output_path: StrPath) -> None:
    """Copy the sampled posts' rows of the table at `path`."""
    chunks = (chunk.filter(is_in_sample(chunk["id"], fraction)) for chunk in iter_tables(path))
    write_table(chunks, output_path, pq.read_schema(path))


def count_unsampled_posts(results_directory: Path) -> int:
    """Return how many posts the run's sample omits, which is 0 if it has no sample."""
    if not (results_directory / paths.SAMPLE / paths.DOCUMENTS).exists():
        return 0
    documents, rows = (
        pq.read_metadata(results_directory / name) for name in (paths.DOCUMENTS, paths.ROWS)
    )
    return documents.num_rows - rows.num_rows


def locate_modelled_table(results_directory: Path, name: str) -> Path:
    """Return the path of the table `name`, or of its sample if the models were fitted to one."""
    is_sampled = count_unsampled_posts(results_directory) > 0
    return results_directory / paths.SAMPLE / name if is_sampled else results_directory / name
