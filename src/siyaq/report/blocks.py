"""Embedding data and code in a page, so that user text is never parsed as markup."""

import gzip
import json
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np

COMPRESSION_LEVEL = 5  # higher levels take twice as long to save 2%
DECIMALS = 5
ELEMENT_BYTES = 100  # of a block's tags and attributes


class Block(NamedTuple):
    """Data that the page decompresses when it first needs it."""

    format: str  # json, or the dtype of a little-endian array
    content: str  # gzip, in base64


def encode_json(data: Any) -> Block:
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return _compress_block("json", text.encode())


def encode_array(values: np.ndarray) -> Block:
    """Encode integers from 0 to 2**32 - 1 in the smallest type that holds them."""
    dtype = np.min_scalar_type(int(values.max(initial=0)))
    return _compress_block(dtype.name, values.astype(dtype.newbyteorder("<")).tobytes())


def round_numbers(values: np.ndarray) -> list[Any]:
    """Return nested lists of rounded numbers, with None for NaN."""
    rounded = values.astype(float).round(DECIMALS).astype(object)
    rounded[np.isnan(values)] = None
    return rounded.tolist()


def count_page_bytes(blocks: Mapping[str, Block]) -> int:
    return sum(len(block.content) + ELEMENT_BYTES for block in blocks.values())


def build_security_policy(script: str, style: str) -> str:
    """Return a content security policy that allows this `script` and `style`, and no request."""
    return (
        f"default-src 'none'; script-src '{_hash_source(script)}'; "
        f"style-src '{_hash_source(style)}'; img-src data:; base-uri 'none'; form-action 'none'"
    )


def _compress_block(block_format: str, data: bytes) -> Block:
    return Block(block_format, b64encode(gzip.compress(data, COMPRESSION_LEVEL, mtime=0)).decode())


def _hash_source(source: str) -> str:
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"
