"""After a successful run, every file in the results matches the config and the inputs."""

import json
import os
import shutil
import signal
import subprocess
import time

import pandas as pd
import psutil
import pytest
from commands import SIYAQ, get_error_line, get_executed_rules, run_siyaq

from siyaq import load

SETTINGS = {
    "source": {"path": "posts.csv"},
    "topics": [3],
    "iterations": 20,
    "stopwords": {"files": ["stop {words}.txt"]},
}
CHAIN = "results/posts/models/lda/k3/seed1"
RUN = ["run", "--configfile", "config.yaml"]


def write_config(directory, **settings):
    (directory / "config.yaml").write_text(json.dumps(SETTINGS | settings))


def run_with(directory, *targets, **settings):
    write_config(directory, **settings)
    return run_siyaq(directory, RUN[0], *targets, *RUN[1:])


def wait_until(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def finished_run(tmp_path_factory, write_posts):
    directory = tmp_path_factory.mktemp("finished")
    write_posts(directory / "posts.csv")
    (directory / "stop {words}.txt").write_text("gas\n")
    get_executed_rules(run_with(directory, "all", "export"))
    return directory


@pytest.fixture
def project(finished_run, tmp_path):
    """A copy of the finished run, with new modification times and without `.snakemake`."""
    ignore = shutil.ignore_patterns(".snakemake")
    return shutil.copytree(
        finished_run, tmp_path / "copy", ignore=ignore, copy_function=shutil.copy
    )


def test_copied_project_is_up_to_date(project):
    (project / "stop {words}.txt").touch()
    (project / "posts.csv").touch()
    assert get_executed_rules(run_with(project, "all", "export")) == []
    assert not (project / "results/posts/outdated").exists()


def test_renamed_run_reruns_only_steps_with_changed_settings(project):
    (project / "results/posts").rename(project / "results/study")
    started = get_executed_rules(run_with(project, name="study", report={"private": True}))
    assert "build_report" in started
    assert "train_model" not in started
    assert not (project / "results/study/spreadsheets").exists()


def test_input_replaced_with_same_size_and_time_triggers_rerun(project):
    stop_list = project / "stop {words}.txt"
    assert "oil" in load(project / CHAIN / "model").vocabulary.terms
    time.sleep(2.1)  # so that the next run caches the file's digest
    assert get_executed_rules(run_with(project)) == []
    stat = stop_list.stat()
    stop_list.write_text("oil\n")
    os.utime(stop_list, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert get_executed_rules(run_with(project, "train"))[0] == "remove_stopwords"
    assert "oil" not in load(project / CHAIN / "model").vocabulary.terms


def test_outdated_files_outside_the_targets_are_moved_aside(project):
    exported = (project / CHAIN / "spreadsheets/topics.csv").read_bytes()
    (project / "results/posts/notes.txt").write_text("the user's own file")
    run = run_with(project, "train", iterations=21)
    assert get_executed_rules(run) == ["train_model", "select_model"]
    assert "no longer match" in run.stderr
    assert {path.name for path in (project / CHAIN).iterdir()} == {
        *("model", "doc_topics.parquet", "trace.csv", "assignments.npy")
    }
    assert not (project / "results/posts/report.html").exists()
    (moved,) = project.glob("results/posts/outdated/*/models/lda/k3/seed1/spreadsheets/topics.csv")
    assert moved.read_bytes() == exported
    assert (project / "results/posts/spreadsheets/entities.csv").exists()
    assert (project / "results/posts/notes.txt").exists()


def test_current_files_outside_the_targets_stay(project):
    assert get_executed_rules(run_with(project, "extract")) == []
    assert get_executed_rules(run_with(project, "train", topics=[4])) == [
        "train_model",
        "select_model",
    ]
    assert (project / CHAIN / "topics.csv").exists()
    assert not (project / CHAIN / "spreadsheets/topics.csv").exists()  # it follows the selection


def test_modified_output_is_kept_and_rebuilt(project):
    path = project / CHAIN / "topics.csv"
    original = path.read_bytes()
    path.write_text("edited")
    assert get_executed_rules(run_with(project, "evaluate"))[0] == "describe_topics"
    assert path.read_bytes() == original
    (moved,) = project.glob("results/posts/outdated/*/models/lda/k3/seed1/topics.csv")
    assert moved.read_text() == "edited"


def test_other_source_moves_the_earlier_run_aside(project, write_posts):
    (project / "feb").mkdir()
    ids = write_posts(project / "feb/posts.csv", ["ar"])
    run = run_with(project, "extract", source={"path": "feb/posts.csv"})
    assert get_executed_rules(run) == ["extract"]
    assert "holds the results of posts.csv" in run.stderr
    assert pd.read_parquet(project / "results/posts/documents.parquet")["id"].tolist() == ids
    assert not (project / "results/posts/models").exists()
    (earlier,) = project.glob("results/posts/outdated/*")
    assert json.loads((earlier / "extraction.json").read_text())["source"] == "posts.csv"
    assert (earlier / "models/lda/k3/seed1/model").exists()


def test_other_source_that_fails_restores_the_earlier_run(project):
    (project / "feb").mkdir()
    (project / "feb/posts.csv").write_text("id,body\n1,oil\n")
    run = run_with(project, "extract", source={"path": "feb/posts.csv", "text": "message"})
    assert "has no column" in get_error_line(run)
    assert get_executed_rules(run_with(project, "all", "export")) == []
    assert not (project / "results/posts/outdated").exists()


def test_moved_source_retrains_nothing(project):
    (project / "posts.csv").rename(project / "posts {2024}.csv")
    started = get_executed_rules(
        run_with(project, "train", name="posts", source={"path": "posts {2024}.csv"})
    )
    assert started == ["extract"]


def test_output_named_as_input_is_rejected(project):
    run = run_with(project, stopwords={"files": [f"{CHAIN}/topics.csv"]})
    assert "which this run would overwrite" in get_error_line(run)


@pytest.fixture
def training_run(project):
    """A `siyaq` process, in a session of its own, and the process of its training job."""
    write_config(project, iterations=3000)
    log = project / "results/posts/logs/train_model/lda-k3-seed1.log"
    log.unlink()
    options = {"cwd": project, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    # A shell starts a background process with SIGINT ignored, and its children inherit that.
    command = ["env", "--default-signal=INT", SIYAQ, RUN[0], "train", *RUN[1:]]
    with subprocess.Popen(command, **options) as process:
        wait_until(log.exists)
        job = psutil.Process(process.pid).children(recursive=True)[-1]
        yield process, job
        process.kill()


def test_orphaned_job_cannot_overwrite_a_later_run(project, training_run):
    process, job = training_run
    job.suspend()
    process.kill()
    process.wait()
    get_executed_rules(run_with(project, "train", iterations=21))
    expected = (project / CHAIN / "model").read_bytes()
    job.resume()
    wait_until(lambda: not job.is_running() or job.status() == psutil.STATUS_ZOMBIE)
    assert (project / CHAIN / "model").read_bytes() == expected
    assert get_executed_rules(run_with(project, "train", iterations=21)) == []


def test_sigint_is_reported_as_an_interruption(training_run):
    process, _ = training_run
    os.killpg(process.pid, signal.SIGINT)
    stderr = process.communicate()[1]
    assert (process.returncode, stderr.splitlines()[-1]) == (130, "The run was interrupted.")
    assert ".log" not in stderr
    assert "Traceback" not in stderr
