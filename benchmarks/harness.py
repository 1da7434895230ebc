"""Shared benchmark helpers: corpus loading, time and memory measurement, and Markdown output."""

import gzip
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import psutil

from siyaq.corpus import Corpus
from siyaq.text import preprocess

RUN_COMMAND = [Path(sys.executable).with_name("siyaq"), "run", "--cores", 2]
# Their documents list the words alphabetically, so a document's 2 halves would share no word.
SORTED_CORPORA = {"posts/covariates_en_poliblog"}


def get_data_directory() -> Path:
    if "SIYAQ_DATA" not in os.environ:
        sys.exit("Set SIYAQ_DATA to the directory of public corpora: see docs/benchmarks.md")
    return Path(os.environ["SIYAQ_DATA"])


def get_corpus_path(name: str) -> Path:
    """Return the path of a public corpus, or `name` itself if it is the path of a file."""
    if Path(name).is_file():
        return Path(name)
    return get_data_directory() / f"{'' if '/' in name else 'corpora/'}{name}.jsonl.gz"


def read_json_lines(path: Path) -> list[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def build_default_corpus(name: str) -> Corpus:
    """Preprocess a corpus with the workflow's default settings. `NAME:N` takes the first N rows."""
    name, _, row_count = name.partition(":")
    posts = read_json_lines(get_corpus_path(name))[: int(row_count) if row_count else None]
    texts, languages = [post["text"] for post in posts], [post.get("language") for post in posts]
    if name in SORTED_CORPORA:
        rng = random.Random(1)
        texts = [" ".join(rng.sample(words, len(words))) for words in map(str.split, texts)]
    return preprocess(texts, languages, tokenized=name == "ecnews")[0]


def time_call[Result](
    function: Callable[..., Result], *args: Any, **kwargs: Any
) -> tuple[float, Result]:
    """Return the wall-clock seconds and the result of calling `function`."""
    start_time = time.perf_counter()
    result = function(*args, **kwargs)
    return time.perf_counter() - start_time, result


def measure_command(
    command: Sequence[object], directory: Path | None = None
) -> tuple[float, float]:
    """Return a command's wall-clock seconds, and the peak RSS of its process tree in megabytes."""
    start_time, peak_bytes = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), cwd=directory, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            process_tree = [process, *process.children(recursive=True)]
            peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in process_tree))
        except psutil.Error:
            continue  # a process exited after it was listed
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{command[0]} failed with exit status {process.returncode}")
    return time.perf_counter() - start_time, peak_bytes / 1e6


def read_peak_bytes(process_id: int | str = "self") -> int:
    """Return the peak RSS that Linux has recorded for a process."""
    status = Path(f"/proc/{process_id}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, flushing each row as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
