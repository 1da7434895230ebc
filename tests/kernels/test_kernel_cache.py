"""The on-disk cache of compiled kernels, which the jobs of a cluster share."""

import inspect
import os
import shutil
import subprocess
import sys

import numba
import pytest

from siyaq.kernels import numba_compat
from siyaq.kernels.compilation import kernel
from siyaq.paths import PACKAGE

KERNEL_SOURCE = """
import json, sys
from siyaq.kernels.compilation import kernel

@kernel
def double_value(x):
    return x + x
"""
PRINT_RESULT = """
print(double_value(json.loads(sys.argv[1])), sum(double_value.stats.cache_hits.values()))
"""
FORCE_RACE = """
import time
from pathlib import Path
from numba.core.caching import IndexDataCacheFile

def save_index_slowly(self, index, save_index=IndexDataCacheFile._save_index):
    time.sleep(0.3)  # so that jobs that shared an index would all claim the same data file
    save_index(self, index)

def compile_then_wait(*signature, compile_function=double_value._compiler.compile):
    result = compile_function(*signature)
    Path(f"ready-{sys.argv[2]}").touch()
    deadline = time.monotonic() + 60
    while len(list(Path().glob("ready-*"))) < 3 and time.monotonic() < deadline:
        time.sleep(0.01)
    return result

IndexDataCacheFile._save_index = save_index_slowly
double_value._compiler.compile = compile_then_wait
"""
DISABLE_FILE_LOCKS = """
import errno, fcntl

def raise_no_locks(*args):
    raise OSError(errno.ENOLCK, "No locks available")

fcntl.flock = fcntl.lockf = raise_no_locks
"""


def start_job(directory, *arguments, **environment):
    return subprocess.Popen(
        [sys.executable, "-B", "job.py", *arguments],
        cwd=directory,
        env=os.environ | {"NUMBA_CACHE_DIR": str(directory / "cache")} | environment,
        stdout=subprocess.PIPE,
        text=True,
    )


def read_output(job):
    """Return the job's result and its number of cache hits."""
    return job.communicate()[0].split()


def add_one(value):
    return value + 1


def test_cache_keeps_concurrent_signatures_and_cpus_apart(tmp_path):
    (tmp_path / "job.py").write_text(KERNEL_SOURCE + FORCE_RACE + PRINT_RESULT)

    def run_jobs():
        jobs = [
            start_job(tmp_path, "2", "a"),
            start_job(tmp_path, "0.25", "b"),
            start_job(tmp_path, "2", "c", NUMBA_CPU_NAME="generic"),
        ]
        return list(map(read_output, jobs))

    assert run_jobs() == [["4", "0"], ["0.5", "0"], ["4", "0"]]
    assert run_jobs() == [["4", "1"], ["0.5", "1"], ["4", "1"]]


def test_cache_works_without_file_locks(tmp_path):
    (tmp_path / "job.py").write_text(DISABLE_FILE_LOCKS + KERNEL_SOURCE + PRINT_RESULT)
    assert read_output(start_job(tmp_path, "2")) == ["4", "0"]
    assert read_output(start_job(tmp_path, "2")) == ["4", "1"]


@pytest.mark.parametrize("is_cache_writable", [True, False])
def test_cache_is_invalidated_by_indirectly_imported_constant(tmp_path, is_cache_writable):
    package = tmp_path / "siyaq"  # a copy, which the job imports instead of the installed package
    for name in ("kernels", "utils"):
        shutil.copytree(PACKAGE / name, package / name)
    shutil.copy(PACKAGE / "paths.py", package)
    (package / "__init__.py").touch()
    (package / "constants.py").write_text("FACTOR = 2")
    (package / "reexport.py").write_text("from siyaq.constants import FACTOR")
    source = KERNEL_SOURCE.replace("x + x", "x * FACTOR") + PRINT_RESULT
    (tmp_path / "job.py").write_text("from siyaq.reexport import FACTOR" + source)
    if not is_cache_writable:  # numba then falls back to __pycache__
        (tmp_path / "cache").touch()
    assert read_output(start_job(tmp_path, "5")) == ["10", "0"]
    (package / "unrelated.py").write_text("FACTOR = 7")
    assert read_output(start_job(tmp_path, "5")) == ["10", "1"]
    (package / "constants.py").write_text("FACTOR = 3")
    assert read_output(start_job(tmp_path, "5")) == ["15", "0"]


def test_installed_numba_has_private_api(tmp_path):
    assert numba_compat.enable_disk_cache(numba.njit(add_one), tmp_path, "digest")
    assert numba_compat.get_no_refcount_options()


@pytest.mark.parametrize("name", ["FunctionCache", "IndexDataCacheFile", "IndexDataCacheFile.save"])
def test_kernel_compiles_without_cache_if_private_api_is_missing(tmp_path, monkeypatch, name):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    numba.njit(add_one)(1)  # numba's own lazy imports need the names
    monkeypatch.delattr(f"numba.core.caching.{name}")
    assert kernel(add_one)(1) == 2
    assert not list(tmp_path.rglob("*.nbc"))


def test_kernel_compiles_without_source_file():
    namespace = {}
    exec(inspect.getsource(add_one), namespace)
    assert kernel(namespace["add_one"])(1) == 2


def test_only_compat_module_imports_numba_core():
    users = [path.name for path in PACKAGE.rglob("*.py") if "numba.core" in path.read_text("utf-8")]
    assert users == ["numba_compat.py"]
