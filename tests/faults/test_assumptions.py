"""Preconditions that the other tests rely on."""

import os
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from pymysql import _auth

from siyaq.kernels.inference import run_cvb0

ROOT = Path(__file__).parents[2]


def test_dependency_lower_bounds_match_lock_file():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lock = tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))["package"]
    locked = {(package["name"], package["version"]) for package in lock}
    for requirement in map(Requirement, project["dependencies"]):
        (lower_bound,) = (
            bound.version for bound in requirement.specifier if bound.operator == ">="
        )
        assert (canonicalize_name(requirement.name), lower_bound) in locked


def test_pymysql_supports_mysql_8_authentication_without_tls():
    assert _auth._have_cryptography


@pytest.mark.skipif(not os.environ.get("NUMBA_BOUNDSCHECK"), reason="needs NUMBA_BOUNDSCHECK=1")
def test_bounds_checks_cover_vector_loads():
    short_rows, alphas = np.ones((1, 15), np.float32), np.ones(16, np.float32)
    with pytest.raises(IndexError):
        run_cvb0(np.zeros(1, np.int32), np.arange(2), short_rows, alphas, short_rows.copy())


def test_promises_page_cites_existing_tests():
    test_sources = "".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    cited_tests = re.findall(
        r"`(test_\w+)`", (ROOT / "docs/reference/promises.md").read_text("utf-8")
    )
    assert cited_tests
    assert [name for name in cited_tests if f"def {name}(" not in test_sources] == []
