"""The cost of a sweep of `concept` relative to LDA's, on the same tokens and 1 thread.

    python -m benchmarks.concept_sweep [CORPUS ...] [--topics 20 100]

Both run plain sweeps after a burn-in. The time of `concept` includes its resampling of paths.
"""

import argparse

import numpy as np

from benchmarks.harness import build_default_corpus, print_table, time_call
from siyaq.corpus import Corpus
from siyaq.models.concept import Concept
from siyaq.models.lda import LDA
from siyaq.samplers.paths import PATH_RESAMPLING_INTERVAL

ROUNDS = 3  # the first is for burn-in and compilation


def measure_sweeps(corpus: Corpus, topic_count: int) -> list[str]:
    models = LDA(topic_count), Concept(topic_count)
    samplers = [model._create_sampler(corpus, np.arange(len(corpus))) for model in models]
    seconds = np.zeros((ROUNDS, len(samplers)))
    for round_index in range(ROUNDS):
        first_sweep = round_index * PATH_RESAMPLING_INTERVAL
        for column, sampler in enumerate(samplers):
            for sweep_index in range(first_sweep, first_sweep + PATH_RESAMPLING_INTERVAL):
                seconds[round_index, column] += time_call(sampler.run_sweep, sweep_index, 0)[0]
    lda_ms, concept_ms = 1000 * seconds[1:].mean(axis=0) / PATH_RESAMPLING_INTERVAL
    return [f"{lda_ms:.2f}", f"{concept_ms:.2f}", f"{concept_ms / lda_ms:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["bbc_sanad", "ecnews", "ntrex"])
    parser.add_argument("--topics", type=int, nargs="+", default=[20, 100])
    options = parser.parse_args()
    corpora = {name: build_default_corpus(name) for name in options.corpora}
    rows = (
        [name, topic_count, *measure_sweeps(corpus, topic_count)]
        for name, corpus in corpora.items()
        for topic_count in options.topics
    )
    print_table(["Corpus", "Topics", "LDA, ms", "`concept`, ms", "Ratio"], rows)


if __name__ == "__main__":
    main()
