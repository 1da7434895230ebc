"""Keeping a results directory consistent with the config and the inputs.

Snakemake schedules the jobs. `RunSupervisor` tells it which are outdated, and moves aside the
outdated files that a run does not rebuild. docs/user-guide/reruns.md describes the behaviour.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import filterfalse
from pathlib import Path
from typing import Any

from siyaq.errors import SiyaqError
from siyaq.io.files import remove_path
from siyaq.pipeline.config import is_demo_database, list_user_files
from siyaq.pipeline.provenance import JobSpec, ProvenanceStore, Record
from siyaq.pipeline.run_lock import acquire_run_lock
from siyaq.sources.paths import get_source_root, list_locations, list_part_paths, list_source_files
from siyaq.sources.settings import is_database
from siyaq.sources.snapshot import Snapshot, get_source_location
from siyaq.utils.logging import logger

OUTDATED_DIRECTORY = "outdated"
EXTRACT_RULE = "extract"


class RunSupervisor:
    """The rerun policy of one run, given its resolved `config`."""

    def __init__(self, results_directory: Path, config: Mapping[str, Any]):
        self.results_directory = results_directory
        self.user_files = list_user_files(config)
        self._source, self._timezone = config["source"], config["timezone"]
        self._snapshot = Snapshot.in_directory(results_directory)
        self._store = ProvenanceStore(results_directory)
        self._fingerprints: dict[str, Record] = {}
        self._is_snapshot_current: bool | None = None
        timestamp = datetime.now(UTC).strftime("%Y-%m-%dT%H%M%SZ")
        self._outdated_directory = results_directory / OUTDATED_DIRECTORY / timestamp

    def compute_source_digest(self) -> str | None:
        """Return a digest of the source's files, or None for a database."""
        if is_database(self._source):
            return None
        files = [path.absolute() for path in list_source_files(self._source)]
        root = Path(os.path.commonpath([get_source_root(self._source), *files]))
        return self._store.digests.get_combined_digest(files, root)

    def is_outdated(self, job: JobSpec) -> bool:
        """Return whether `job` must run because its outputs are missing, modified or stale."""
        if job.is_temporary and not any(path.exists() for path in job.outputs):
            return False  # Snakemake runs it if a dependent job needs the output
        if job.rule == EXTRACT_RULE and is_database(self._source):
            # The rows may have changed since, so an upgrade or a lost record must not replace them.
            if self._is_snapshot_current is None:
                self._is_snapshot_current = self._snapshot.is_current(self._source, self._timezone)
            return not self._is_snapshot_current
        return not self._store.is_current(job)

    def start_job(self, job: JobSpec) -> None:
        """Prepare for `job`, before Snakemake deletes its outputs."""
        # An input that is modified while the job runs must leave the job outdated.
        self._fingerprints[job.name] = self._store.compute_fingerprint(job)
        if job.rule != EXTRACT_RULE:  # a failed extraction leaves its earlier outputs in place
            for path in self._store.find_modified_outputs(job):
                logger.warning(f"{path} was modified: moved it to {self._move_aside(path)}")
            self._store.delete_record(job)

    def finish_job(self, job: JobSpec) -> None:
        self._store.write_record(job, self._fingerprints.pop(job.name))

    @contextmanager
    def supervise(
        self, find_outputs: Callable[[], list[Path]], find_jobs: Callable[[], list[JobSpec]]
    ) -> Iterator[None]:
        """Wrap the execution of a workflow, from before its jobs are planned.

        Args:
            find_outputs: Returns the existing paths that are outputs of some rule.
            find_jobs: Returns the jobs that have those outputs, whether planned or not.
        """
        self.compute_source_digest()  # a missing source must not create a results directory
        with acquire_run_lock(self.results_directory):
            outputs = find_outputs()
            self._reject_outputs_as_inputs(outputs)
            moved_paths = self._move_other_source_aside(outputs)
            try:
                yield
                self._move_outdated_aside(find_jobs())
            finally:
                self._store.digests.save()
                if not self._snapshot.record.exists():
                    self._restore(moved_paths)

    def _reject_outputs_as_inputs(self, outputs: Sequence[Path]) -> None:
        resolved_outputs = {path.resolve() for path in outputs}
        source_paths = list_locations(self._source)
        if not is_database(self._source):
            source_paths = list(map(str, list_part_paths(self._source)))
        for path in [*self.user_files, *filterfalse(is_demo_database, source_paths)]:
            if Path(path).resolve() in resolved_outputs:
                raise SiyaqError(
                    f"The config names {path}, which this run would overwrite: name a copy of it "
                    f"outside {self.results_directory}"
                )

    def _move_other_source_aside(self, outputs: Sequence[Path]) -> dict[Path, Path]:
        """If the results are of another source, move them all aside. Return the moves."""
        if not (previous := self._get_other_source_name()):
            return {}
        if is_demo_database(get_source_location(self._source)):  # likely a forgotten --configfile
            raise SiyaqError(
                f"No source is set, and the demo would replace the results of {previous} in "
                f"{self.results_directory}: set source, or another name"
            )
        logger.warning(
            f"{self.results_directory} holds the results of {previous}: moving them to "
            f"{self._outdated_directory}. Set `name` to keep the two runs apart."
        )
        return {path: self._move_aside(path) for path in outputs}

    def _get_other_source_name(self) -> str | None:
        """Return the name of the source that was extracted, if it is not the configured one."""
        record, table = self._snapshot.read_record(), self._source.get("table")
        location = get_source_location(self._source)
        previous = str(record.get("source", location))
        if is_demo_database(previous) and is_demo_database(location):
            return None  # the run was renamed
        if record.get("table") and table and record["table"] != table:
            return f"{previous}, table {record['table']}"
        # A URL's options do not identify the database, and a file may have been moved.
        if "://" in location and previous.partition("?")[0] == location.partition("?")[0]:
            return None
        if previous == location or (
            record.get("source_digest") and record["source_digest"] == self.compute_source_digest()
        ):
            return None
        # A list or a pattern that adds files to those that were read is still the same source.
        if record.get("files") and not is_database(self._source):
            paths = set(map(str, list_part_paths(self._source)))
            if paths.issuperset(record["files"]):
                return None
        return previous

    def _restore(self, moved_paths: Mapping[Path, Path]) -> None:
        for path, moved_path in moved_paths.items():
            remove_path(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            moved_path.rename(path)
            self._remove_empty_parents(moved_path)
        if moved_paths:
            logger.warning("The new source was not extracted, so the earlier results are restored.")

    def _move_outdated_aside(self, jobs: Sequence[JobSpec]) -> None:
        remaining = [job for job in jobs if job.rule != EXTRACT_RULE]
        moved_count = 0
        # Moving a job's outputs makes the jobs that read them outdated.
        while outdated := [job for job in remaining if not self._store.is_current(job)]:
            for job in outdated:
                remaining.remove(job)
                for path in filter(Path.exists, job.outputs):
                    if job.is_temporary:
                        remove_path(path)
                    else:
                        self._move_aside(path)
                        moved_count += 1
                self._store.delete_record(job)
        if moved_count:
            logger.warning(
                f"Moved {moved_count} outputs that no longer match the config or the inputs to "
                f"{self._outdated_directory}"
            )

    def _move_aside(self, path: Path) -> Path:
        destination = self._outdated_directory / path.relative_to(self.results_directory)
        destination.parent.mkdir(parents=True, exist_ok=True)
        path.rename(destination)
        self._remove_empty_parents(path)
        return destination

    def _remove_empty_parents(self, path: Path) -> None:
        for directory in path.parents:
            if directory == self.results_directory or any(directory.iterdir()):
                break
            directory.rmdir()
