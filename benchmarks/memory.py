"""The peak memory per additional token, in Siyaq's `lda` and `cox`, and in tomotopy.

Each program trains, in a separate process, on 2 and on 6 copies of a corpus.
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import siyaq
from benchmarks.harness import build_default_corpus, print_table, read_peak_bytes
from benchmarks.peers import create_tomotopy_model, format_word_ids
from siyaq.corpus import Corpus
from siyaq.senses import Senses

COPIES = (2, 6)
PROGRAMS = ("tomotopy", "lda", "cox")


def measure_peak_bytes(program: str, path: Path, copies: int, topic_count: int) -> int:
    corpus = Corpus.load(path)
    if program == "tomotopy":
        create_tomotopy_model(format_word_ids(corpus) * copies, topic_count).train(1, workers=1)
    elif program == "cox":
        model = siyaq.COX(topic_count, senses=Senses.load(path.with_name("senses")))
        model.fit(corpus.take(np.tile(np.arange(len(corpus)), copies)), 2)
    else:
        corpus = replace(corpus, neighbours=None)  # which only the sense models read
        siyaq.LDA(topic_count).fit(corpus.take(np.tile(np.arange(len(corpus)), copies)), 2)
    return read_peak_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="reuters21578")
    parser.add_argument("--topics", nargs="+", type=int, default=[20, 100, 500])
    options = parser.parse_args()
    corpus, spawn_context = (
        build_default_corpus(options.corpus),
        multiprocessing.get_context("spawn"),
    )
    senses = Senses.induce(corpus, threads=2)
    for model in (siyaq.LDA(), siyaq.LDA(sampler="sparse"), siyaq.COX(senses=senses)):
        model.fit(corpus, 2)  # so that compilation is not measured
    with (
        TemporaryDirectory() as directory,
        ProcessPoolExecutor(1, spawn_context, max_tasks_per_child=1) as pool,
    ):
        path = Path(directory, "corpus")
        corpus.save(path)
        senses.save(path.with_name("senses"))

        def measure_bytes_per_token(program: str, topic_count: int) -> str:
            small, large = (
                pool.submit(measure_peak_bytes, program, path, n, topic_count).result()
                for n in COPIES
            )
            return f"{(large - small) / (COPIES[1] - COPIES[0]) / corpus.words.size:.1f}"

        rows = (
            [k, *(measure_bytes_per_token(program, k) for program in PROGRAMS)]
            for k in options.topics
        )
        print_table(["Topics", *(f"{name}, bytes per token" for name in PROGRAMS)], rows)


if __name__ == "__main__":
    main()
