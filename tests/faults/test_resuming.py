"""`siyaq run` resumes a killed training job from its checkpoint."""

import os
import signal
import subprocess
import time

import pandas as pd
import pytest
from commands import SIYAQ, get_executed_rules, run_siyaq

from siyaq.paths import RESOURCES

pytestmark = pytest.mark.slow

RUN_ARGUMENTS = ["run", "train", "--source", str(RESOURCES / "demo/posts.jsonl")]
RUN_ARGUMENTS += ["--config", "models=concept", "topics=6", "iterations=6000"]
MODEL_DIRECTORY = "results/posts/models/concept/k6/seed1"
# Runs the clock 500 times as fast, so that a checkpoint is written within 1 second.
FAST_CLOCK = "import time; time.perf_counter = lambda: 500 * time.monotonic()"


def test_run_resumes_from_checkpoint_after_sigkill(tmp_path):
    get_executed_rules(run_siyaq(tmp_path, *RUN_ARGUMENTS))
    expected = pd.read_parquet(tmp_path / MODEL_DIRECTORY / "doc_topics.parquet")
    for path in (tmp_path / MODEL_DIRECTORY).iterdir():
        path.unlink()

    (tmp_path / "sitecustomize.py").write_text(FAST_CLOCK)
    options = {"env": os.environ | {"PYTHONPATH": str(tmp_path)}, "start_new_session": True}
    with subprocess.Popen([SIYAQ, *RUN_ARGUMENTS], cwd=tmp_path, **options) as process:
        while not list((tmp_path / MODEL_DIRECTORY).glob("checkpoint-*")):
            assert process.poll() is None
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGKILL)

    executed_rules = get_executed_rules(run_siyaq(tmp_path, *RUN_ARGUMENTS))
    assert executed_rules == ["train_model", "select_model"]
    log_path = tmp_path / "results/posts/logs/train_model/concept-k6-seed1.log"
    assert "Resuming after sweep" in log_path.read_text()
    assert pd.read_parquet(tmp_path / MODEL_DIRECTORY / "doc_topics.parquet").equals(expected)
    assert not list((tmp_path / MODEL_DIRECTORY).glob("checkpoint-*"))
