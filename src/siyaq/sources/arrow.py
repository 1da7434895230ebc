"""Arrow arrays built from buffers, because `pyarrow.array` spends 0.3 s importing pandas."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa


def create_string_array(texts: Sequence[str | None]) -> pa.Array:
    try:
        encoded = [text.encode() if text else b"" for text in texts]
    except UnicodeEncodeError:  # a lone surrogate, from a text that was truncated within an emoji
        encoded = [re.sub("[\ud800-\udfff]", "\ufffd", text or "").encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return _create_array(pa.string(), texts, offsets, b"".join(encoded))


def create_timestamp_array(microseconds: Sequence[int | None], timezone: str) -> pa.Array:
    values = np.array([value or 0 for value in microseconds], np.int64)
    return _create_array(pa.timestamp("us", timezone), microseconds, values)


def _create_array(data_type: pa.DataType, values: Sequence[Any], *buffers: Any) -> pa.Array:
    validity_bitmap = np.packbits([value is not None for value in values], bitorder="little")
    arrow_buffers = [pa.py_buffer(buffer) for buffer in (validity_bitmap, *buffers)]
    return pa.Array.from_buffers(data_type, len(values), arrow_buffers)
