"""Input past a limit is rejected within bounded memory and CPU time."""

import bz2
import gzip
import json
import subprocess
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

MEGABYTE = 1_000_000
PROGRAM_TEMPLATE = """
import siyaq
from siyaq.io.config_file import read_config
from siyaq.pipeline.config import resolve_config
from siyaq.sources.documents import read_batches
from siyaq.io.user_tables import read_rows
try:
    {}
except siyaq.SiyaqError as error:
    print(error)
"""


def run_with_limits(directory, statement, gigabytes=3, cpu_seconds=20):
    """Run `statement` under `ulimit`, and return its output or its `SiyaqError` message."""
    shell_script = (
        f'ulimit -v {gigabytes * MEGABYTE} -t {cpu_seconds}; OPENBLAS_NUM_THREADS=1 exec "$@"'
    )
    command = [
        "bash",
        "-c",
        shell_script,
        "-",
        sys.executable,
        "-c",
        PROGRAM_TEMPLATE.format(statement),
    ]
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True, timeout=600)
    assert process.returncode == 0, process.stderr
    return process.stdout


def write_gzip_bomb(path, header, unit):
    """Write about 1 MB that expands to 1 GB, as concatenated gzip members."""
    member = gzip.compress(unit * (MEGABYTE // len(unit)))
    path.write_bytes(gzip.compress(header) + member * 1000)


@pytest.mark.parametrize(
    ("unit", "message"),
    [(b"a\n", "more than 200 times"), (b"\n", "more than 200 times"), (b"a", "line of more than")],
)
@pytest.mark.parametrize(
    "expression", ["read_rows('a.csv.gz')", "read_batches({'path': 'a.csv.gz'})"]
)
@pytest.mark.slow
def test_readers_reject_gzip_bomb(tmp_path, expression, unit, message):
    write_gzip_bomb(tmp_path / "a.csv.gz", b"text\n", unit)
    assert message in run_with_limits(tmp_path, f"for _ in {expression}: pass")


def test_load_rejects_zip_bomb(tmp_path):
    with zipfile.ZipFile(tmp_path / "model", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("header.json", b" " * 110 * MEGABYTE)
    assert "expands past the size limit" in run_with_limits(tmp_path, "siyaq.load('model')")


def test_load_rejects_bzip2_member(tmp_path):
    """`zipfile` would decompress all the bzip2 data before checking the declared size."""
    with zipfile.ZipFile(tmp_path / "model", "w") as archive:
        archive.writestr("header.json", bz2.compress(b'{"format": "siyaq-corpus"}'))
        archive.getinfo("header.json").compress_type = zipfile.ZIP_BZIP2
    assert "is damaged" in run_with_limits(tmp_path, "siyaq.load('model')")


def test_read_batches_rejects_parquet_bomb(tmp_path):
    pq.write_table(
        pa.table({"text": ["a" * 110 * MEGABYTE]}), tmp_path / "a.parquet", compression="zstd"
    )
    assert "more than 200 times" in run_with_limits(
        tmp_path, "list(read_batches({'path': 'a.parquet'}))"
    )


@pytest.mark.parametrize("categorical", [False, True])
def test_read_batches_rejects_parquet_dictionary_bomb(tmp_path, categorical):
    column = pa.DictionaryArray.from_arrays([0] * 100_000, ["a" * 9 * MEGABYTE])
    options = {"compression": "zstd", "dictionary_pagesize_limit": 10 * MEGABYTE}
    options |= {"store_schema": categorical, "write_statistics": False}
    pq.write_table(pa.table({"text": column}), tmp_path / "a.parquet", **options)
    assert "more than 200 times" in run_with_limits(
        tmp_path, "list(read_batches({'path': 'a.parquet'}))"
    )


@pytest.mark.parametrize(("item_count", "length"), [(20_000_000, 1), (1000, 9 * MEGABYTE)])
def test_read_batches_rejects_parquet_list_bomb(tmp_path, item_count, length):
    values = pa.DictionaryArray.from_arrays(np.zeros(item_count, np.int8), ["a" * length])
    table = pa.table({"text": ["oil"], "tags": pa.ListArray.from_arrays([0, item_count], values)})
    options = {"compression": "zstd", "dictionary_pagesize_limit": 10 * MEGABYTE}
    options |= {"store_schema": False, "write_statistics": False}
    pq.write_table(table, tmp_path / "a.parquet", **options)
    expression = "print(len(next(read_batches({{'path': 'a.parquet', 'keep': {}}}))))"
    assert "more than 200 times" in run_with_limits(tmp_path, expression.format(["tags"]))
    assert run_with_limits(tmp_path, expression.format([])) == "1\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: " + "[" * MEGABYTE, "nest"),
        ('{"a":' * 100_000 + "1" + "}" * 100_000, "nested more than 20 deep"),
        (json.dumps({"topics": 10**9}), "maximum of 10000"),
        (json.dumps({"name": "../outside"}), "name cannot be"),
    ],
    ids=["yaml", "json", "topics", "name"],
)
def test_config_rejects_values_past_limits(tmp_path, text, message):
    (tmp_path / "config").write_text(text)
    assert message in run_with_limits(tmp_path, "resolve_config(read_config('config'))")


def test_fit_rejects_model_past_memory_limit(tmp_path):
    corpus = "siyaq.Corpus.from_tokens([list(map(str, range(100_000)))])"
    assert "need about 12.00 GB" in run_with_limits(tmp_path, f"siyaq.LDA(10_000).fit({corpus})")


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["a", "ب", "中", "«", '"', "“a", "a.", "<a", "\u064e"])
def test_tokenize_and_annotate_accept_megabyte_without_spaces(tmp_path, unit):
    text = f"'oil ' + {unit!r} * {MEGABYTE // len(unit.encode())}"
    statement = f"print(siyaq.tokenize({text})[0], siyaq.annotate({text}).tokens[0].text)"
    assert run_with_limits(tmp_path, statement, cpu_seconds=60) == "oil oil\n"
