"""The command, from a first run to the reruns that a change calls for."""

import csv
import shutil
from importlib.metadata import version

import pandas as pd
import pytest
from commands import get_error_line, get_executed_rules, run_siyaq

from siyaq import load
from siyaq.cli.run import _parse_arguments
from siyaq.paths import WORKFLOW
from siyaq.pipeline.run_lock import acquire_run_lock

RUN = ["run", "--source", "posts.csv"]
MODEL = "results/posts/models/mixture/kauto/seed1"


@pytest.fixture(scope="module")
def first_run(tmp_path_factory, write_posts):
    directory = tmp_path_factory.mktemp("a directory")
    ids = write_posts(directory / "posts.csv")
    return directory, ids, run_siyaq(directory, *RUN)


@pytest.fixture
def directory(first_run, tmp_path):
    """A copy of the finished run."""
    return shutil.copytree(first_run[0], tmp_path / "copy")


def test_first_run_needs_no_config(first_run):
    directory, ids, run = first_run
    assert get_executed_rules(run)[-1] == "build_report"
    assert run.stdout == "Report: results/posts/report.html\n"
    assert "jobid" not in run.stderr
    assert "jobid" in next(directory.glob(".snakemake/log/*")).read_text()
    assert pd.read_parquet(directory / MODEL / "doc_topics.parquet")["id"].tolist() == ids


def test_second_run_starts_no_job(directory):
    run = run_siyaq(directory, *RUN)
    assert get_executed_rules(run) == []
    assert run.stdout == "Report: results/posts/report.html\n"


def test_topic_count_change_reruns_from_training(directory):
    started = get_executed_rules(run_siyaq(directory, *RUN, "--config", "topics=3"))
    assert started[0] == "train_model"
    assert not [step for step in started if step.startswith(("annotate", "tokenize", "extract"))]
    assert set(pd.read_csv(directory / "results/posts/evaluation.csv")["topics"]) == {3}


@pytest.mark.parametrize("more", [[], ["--config", "models=mixture", "--forcerun", "extract"]])
def test_unchanged_rows_rebuild_only_the_report(directory, more):
    def get_modification_times():
        files = [
            *directory.glob("results/posts/**/*.parquet"),
            directory / "results/posts/report.html",
        ]
        return {(file.name, file.stat().st_mtime_ns) for file in files}

    before = get_modification_times()
    (directory / "posts.csv").write_bytes(b"\xef\xbb\xbf" + (directory / "posts.csv").read_bytes())
    get_executed_rules(run_siyaq(directory, *RUN, *more))
    assert {name for name, _ in get_modification_times() - before} == {
        "documents.parquet",
        "report.html",
    }


def test_new_rows_change_the_default_model(directory, write_posts):
    ids = write_posts(directory / "posts.csv", ("en", "ar"))
    assert "train_model" in get_executed_rules(
        run_siyaq(directory, *RUN[:1], "train", *RUN[1:], "--config", "topics=20")
    )
    shares = pd.read_parquet(
        directory / "results/posts/models/concept/k20/seed1/doc_topics.parquet"
    )
    assert shares["id"].tolist() == ids


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([*RUN, "--text", "body"], "has no column 'body'"),
        (["run", "--source", "post.csv"], "There is no file or directory post.csv"),
        ([*RUN, "--config", "topcs=3"], "did you mean topics?"),
        (["run", "--config", "name=posts"], "the demo would replace the results of posts.csv"),
        ([*RUN, "trian"], "There is no target trian"),
        (["run", "--source", "mysql://me:secret@127.0.0.1/db"], "SIYAQ_DB_PASSWORD"),
        (["infer", MODEL, "posts.csv", "-o", "posts.csv"], "would replace an input"),
        (["infer", "posts.csv", "posts.csv", "-o", "out.csv"], "not a Siyaq model"),
    ],
)
def test_user_error_is_one_line_and_changes_no_file(directory, arguments, cause):
    def read_contents():
        files = [f for f in directory.glob("results/**/*") if f.is_file()]
        files = [f for f in files if f.suffix != ".log" and f.name != "digest_cache.json"]
        return {file: file.read_bytes() for file in [*files, directory / "posts.csv"]}

    before = read_contents()
    run = run_siyaq(directory, *arguments)
    assert cause in get_error_line(run)
    assert len(run.stderr.splitlines()) <= 2
    assert read_contents() == before


def test_concurrent_run_is_rejected(directory):
    stale_temporary_file = directory / MODEL / ".partial-0-model"
    stale_temporary_file.touch()
    with acquire_run_lock(directory / "results/posts"):
        assert not stale_temporary_file.exists()
        assert "Another run is writing" in get_error_line(
            run_siyaq(directory, *RUN, "--config", "topics=3")
        )
    assert not (directory / "results/posts/models/lda/k3").exists()


def test_infer_command_matches_the_library(directory):
    texts, ids = ["Oil prices rose as crude exports fell", "", "zzzz"], ["007", "=1+1", "-4"]
    pd.DataFrame({"id": ids, "body": texts, "date": "soon 1"}).to_excel(directory / "new.xlsx")
    expected = load(directory / MODEL / "model").infer(texts, ids)
    assert expected["status"][0] == "ok"
    for output in ("out.parquet", "out.csv"):
        run = run_siyaq(
            directory, "infer", f"{MODEL}/model", "new.xlsx", "--text", "body", "-o", output
        )
        assert run.returncode == 0, run.stderr
    pd.testing.assert_frame_equal(
        pd.read_parquet(directory / "out.parquet")[list(expected)], expected
    )
    with (directory / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == ["007", "'=1+1", "-4"]
    assert float(rows[0]["topic_3"]) == pytest.approx(expected["topic_3"][0])
    assert rows[1]["topic_3"] == ""


def test_init_writes_a_config_that_runs(tmp_path, write_posts):
    assert run_siyaq(tmp_path, "init", "study").returncode == 0
    assert "exists already" in get_error_line(run_siyaq(tmp_path, "init", "study"))
    write_posts(tmp_path / "study/posts.csv")
    run = run_siyaq(tmp_path / "study", "run", "extract", "--configfile", "siyaq.yaml")
    assert (get_executed_rules(run), run.stdout) == (["extract"], "Results: results/posts\n")


def test_dry_run_plans_all_targets_and_writes_nothing(tmp_path):
    run = run_siyaq(tmp_path, "run", "all", "export", "annotate", "lexicon", "senses", "--dry-run")
    assert run.returncode == 0, run.stderr
    assert "build_report" in run.stdout
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize("option", [["--profile=slurm"], ["--profile", "slurm"]])
def test_slurm_profile_resolves_to_the_shipped_profile(option, monkeypatch):
    monkeypatch.setattr("snakemake.cli.parse_args", list)
    assert _parse_arguments(option)[-1].endswith(str(WORKFLOW / "profiles/slurm"))


def test_help_and_version(tmp_path):
    assert run_siyaq(tmp_path, "--version").stdout == f"siyaq {version('siyaq')}\n"
    assert "--forcerun extract" in run_siyaq(tmp_path, "run", "--help").stdout


def test_unused_config_file_is_reported(tmp_path):
    (tmp_path / "siyaq.yaml").write_text("source: {path: posts.csv}")
    assert (
        "add --configfile siyaq.yaml" in run_siyaq(tmp_path, "run", "extract", "--dry-run").stderr
    )


def test_file_as_target_suggests_source_option(tmp_path):
    (tmp_path / "posts.csv").touch()
    assert "after --source" in get_error_line(run_siyaq(tmp_path, "run", "posts.csv"))
