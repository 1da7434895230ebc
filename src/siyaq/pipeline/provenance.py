"""What each job's outputs were made from, recorded by content inside the results directory."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from siyaq.io.files import write_atomically
from siyaq.pipeline.digests import DigestCache, compute_code_digest, compute_json_digest

PROVENANCE_DIRECTORY = ".provenance"

type Record = dict[str, Any]


@dataclass(frozen=True)
class JobSpec:
    """A rule with its wildcards filled in, independent of Snakemake's classes."""

    rule: str
    wildcards: Mapping[str, str]
    script: Path
    params: Mapping[str, Any]
    inputs: Sequence[Path]  # without temporary files, which no longer exist in a later run
    outputs: Sequence[Path]
    is_temporary: bool = False

    @property
    def name(self) -> str:
        return "-".join([self.rule, *(value for _, value in sorted(self.wildcards.items()))])


class ProvenanceStore:
    """One record for each finished job: digests of its code, parameters, inputs and outputs.

    Paths are relative to the results directory, so it can be copied or renamed.
    """

    def __init__(self, results_directory: Path):
        self._results_directory = results_directory
        self._directory = results_directory / PROVENANCE_DIRECTORY
        self.digests = DigestCache(self._directory / "digest_cache.json")

    def compute_fingerprint(self, job: JobSpec) -> Record:
        """Return the current digests of everything that determines the job's outputs."""
        return {
            "code": compute_code_digest(job.script),
            "params": compute_json_digest(job.params),
            "inputs": self._compute_file_digests(job.inputs),
        }

    def is_current(self, job: JobSpec) -> bool:
        """Return whether the outputs are unmodified, and were made from today's fingerprint."""
        record = self._read_record(job)
        return bool(record) and record == self._create_record(job, self.compute_fingerprint(job))

    def find_modified_outputs(self, job: JobSpec) -> list[Path]:
        """Return the outputs whose content has changed since the job wrote them."""
        recorded = dict(self._read_record(job).get("outputs", []))
        current = zip(job.outputs, self._compute_file_digests(job.outputs), strict=True)
        return [
            path
            for path, (key, digest) in current
            if digest is not None and recorded.get(key, digest) != digest
        ]

    def write_record(self, job: JobSpec, fingerprint: Record) -> None:
        """Record a finished job, with the `fingerprint` that was computed when it started."""
        with write_atomically(self._get_record_path(job)) as temporary_path:
            temporary_path.write_text(json.dumps(self._create_record(job, fingerprint), indent=1))

    def delete_record(self, job: JobSpec) -> None:
        self._get_record_path(job).unlink(missing_ok=True)

    def _create_record(self, job: JobSpec, fingerprint: Record) -> Record:
        return fingerprint | {"outputs": self._compute_file_digests(job.outputs)}

    def _read_record(self, job: JobSpec) -> Record:
        try:
            return dict(json.loads(self._get_record_path(job).read_bytes()))
        except OSError, ValueError, TypeError:  # the job reruns, and writes a new record
            return {}

    def _get_record_path(self, job: JobSpec) -> Path:
        return self._directory / f"{job.name}.json"

    def _compute_file_digests(self, paths: Sequence[Path]) -> list[list[str | None]]:
        prefix = f"{self._results_directory}/"
        return [[str(path).removeprefix(prefix), self.digests.get_digest(path)] for path in paths]
