"""Every use of Snakemake's private interfaces. pyproject.toml caps its version for this module.

Snakemake has no public way to replace its rerun criteria, to run code before it plans the jobs,
to quote the path of the interpreter, or to name an input that contains braces.
"""

import shlex
import sys
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import snakemake.api  # before the others, which have an import cycle
from snakemake.dag import DAG
from snakemake.io import _IOFile
from snakemake.jobs import Job
from snakemake.script import PythonScript
from snakemake.workflow import Workflow
from snakemake_interface_executor_plugins.executors.real import RealExecutor

from siyaq.errors import SiyaqError
from siyaq.pipeline.job import exit_on_user_error
from siyaq.pipeline.provenance import JobSpec
from siyaq.pipeline.run_lock import exit_if_superseded
from siyaq.pipeline.supervisor import RunSupervisor

PATCHED_ATTRIBUTES: dict[type, tuple[str, ...]] = {
    Workflow: ("_prepare_dag", "execute"),
    DAG: ("update_needrun", "register_running", "finish"),
    Job: ("output_mintime",),
    _IOFile: ("apply_wildcards", "contains_wildcard"),
    PythonScript: ("_execute_cmd",),
    RealExecutor: ("format_job_exec",),
}
MAX_SLURM_POLL_SECONDS = 200  # the plugin's longest interval is 180 s, and a query takes time

_literal_paths: set[str] = set()


