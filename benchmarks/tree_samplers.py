"""The tree's samplers on English and Chinese news: likelihood, time per sweep, and total time.

    python -m benchmarks.tree_samplers [--corpus ecnews] [--topics 20 100] [--sweeps 500]

Redraws figures 7 to 9 of Hu, Boyd-Graber and Resnik's report in docs/methods/tree_samplers.png.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from benchmarks.harness import build_default_corpus, print_table
from siyaq.corpus import Corpus
from siyaq.lexicon.linking import find_links
from siyaq.lexicon.links import Links
from siyaq.models.tree import Tree

SAMPLERS = ("naive", "fast", "fast-est", "vector")
SWEEPS_PER_ROUND = 20
SEEDS = (1, 2, 3)


class SamplerTrace(NamedTuple):
    seconds: list[float]  # CPU time of each sweep
    likelihoods: list[float]  # per token, after each round


def compare_samplers(
    corpus: Corpus, links: Links, topic_count: int, sweep_count: int
) -> dict[str, SamplerTrace]:
    """Interleave the samplers, so that variation in the machine's load affects all equally."""
    models = {name: Tree(topic_count, links=links, sampler=name) for name in SAMPLERS}
    for model in models.values():
        model.fit(corpus, 1)  # compiles its kernel
    samplers = {
        name: model._create_sampler(corpus, np.arange(len(corpus)))
        for name, model in models.items()
    }
    traces = {name: SamplerTrace([], []) for name in SAMPLERS}
    for first_sweep in range(0, sweep_count, SWEEPS_PER_ROUND):
        for name, sampler in samplers.items():
            for sweep_index in range(first_sweep, first_sweep + SWEEPS_PER_ROUND):
                start_time = time.process_time()
                sampler.run_sweep(sweep_index, 0)  # 0 rounds off the annealing
                traces[name].seconds.append(time.process_time() - start_time)
            traces[name].likelihoods.append(
                sampler.compute_log_likelihood() / sampler.lengths.sum()
            )
    return traces


def compare_default_fits(corpus: Corpus, links: Links, topic_count: int) -> Iterator[list]:
    """Yield the final likelihoods of whole fits, with annealing and estimated priors."""
    for name in ("naive", "vector"):
        models = (Tree(topic_count, links=links, sampler=name, seed=seed) for seed in SEEDS)
        _, seconds, likelihood = np.mean([model.fit(corpus).trace[-1] for model in models], axis=0)
        yield [topic_count, f"`{name}`", f"{likelihood:.3f}", f"{seconds:.1f}"]


def plot_results(results: dict[int, dict[str, SamplerTrace]], path: Path) -> None:
    figure = Figure((10, 2.7 * len(results)), layout="constrained")
    rows = figure.subplots(len(results), 3, squeeze=False)
    for axes, (topic_count, traces) in zip(rows, results.items(), strict=True):
        for name, trace in traces.items():
            rounds = np.reshape(trace.seconds, (-1, SWEEPS_PER_ROUND))
            sweeps = SWEEPS_PER_ROUND * np.arange(1, len(rounds) + 1)
            axes[0].plot(sweeps, trace.likelihoods, label=name)
            axes[1].plot(sweeps, 1000 * rounds.mean(axis=1))
            axes[2].plot(sweeps, rounds.sum(axis=1).cumsum())
        titles = "log likelihood per token", "milliseconds per sweep", "total seconds"
        for axis, title in zip(axes, titles, strict=True):
            axis.set_title(f"{topic_count} topics: {title}", fontsize=10)
            axis.set_xlabel("sweep")
        axes[1].set_ylim(bottom=0)
    rows[0, 0].legend(frameon=False)
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="ecnews")
    parser.add_argument("--topics", type=int, nargs="+", default=[20, 100])
    parser.add_argument("--sweeps", type=int, default=500)
    parser.add_argument("--picture", type=Path, default=Path("docs/methods/tree_samplers.png"))
    parser.add_argument(
        "--defaults", action="store_true", help="compare whole default fits instead"
    )
    options = parser.parse_args()
    corpus = build_default_corpus(options.corpus)
    links = find_links(corpus)
    if options.defaults:
        rows = (row for k in options.topics for row in compare_default_fits(corpus, links, k))
        print_table(["Topics", "Sampler", "Log likelihood", "Seconds"], rows)
        return
    results = {k: compare_samplers(corpus, links, k, options.sweeps) for k in options.topics}
    print_table(
        ["Topics", "Sampler", "Log likelihood", "Seconds", "Times as fast as naive"],
        (
            [
                topic_count,
                f"`{name}`",
                f"{trace.likelihoods[-1]:.3f}",
                f"{sum(trace.seconds):.1f}",
                f"{sum(traces['naive'].seconds) / sum(trace.seconds):.2f}",
            ]
            for topic_count, traces in results.items()
            for name, trace in traces.items()
        ),
    )
    plot_results(results, options.picture)


if __name__ == "__main__":
    main()
