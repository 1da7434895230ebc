"""A grid of jobs on a real Slurm: `.ci/with-slurm pytest tests/workflow/test_slurm.py`."""

import csv
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from commands import get_executed_rules, run_siyaq

pytestmark = pytest.mark.skipif(
    "SIYAQ_SLURM" not in os.environ, reason="needs a cluster: run under .ci/with-slurm"
)


def test_slurm_run_matches_local_run(database, write_posts, tmp_path):
    write_posts(tmp_path / "posts.csv")
    database.execute("CREATE TABLE posts (id CHAR(3) PRIMARY KEY, all_text TEXT, date TEXT)")
    with (tmp_path / "posts.csv").open(encoding="utf-8") as file:
        for row in list(csv.reader(file))[1:]:
            database.execute("INSERT INTO posts VALUES (%s, %s, %s)", *row)
    settings = {"topics": [3], "seeds": [1, 2], "max_memory_mb": 0.05}  # about half of the posts
    (tmp_path / "grid.yaml").write_text(json.dumps(settings))
    run = ["run", "evaluate", "annotate", "--source", database.url, "--configfile", "grid.yaml"]
    get_executed_rules(run_siyaq(tmp_path, *run, "--config", "name=local"))
    half = (tmp_path / "results/local/documents.parquet").stat().st_size / 2**20 / 1.9
    sharded = ["--config", "name=cluster", f"shard_mb={half}", "--profile", "slurm"]
    started = get_executed_rules(run_siyaq(tmp_path, *run, *sharded))

    queue = ["squeue", "--noheader", "--states=COMPLETED", "--format=%k %m %l %N"]
    jobs = subprocess.run(queue, capture_output=True, text=True, check=True).stdout.splitlines()
    assert len(jobs) == len(started) - 1
    assert "extract" in started
    for rule, times in {
        "extract": 0,
        "train_model": 2,
        "assign_shard": 2,
        "tokenize_shard": 2,
        "annotate_shard": 2,
    }.items():
        assert sum(job.startswith(f"rule_{rule}") for job in jobs) == times
    for job in jobs:  # each requests its own memory and time, not the partition's
        assert re.fullmatch(r"\S+ \d{3,4}M \d+:00 node\d", job)
    assert {job.split()[-1] for job in jobs} == {"node1", "node2"}

    local = [
        file
        for file in tmp_path.glob("results/local/**/*.parquet")
        if "all_posts" not in file.parts
    ]
    names = [file.name for file in local]
    assert (names.count("doc_topics.parquet"), names.count("post_topics.parquet")) == (2, 2)
    for file in local:
        cluster_file = tmp_path / "results/cluster" / file.relative_to(tmp_path / "results/local")
        assert cluster_file.read_bytes() == file.read_bytes()

    # The controller keeps each job's script and environment.
    cluster = Path("/etc/slurm")
    assert list(cluster.rglob("environment"))
    for file in [*cluster.rglob("*"), *tmp_path.rglob("*")]:
        assert not file.is_file() or database.password.encode() not in file.read_bytes(), file
