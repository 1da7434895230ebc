"""Helpers that run the `siyaq` command in a subprocess and inspect its output."""

import os
import re
import subprocess
import sys
from pathlib import Path

SIYAQ = str(Path(sys.executable).with_name("siyaq"))


def run_siyaq(directory, *arguments, **environment):
    """Run `siyaq` in `directory`, with additional `environment` variables."""
    return subprocess.run(
        [SIYAQ, *map(str, arguments)],
        cwd=directory,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )


def get_executed_rules(process):
    """Assert that `siyaq run` succeeded, and return the names of the rules that it started."""
    assert process.returncode == 0, process.stderr
    titles = re.findall(r"^ *\d+\. ([a-z ]+?)(?: \(.*)?$", process.stderr, re.MULTILINE)
    return [title.replace(" ", "_") for title in titles]


def get_error_line(process):
    """Assert that the command failed without a traceback, and return its only error line."""
    assert process.returncode != 0
    assert "Traceback" not in process.stderr, process.stderr
    (line,) = [line for line in process.stderr.splitlines() if "Error" in line]
    return line


def read_result_bytes(directory, *patterns):
    """Return the content of a run's Parquet files and of files that match `patterns`, by path."""
    results = directory / "results/posts"
    paths = [path for pattern in ("**/*.parquet", *patterns) for path in results.glob(pattern)]
    return {path.relative_to(results): path.read_bytes() for path in paths}
