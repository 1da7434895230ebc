"""After a kill or a full disk, the same command finishes with the usual results."""

import os
import random
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import pytest
from commands import SIYAQ, get_executed_rules, read_result_bytes, run_siyaq

pytestmark = pytest.mark.slow

RUN = ["run", "--source", "posts.csv", "--config", "topics=5"]


def read_results(directory):
    return read_result_bytes(directory, "**/topics.csv")


@pytest.fixture(scope="module")
def reference_run(tmp_path_factory, write_posts):
    """A finished run's directory, and its seconds."""
    directory = tmp_path_factory.mktemp("reference_run")
    write_posts(directory / "posts.csv")
    start = time.monotonic()
    get_executed_rules(run_siyaq(directory, *RUN))
    return directory, time.monotonic() - start


def test_run_resumes_after_sigkill(reference_run, tmp_path):
    reference_directory, seconds = reference_run
    shutil.copy(reference_directory / "posts.csv", tmp_path)
    kill_times, kill_count = random.Random(0), 0
    while kill_count < 8:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([SIYAQ, *RUN], cwd=tmp_path, start_new_session=True, **quiet) as run:
            with suppress(subprocess.TimeoutExpired):
                run.wait(kill_times.uniform(0.05, 0.5) * seconds)
            if run.poll() is None:
                os.killpg(run.pid, signal.SIGKILL)
                kill_count += 1
                continue
        assert run.returncode == 0
        assert read_results(tmp_path) == read_results(reference_directory)
        shutil.rmtree(tmp_path / "results")
    get_executed_rules(run_siyaq(tmp_path, *RUN))
    assert read_results(tmp_path) == read_results(reference_directory)


@pytest.fixture
def small_disk(tmp_path):
    """A directory on a disk of its own, and a function that sets how many kilobytes are free."""
    if subprocess.run(["mount", "-t", "tmpfs", "tmpfs", tmp_path], check=False).returncode:
        pytest.skip("needs the right to mount a tmpfs")

    def set_free_space(kilobytes):
        size = shutil.disk_usage(tmp_path).used + 1024 * kilobytes
        subprocess.run(["mount", "-o", f"remount,size={size}", tmp_path], check=True)

    yield tmp_path, set_free_space
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def assert_full_disk_error(run):
    assert run.returncode != 0
    assert "The disk is full" in run.stderr, run.stderr
    assert "Traceback" not in run.stderr, run.stderr


def test_run_resumes_after_full_disk(reference_run, small_disk):
    directory, set_free_space = small_disk
    shutil.copy(reference_run[0] / "posts.csv", directory)
    for kilobytes in (0, 20, 60, 100, 140):
        set_free_space(kilobytes)
        assert_full_disk_error(run_siyaq(directory, *RUN))
    set_free_space(100_000)
    get_executed_rules(run_siyaq(directory, *RUN))
    assert read_results(directory) == read_results(reference_run[0])


def test_full_disk_preserves_the_last_extraction(small_disk):
    directory, set_free_space = small_disk
    texts = random.Random(0)
    (directory / "posts.csv").write_text("text\n" + texts.randbytes(200_000).hex("\n", 50))
    get_executed_rules(run_siyaq(directory, *RUN[:3], "extract"))
    before = read_results(directory)
    for kilobytes in (40, 200, 600):  # room for 0, 0.5 and 1.5 copies of the 400 kB file
        set_free_space(kilobytes)
        assert_full_disk_error(run_siyaq(directory, *RUN[:3], "extract", "--forcerun", "extract"))
        assert read_results(directory) == before
        shutil.rmtree(directory / ".snakemake/backups", ignore_errors=True)