def install_patches(workflow: Workflow, supervisor: RunSupervisor) -> None:
    """Put `workflow` under `supervisor`. Call this while the Snakefile is being read."""
    check_patched_attributes()
    _patch_classes()
    _literal_paths.update(supervisor.user_files)
    if not workflow.is_main_process:
        exit_if_superseded()  # a cluster job, which is about to delete its old outputs
        return

    def prepare_dag(original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        original(*args, **kwargs)
        _patch_dag(workflow, supervisor)

    def execute(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        with exit_on_user_error():
            if kwargs["executor_plugin"].common_settings.dryrun_exec:
                return original(*args, **kwargs)
            select_slurm_status_command(kwargs["executor_settings"])
            with supervisor.supervise(
                lambda: [path for _, _, path in _match_outputs(workflow, supervisor)],
                lambda: _find_existing_jobs(workflow, supervisor),
            ):
                return original(*args, **kwargs)

    _wrap_method(workflow, "_prepare_dag", prepare_dag)
    _wrap_method(workflow, "execute", execute)


def select_slurm_status_command(settings: Any) -> None:
    """Replace `squeue` by `sacct` if Slurm could forget a finished job between 2 polls.

    The plugin compares `MinJobAge` with 3 times its first interval, although intervals grow.
    """
    if getattr(settings, "status_command", None) == "squeue":
        from snakemake_executor_plugin_slurm.job_status_query import get_min_job_age

        if (get_min_job_age() or 0) <= MAX_SLURM_POLL_SECONDS:
            settings.status_command = "sacct"


def check_patched_attributes() -> None:
    """Raise `SiyaqError` if a patch would have no effect, and so let stale results pass."""
    for cls, names in PATCHED_ATTRIBUTES.items():
        for name in names:
            if not hasattr(cls, name):
                raise SiyaqError(
                    f"Snakemake {snakemake.__version__} is not supported, as it has no "
                    f"{cls.__name__}.{name}: install the version that Siyaq requires"
                )


def _wrap_method(instance: Any, name: str, wrapper: Callable[..., Any]) -> None:
    setattr(instance, name, partial(wrapper, getattr(instance, name)))


@cache
def _patch_classes() -> None:
    apply_wildcards, contains_wildcard = _IOFile.apply_wildcards, _IOFile.contains_wildcard
    execute_command, format_job_command = PythonScript._execute_cmd, RealExecutor.format_job_exec

    async def ignore_modification_times(job: Job) -> None:
        return None

    def apply_wildcards_unless_literal(file: Any, *args: Any, **kwargs: Any) -> Any:
        return file if file in _literal_paths else apply_wildcards(file, *args, **kwargs)

    def execute_quoted_command(script: Any, command: str, **kwargs: Any) -> Any:
        return execute_command(script, command.replace("{py_exec}", "{py_exec:q}"), **kwargs)

    def format_quoted_job_command(executor: Any, job: Job) -> str:
        unquoted, quoted = f"{sys.executable} -m ", f"{shlex.quote(sys.executable)} -m "
        return format_job_command(executor, job).replace(unquoted, quoted)

    Job.output_mintime = property(ignore_modification_times)
    _IOFile.apply_wildcards = apply_wildcards_unless_literal
    _IOFile.contains_wildcard = lambda file: file not in _literal_paths and contains_wildcard(file)
    PythonScript._execute_cmd = execute_quoted_command
    RealExecutor.format_job_exec = format_quoted_job_command


def _patch_dag(workflow: Workflow, supervisor: RunSupervisor) -> None:
    dag = workflow.dag
    forced_files: set[str] = set()

    def describe_jobs(jobs: Collection[Any]) -> Iterator[tuple[Job, JobSpec]]:
        for job in chain.from_iterable(item if item.is_group() else [item] for item in jobs):
            if _is_supervised(job.rule, supervisor):
                yield job, _describe_job(job)

    async def update_needrun(original: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
        # This runs again after each checkpoint. The earlier reasons are cleared, so that a job is
        # skipped if its inputs were rewritten with the same content.
        dag.forcefiles.difference_update(forced_files)
        forced_files.clear()
        pending = [job for job in dag.jobs if not dag.finished(job) and not dag.is_running(job)]
        for job in pending:
            dag.reason(job).clear()
        planned = [job for job in pending if not _awaits_checkpoint(job)]
        with exit_on_user_error():
            for job, spec in describe_jobs(planned):
                if supervisor.is_outdated(spec):
                    forced_files.update(set(job.output) - dag.forcefiles)
        dag.forcefiles.update(forced_files)
        await original(*args, **kwargs)
        for job in pending:
            dag.reason(job).no_metadata = False  # Snakemake would report its own as missing

    def register_running(original: Callable[..., None], jobs: Collection[Any]) -> None:
        with exit_on_user_error():
            for _, spec in describe_jobs(jobs):
                supervisor.start_job(spec)
        original(jobs)

    async def finish(original: Callable[..., Any], job: Any, *args: Any, **kwargs: Any) -> Any:
        with exit_on_user_error():
            for _, spec in describe_jobs([job]):
                supervisor.finish_job(spec)
        return await original(job, *args, **kwargs)

    _wrap_method(dag, "update_needrun", update_needrun)
    if not workflow.dryrun:
        _wrap_method(dag, "register_running", register_running)
        _wrap_method(dag, "finish", finish)


def _is_supervised(rule: Any, supervisor: RunSupervisor) -> bool:
    return bool(rule.script) and Path(rule.output[0]).is_relative_to(supervisor.results_directory)


def _awaits_checkpoint(job: Job) -> bool:
    return any(file.flags.get("checkpoint_target") for file in job.input)


def _describe_job(job: Job) -> JobSpec:
    shards = set(job.input.get("shards", []))
    return JobSpec(
        rule=job.rule.name,
        wildcards=job.wildcards_dict or {},
        script=Path(str(job.rule.basedir), job.rule.script).resolve(),
        params=dict(job.params.items()),
        inputs=[Path(file) for file in job.input if file not in shards],
        outputs=[Path(file) for file in job.output],
        is_temporary=bool(job.temp_output),
    )


def _match_outputs(
    workflow: Workflow, supervisor: RunSupervisor
) -> Iterator[tuple[Any, dict[str, str], Path]]:
    """Yield the rule, the wildcards and the path of each existing output."""
    paths = list(map(str, supervisor.results_directory.rglob("*")))
    for rule in (rule for rule in workflow.rules if _is_supervised(rule, supervisor)):
        for output in rule.output:
            for match in filter(None, map(output.regex().match, paths)):
                yield rule, match.groupdict(), Path(match.string)


def _find_existing_jobs(workflow: Workflow, supervisor: RunSupervisor) -> list[JobSpec]:
    matches = list(_match_outputs(workflow, supervisor))
    # Input functions may read the output of a checkpoint that this run's targets did not need.
    workflow.checkpoints.created_output.update(
        str(path) for rule, _, path in matches if rule.is_checkpoint
    )
    jobs = dict.fromkeys((rule, tuple(sorted(wildcards.items()))) for rule, wildcards, _ in matches)
    return [_describe_job(Job(rule, workflow.dag, dict(wildcards))) for rule, wildcards in jobs]
