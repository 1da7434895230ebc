"""Condensing Snakemake's log to one line for each job, and to the cause of a failure."""

import logging
import re
from pathlib import Path
from typing import Any, TextIO

from snakemake_interface_logger_plugins.common import LogEvent

from siyaq.errors import SiyaqError
from siyaq.pipeline.job import FULL_DISK_MESSAGE

_CLEAR_LINE = "\r\x1b[K"


class ProgressLogFilter(logging.Filter):
    """Prints a line when a job starts, and collects errors. It filters out no record."""

    def __init__(self, terminal: TextIO):
        super().__init__()
        self.job_count = 0
        self._terminal = terminal
        self._error_messages: list[str] = []
        self._failed_job_logs: list[str] = []

    def filter(self, record: Any) -> bool:
        match getattr(record, "event", None):
            case LogEvent.JOB_INFO if record.output:
                self.job_count += 1
                wildcards = ", ".join(f"{key} {value}" for key, value in record.wildcards.items())
                label = record.rule_name.replace("_", " ") + (
                    f" ({wildcards})" if wildcards else ""
                )
                prefix = _CLEAR_LINE if self._terminal.isatty() else ""  # erases a progress bar
                print(f"{prefix}{self.job_count:>3}. {label}", file=self._terminal, flush=True)
            case LogEvent.JOB_ERROR:
                self._failed_job_logs += record.log
            case LogEvent.ERROR:
                self._error_messages.append(record.getMessage())
        return True

    def report_failure(self, working_directory: Path, on_cluster: bool) -> None:
        """Raise or print the cause of a failure, unless a local job has already printed it."""
        message = " ".join(" ".join(self._error_messages).split())
        logs = [working_directory / log for log in dict.fromkeys(self._failed_job_logs)]
        causes = [
            line
            for log in logs
            if log.exists()
            for line in log.read_text("utf-8", "replace").splitlines()
            if line.startswith("Error: ")
        ]
        if causes and on_cluster:
            raise SiyaqError(causes[0].removeprefix("Error: "))
        if causes:
            return
        if re.search("No space left|quota exceeded", message):
            raise SiyaqError(FULL_DISK_MESSAGE)
        if logs and re.search("SIGKILL|exit status 137", message):
            raise SiyaqError(f"A step was killed, most likely for lack of memory: see {logs[0]}")
        if logs:
            print(f"Stopped: see {', '.join(map(str, logs))}", file=self._terminal)
        elif target := re.search(r"No rule to produce (\S+)", message):
            hint = "see siyaq run --help"
            if Path(target[1]).exists():
                hint = "posts go after --source, and a config after --configfile"
            raise SiyaqError(f"There is no target {target[1]}: {hint}")
        else:
            raise SiyaqError(message.removeprefix("Error: ") or "The run was interrupted")
