"""The guard of the patches. tests/workflow/test_reruns.py tests their effect."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from siyaq.errors import SiyaqError
from siyaq.pipeline.snakemake_compat import (
    DAG,
    check_patched_attributes,
    select_slurm_status_command,
)


def test_missing_snakemake_attribute_is_an_error(monkeypatch):
    check_patched_attributes()
    monkeypatch.delattr(DAG, "update_needrun")
    with pytest.raises(SiyaqError, match=r"has no DAG\.update_needrun"):
        check_patched_attributes()


def test_interpreter_path_with_a_space_runs_a_job(tmp_path):
    environment = tmp_path / "my environment"
    environment.symlink_to(sys.prefix)
    (tmp_path / "posts.csv").write_text("text\noil\n")
    command = [environment / "bin/python", "-c", "from siyaq.cli import main; main()"]
    subprocess.run([*command, "run", "extract", "--source", "posts.csv"], cwd=tmp_path, check=True)
    assert (tmp_path / "results/posts/documents.parquet").exists()


@pytest.mark.parametrize(
    ("min_job_age", "expected"), [(300, "squeue"), (120, "sacct"), (20, "sacct"), (None, "sacct")]
)
def test_slurm_status_command_outlasts_the_longest_poll(monkeypatch, min_job_age, expected):
    plugin_module = SimpleNamespace(get_min_job_age=lambda: min_job_age)
    name = "snakemake_executor_plugin_slurm.job_status_query"
    monkeypatch.setitem(sys.modules, name, plugin_module)
    settings = SimpleNamespace(status_command="squeue")
    select_slurm_status_command(settings)
    assert settings.status_command == expected
