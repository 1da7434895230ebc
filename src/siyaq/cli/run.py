"""`siyaq run`: Snakemake on the packaged Snakefile, with one line for each job on the terminal."""

import io
import json
import os
import signal
import sys
from contextlib import chdir, redirect_stderr
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from siyaq.cli.progress import ProgressLogFilter
from siyaq.errors import SiyaqError
from siyaq.io.config_file import read_config
from siyaq.paths import WORKFLOW
from siyaq.pipeline.config import resolve_config
from siyaq.sources.password import reject_inline_password
from siyaq.utils.logging import configure_console_logging, logger

# Snakemake's options whose purpose is the output that they print.
_PASSTHROUGH_OPTIONS = (
    *("verbose", "quiet", "dryrun", "printshellcmds", "debug_dag", "lint", "report", "unlock"),
    *("dag", "rulegraph", "filegraph", "summary", "detailed_summary", "delete_all_output"),
    *("list_rules", "list_target_rules", "list_changes", "list_untracked", "touch"),
)


def run_workflow(arguments: list[str], source: dict[str, Any]) -> int:
    """Run Snakemake with `arguments` and these `source` settings, and return the exit code."""
    reject_inline_password(source)
    _ensure_writable_cache()  # before Snakemake's import reads the variable
    from snakemake.cli import args_to_api
    from snakemake.logging import logger as snakemake_logger
    from snakemake.utils import available_cpu_count

    parser, args = _parse_arguments(arguments)
    if source:
        args.config = [*(args.config or []), f"source={json.dumps(source, ensure_ascii=False)}"]
    if args.cores is None and args.jobs is None:
        args.cores = available_cpu_count()
    working_directory = Path(args.directory or "")
    results_directory = working_directory / "results" / _resolve_run_name(args)
    configure_console_logging()
    if any(getattr(args, option) for option in _PASSTHROUGH_OPTIONS):
        return 0 if args_to_api(args, parser) else 1

    progress = ProgressLogFilter(sys.stderr)
    snakemake_logger.addFilter(progress)
    received_signals = _record_interrupts()
    # Snakemake keeps its own log. Jobs are separate processes, and still write to the terminal.
    with Path(os.devnull).open("w") as null_file, redirect_stderr(null_file):
        succeeded = args_to_api(args, parser)
    if received_signals:
        raise KeyboardInterrupt
    if not succeeded:
        progress.report_failure(working_directory, on_cluster=args.executor not in (None, "local"))
        return 1
    if not progress.job_count:
        logger.warning("Everything is up to date.")
    report = results_directory / "report.html"
    has_report = (not args.targets or {"all", "report"} & set(args.targets)) and report.exists()
    print(f"Report: {report}" if has_report else f"Results: {results_directory}")
    return 0


def _record_interrupts() -> list[int]:
    """Return a list to which each Ctrl-C is appended, as Snakemake reports one as a failure."""
    received_signals = []

    def handle_interrupt(signal_number: int, _frame: Any) -> None:
        received_signals.append(signal_number)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, handle_interrupt)
    return received_signals


def _parse_arguments(arguments: list[str]) -> tuple[Any, Any]:
    from snakemake.cli import parse_args

    slurm_profile = WORKFLOW / "profiles/slurm"
    expanded = [f"--snakefile={WORKFLOW / 'Snakefile'}"]
    expanded += [f"--workflow-profile={WORKFLOW / 'profiles/default'}"]
    for argument in arguments:
        if argument == "--profile=slurm":
            argument = f"--profile={slurm_profile}"
        elif (expanded[-1], argument) == ("--profile", "slurm"):
            argument = str(slurm_profile)
        expanded.append(argument)
    try:
        with redirect_stderr(io.StringIO()) as stderr:
            return parse_args(expanded)
    except SystemExit as system_exit:
        if not system_exit.code:
            raise
        cause = stderr.getvalue().strip().rpartition("error: ")[2]  # omits the long usage text
        raise SiyaqError(f"{cause}: see siyaq run --help") from None


def _resolve_run_name(args: Any) -> str:
    """Return the run's name. An invalid config fails here, before Snakemake logs any of it."""
    from snakemake.cli import parse_config
    from snakemake.utils import update_config

    config: dict[str, Any] = {}
    for path in args.configfile or []:
        if not Path(path).exists() and not Path(path).suffix:
            raise SiyaqError(f"There is no config {path}: a target goes before --configfile")
        update_config(config, read_config(path))
    try:
        update_config(config, parse_config(args.config))
    except ValueError:
        raise SiyaqError("--config takes settings as KEY=VALUE; a target goes before it") from None
    if "source" not in config and args.configfile:
        print("The config names no source, so this is a run on the demo's posts.", file=sys.stderr)
    elif "source" not in config and Path("siyaq.yaml").exists():
        print("This runs the demo. For your posts, add --configfile siyaq.yaml", file=sys.stderr)
    working_directory = Path(args.directory or "")
    working_directory.mkdir(parents=True, exist_ok=True)
    with chdir(working_directory):
        return resolve_config(config)["name"]


def _ensure_writable_cache() -> None:
    """Snakemake and the compiled kernels need a cache, also where the home is read-only."""
    cache = user_cache_path()
    nearest = next(path for path in (cache, *cache.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        os.environ["XDG_CACHE_HOME"] = str(Path(".snakemake/cache").resolve())
