"""The default run on many synthetic posts: each step's processor time and peak memory.

python -m benchmarks.scale 1000000
python -m benchmarks.scale 10000000 --words 4 12 --max-memory-mb 4000
"""

import argparse
import json
import re
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import psutil
import pyarrow as pa

from benchmarks.harness import RUN_COMMAND, print_table, read_peak_bytes
from benchmarks.preprocessing import generate_short_posts
from siyaq.io.table_writer import write_table

POLL_SECONDS = 0.25
SCHEMA = pa.schema({"text": pa.string(), "outlet": pa.string(), "date": pa.date32()})
_SCRIPT = re.compile(r"scripts/\w+\.(\w+)\.py$")


class JobUsage(NamedTuple):
    script: str
    processor_seconds: float
    peak_bytes: int


def write_posts(path: Path, post_count: int, lengths: tuple[int, int]) -> None:
    rng = np.random.default_rng(1)

    def build_chunk(texts: tuple[str, ...]) -> pa.Table:
        dates = np.datetime64("2024-01-01") + rng.integers(70, size=len(texts))
        return pa.table([texts, rng.choice(list("ABCDE"), len(texts)), dates], SCHEMA)

    batches = batched(generate_short_posts(post_count, lengths), 100_000, strict=False)
    write_table(map(build_chunk, batches), path, SCHEMA)


def measure_jobs(directory: Path) -> tuple[float, int, list[JobUsage]]:
    """Return the run's seconds and peak bytes over all processes, and each process's usage."""
    command = list(map(str, [*RUN_COMMAND, "--configfile", "config.yaml"]))
    start_time, peak_bytes, jobs = time.perf_counter(), 0, {}
    run = psutil.Popen(command, cwd=directory, stdout=subprocess.DEVNULL)
    while run.poll() is None:
        total_bytes = 0
        for process in [run, *run.children(recursive=True)]:
            with suppress(psutil.Error, OSError, LookupError):  # it exited after it was listed
                total_bytes += process.memory_info().rss
                match = _SCRIPT.search(process.cmdline()[-1])
                script, times = match[1] if match else "Snakemake", process.cpu_times()
                if process == run or match:
                    usage = JobUsage(
                        script, times.user + times.system, read_peak_bytes(process.pid)
                    )
                    jobs[process] = usage
        peak_bytes = max(peak_bytes, total_bytes)
        time.sleep(POLL_SECONDS)
    if run.returncode:
        sys.exit(f"The run failed with exit status {run.returncode}")
    return time.perf_counter() - start_time, peak_bytes, list(jobs.values())


def print_usage(seconds: float, peak_bytes: int, jobs: list[JobUsage]) -> None:
    jobs_by_script = defaultdict(list)
    for job in jobs:
        jobs_by_script[job.script].append(job)
    total = sum(job.processor_seconds for job in jobs)

    def format_row(script: str, script_jobs: list[JobUsage]) -> list[str]:
        used = sum(job.processor_seconds for job in script_jobs)
        peak = max(job.peak_bytes for job in script_jobs)
        return [script, f"{used:.0f}", f"{used / total:.0%}", f"{peak / 1e9:.2f}"]

    header = ["Script", "Processor seconds", "Share", "Peak GB of a process"]
    print_table(header, map(format_row, jobs_by_script, jobs_by_script.values(), strict=True))
    print(f"\nThe run took {seconds:.0f} s, and at most {peak_bytes / 1e9:.2f} GB at once.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts", type=int)
    parser.add_argument("--words", type=int, nargs=2, default=(8, 32), help="of a post: min, max")
    parser.add_argument("--max-memory-mb", type=int)
    parser.add_argument("--directory", type=Path, help="in which to keep the input and results")
    options = parser.parse_args()
    config = {"source": {"path": "posts.parquet", "keep": ["outlet"]}}
    if options.max_memory_mb:
        config["max_memory_mb"] = options.max_memory_mb
    with TemporaryDirectory() as temporary_directory:
        directory = options.directory or Path(temporary_directory)
        if not (directory / "posts.parquet").exists():
            write_posts(directory / "posts.parquet", options.posts, options.words)
        (directory / "config.yaml").write_text(json.dumps(config))
        print_usage(*measure_jobs(directory))


if __name__ == "__main__":
    main()
