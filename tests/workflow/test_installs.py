"""Installed outside the checkout, Siyaq does the same job."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from siyaq.paths import WORKFLOW

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")]


def run_command(*command, **options):
    process = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert process.returncode == 0, process.stderr
    return process


def install_requirement(directory, requirement):
    """Install `requirement` with the locked versions in a new environment; return its command."""
    pins = directory / "pins.txt"
    run_command(
        "uv", "export", "--frozen", "--no-emit-project", "--no-hashes", "-o", pins, cwd=WORKFLOW
    )
    run_command("uv", "venv", "--python", sys.executable, directory / "env")
    run_command(
        "uv",
        "pip",
        "install",
        "--python",
        directory / "env",
        "-c",
        pins,
        requirement,
        cwd=directory,
    )
    return directory / "env/bin/siyaq"


def test_wheel_runs_read_only_without_home(tmp_path):
    run_command("uv", "build", "--wheel", "--out-dir", tmp_path, WORKFLOW)
    (wheel,) = tmp_path.glob("*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "__pycache__" in name]
    command = [install_requirement(tmp_path, wheel), "run"]
    if os.geteuid() == 0:  # root ignores permissions, but not a read-only mount
        mount = 'mount --bind -o ro "$0" "$0" && exec "$@"'
        command = ["unshare", "--mount", "sh", "-c", mount, tmp_path / "env", *command]
    (tmp_path / "study").mkdir()
    bare = {"PATH": os.defpath, "HOME": str(tmp_path / "env/no home")}
    process = run_command(*command, cwd=tmp_path / "study", env=bare)
    assert process.stdout == "Report: results/demo/report.html\n"


def test_git_install_runs_on_a_csv_file(tmp_path, write_posts):
    if not (WORKFLOW / ".git").exists():
        pytest.skip("needs a git checkout")
    command = install_requirement(tmp_path, f"git+{WORKFLOW.as_uri()}")
    write_posts(tmp_path / "posts.csv")
    process = run_command(command, "run", "--source", "posts.csv", cwd=tmp_path)
    assert process.stdout == "Report: results/posts/report.html\n"
