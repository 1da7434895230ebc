"""Reading the compressed data in a report.html."""

import gzip
import json
import re
from base64 import b64decode

import numpy as np

BLOCK_PATTERN = re.compile(r'id="block-([^"]+)" data-format="(\w+)">([^<]*)<')


def read_report_blocks(path):
    """Return each block by name, as parsed JSON or as an array."""
    blocks = {}
    for name, block_format, content in BLOCK_PATTERN.findall(path.read_text("utf-8")):
        data = gzip.decompress(b64decode(content))
        blocks[name] = (
            json.loads(data) if block_format == "json" else np.frombuffer(data, block_format)
        )
    return blocks


def read_report_text(path):
    """Return the page with its JSON blocks decompressed, so that a test can search all its text."""
    blocks = [block for block in read_report_blocks(path).values() if not hasattr(block, "dtype")]
    assert blocks
    return BLOCK_PATTERN.sub("", path.read_text("utf-8")) + json.dumps(blocks, ensure_ascii=False)
