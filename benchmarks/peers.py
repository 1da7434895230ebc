"""tomotopy and MALLET, trained on the tokens of a Siyaq corpus with alpha 5 and beta 0.01."""

import gzip
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tomotopy

from benchmarks.harness import time_call
from siyaq.corpus import Corpus

ALPHA, BETA = 5.0, 0.01
TRACE_POINTS = 10


class FitResult(NamedTuple):
    seconds: float  # for a peer, of sampling alone, without loading and initialisation
    token_topics: np.ndarray
    trace: list[tuple[float, float]]  # seconds, and the program's own log likelihood per token


def format_word_ids(corpus: Corpus) -> list[list[str]]:
    """Return the documents as strings of word ids, which no program's tokeniser can alter."""
    strings = np.array([str(word_id) for word_id in range(len(corpus.vocabulary))], object)
    return [document.tolist() for document in corpus.split_by_document(strings[corpus.words])]


def create_tomotopy_model(documents: Any, topic_count: int, seed: int = 1) -> Any:
    model = tomotopy.LDAModel(k=topic_count, alpha=ALPHA / topic_count, eta=BETA, seed=seed)
    model.optim_interval = 0
    for document in documents:
        model.add_doc(document)
    return model


def fit_tomotopy(
    corpus: Corpus,
    topic_count: int,
    sweep_count: int,
    thread_count: int,
    _directory: Path,
    seed: int = 1,
) -> FitResult:
    model = create_tomotopy_model(format_word_ids(corpus), topic_count, seed)
    model.train(0, workers=thread_count)
    seconds, trace = 0.0, []
    for _ in range(TRACE_POINTS):
        seconds += time_call(model.train, sweep_count // TRACE_POINTS, workers=thread_count)[0]
        trace.append((seconds, model.ll_per_word))
    return FitResult(seconds, np.concatenate([document.topics for document in model.docs]), trace)


def run_mallet(command: str, **options: object) -> list[tuple[float, str]]:
    """Run a MALLET command, and return the lines of its log with their timestamps."""
    executable = shutil.which("mallet") or sys.exit("Put conda-forge's `mallet` on the PATH")
    arguments = [executable, command]
    for name, value in options.items():
        arguments += [f"--{name.replace('_', '-')}", str(value)]
    with subprocess.Popen(
        arguments,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | {"_JAVA_OPTIONS": "-Xmx8g"},
    ) as process:
        log = [(time.perf_counter(), line) for line in process.stdout or ()]
    if process.returncode:
        sys.exit("".join(line for _, line in log))
    return log


def import_mallet_corpus(corpus: Corpus, path: Path, **options: object) -> Path:
    text_path = path.with_suffix(".txt")
    lines = (f"{d} x {' '.join(words)}\n" for d, words in enumerate(format_word_ids(corpus)))
    text_path.write_text("".join(lines))
    options |= {"keep_sequence": "true", "token_regex": r"\d+"}
    run_mallet("import-file", input=text_path, output=path, **options)
    return path


def fit_mallet(
    corpus: Corpus,
    topic_count: int,
    sweep_count: int,
    thread_count: int,
    directory: Path,
    seed: int = 1,
    **options: object,
) -> FitResult:
    log = run_mallet(
        "train-topics",
        input=import_mallet_corpus(corpus, directory / "train.mallet"),
        num_topics=topic_count,
        num_iterations=sweep_count,
        num_threads=thread_count,
        alpha=ALPHA,
        beta=BETA,
        random_seed=seed,
        show_topics_interval=0,
        output_state=directory / "state.gz",
        **options,
    )
    start_time = next(timestamp for timestamp, line in log if line.startswith("total tokens"))
    trace = [
        (timestamp - start_time, float(match[1]))
        for timestamp, line in log
        if (match := re.search(r"LL/token: (\S+)", line))
    ]
    with gzip.open(directory / "state.gz", "rt") as state:
        token_topics = [int(line.rpartition(" ")[2]) for line in state if line[0] != "#"]
    return FitResult(trace[-1][0], np.array(token_topics), trace)


PEERS = {"tomotopy": fit_tomotopy, "MALLET": fit_mallet}
