"""Measure the comparisons, trends and effects.

calibration  findings and coverage in random groups, and the power to find a doubled topic
length       findings between whole and shortened articles
seeds        findings that another seed reverses
speed        time and memory for 1 million synthetic posts
"""

import argparse
import resource
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

import siyaq
from benchmarks.harness import get_corpus_path, get_data_directory, print_table, read_json_lines
from siyaq.analysis.statistics.comparisons import build_comparison_table, compare_groups
from siyaq.analysis.statistics.effects import estimate_effects
from siyaq.analysis.statistics.facets import find_facets
from siyaq.analysis.statistics.prevalence import (
    Prevalence,
    align_seed,
    compute_prevalence,
    encode_main_topics,
)
from siyaq.analysis.statistics.trends import estimate_trends
from siyaq.models.base import BaseTopicModel
from siyaq.models.results import count_modelled_tokens
from siyaq.text import preprocess

GROUP_SIZES = (5, 10, 30, 100, 1000, 5000)
PLANTED_GROUP_SIZE = 1000
SHORT_WORD_COUNT = 30


def fit_models(
    texts: list[str], models: Sequence[BaseTopicModel]
) -> Iterator[tuple[Prevalence, np.ndarray]]:
    """Yield each model's prevalence, and its proportions, which include the prior."""
    corpus, rows = preprocess(texts)
    languages = np.unique(corpus.languages, return_inverse=True)[1]
    documents = np.maximum(rows.document, -1)
    for model in models:
        proportions = model.fit(corpus).doc_topics[documents] * (documents >= 0)[:, None]
        values = compute_prevalence(
            model, proportions, count_modelled_tokens(model, corpus)[documents]
        )
        prevalence = Prevalence(values, documents=documents, languages=languages[documents])
        yield prevalence, proportions


def simulate_null(prevalence: Prevalence, group_size: int, trial_count: int) -> str:
    """Return how many random groups have a finding, and how many intervals contain 0."""
    rng, findings, coverages = np.random.default_rng(group_size), [], []
    rows = np.flatnonzero(prevalence.has_topic)
    group_count = min(len(rows) // group_size, 100)
    while len(findings) < trial_count:
        codes = np.full(len(prevalence.has_topic), -1)
        codes[rows] = np.minimum(rng.permutation(len(rows)) // group_size, group_count)
        result = compare_groups(prevalence, codes, group_count + 1)
        findings += result.direction[:-1].any(axis=1).tolist()
        coverages.append(((result.ci_low <= 0) & (result.ci_high >= 0))[:-1].mean())
    return f"{np.mean(findings):.1%}, {np.mean(coverages):.1%}"


def simulate_doubling(prevalence: Prevalence, trial_count: int) -> tuple[str, str]:
    """Resample a group in which the topic nearest to 5% is doubled, and 4,000 other posts."""
    rng = np.random.default_rng(0)
    population = prevalence.select_rows(np.flatnonzero(prevalence.has_topic))
    values, post_count = population.values, population.values.shape[0]
    shares = values.sum(axis=0) / post_count
    topic = np.abs(shares - 0.05).argmin()
    column = values[:, [topic]].toarray()[:, 0]
    weights = 1 + (column - shares[topic]) * shares[topic] / column.var()
    weights /= weights.sum()
    expected = weights @ values - shares
    codes, found, covered = (np.arange(5 * PLANTED_GROUP_SIZE) >= PLANTED_GROUP_SIZE) * 1, [], []
    for _ in range(trial_count):
        group = rng.choice(post_count, PLANTED_GROUP_SIZE, p=weights)
        rows = np.append(group, rng.choice(post_count, 4 * PLANTED_GROUP_SIZE))
        result = compare_groups(replace(population.select_rows(rows), documents=None), codes, 2)
        found.append(result.direction[0, topic] > 0)
        covered.append((result.ci_low[0] <= expected) & (expected <= result.ci_high[0]))
    return f"{shares[topic]:.1%}", f"{np.mean(found):.0%}, {np.mean(covered):.1%}"


def measure_calibration(trial_count: int) -> None:
    posts = read_json_lines(get_data_directory() / "posts/topics_mixed.jsonl.gz")
    models = siyaq.Mixture(), siyaq.LDA(topics=20), siyaq.LDA(topics=100)
    fits = fit_models([post["text"] for post in posts], models)
    rows = (
        [
            f"`{model.name}`, {model.topics}",
            *(simulate_null(prevalence, size, trial_count) for size in GROUP_SIZES),
            *simulate_doubling(prevalence, trial_count // 5),
        ]
        for model, (prevalence, _) in zip(models, fits, strict=True)
    )
    print_table(["Model, topics", *map(str, GROUP_SIZES), "Topic", "Doubled"], rows)


def measure_length_bias() -> None:
    """Cut a random half of the articles to a sample of their words, which keeps the subjects."""
    rng = np.random.default_rng(0)
    texts = [post["text"] for post in read_json_lines(get_corpus_path("bbc"))]
    codes = rng.permutation(len(texts)) % 2
    for index in np.flatnonzero(codes):
        texts[index] = " ".join(rng.permutation(texts[index].split())[:SHORT_WORD_COUNT])
    models = siyaq.Mixture(), siyaq.LDA(topics=20), siyaq.LDA(topics=20, optimize_interval=0)
    rows = []
    for model, (prevalence, proportions) in zip(models, fit_models(texts, models), strict=True):
        rows.append([model.name, model.topics, model.settings.get("optimize_interval", "")])
        for values in csr_array(proportions), prevalence.values:
            result = compare_groups(replace(prevalence, values=values), codes, 2)
            largest = 100 * np.abs(result.difference).max()
            rows[-1].append(f"{np.count_nonzero(result.direction[0])}, {largest:.1f} points")
    print_table(["Model", "Topics", "optimize_interval", "Proportions", "Prevalence"], rows)


def measure_seed_agreement() -> None:
    """Count the differences between languages that one seed finds and another reverses."""
    texts = [post["text"] for post in read_json_lines(get_corpus_path("bbc_sanad"))]
    seeds = [fit[0] for fit in fit_models(texts, [siyaq.Concept(20, seed=s) for s in (1, 2, 3)])]
    rows = []
    for index, prevalence in enumerate(seeds):
        others = [align_seed(prevalence.values, s.values) for s in seeds if s is not prevalence]
        results = [
            compare_groups(replace(prevalence, **fields), prevalence.languages, 2).direction[0]
            for fields in ({}, {"replicates": others}, *({"values": v} for v in others))
        ]
        rows.append([index + 1])
        for directions in results[:2]:
            reversed_count = (directions * np.array(results[2:]) < 0).any(axis=0).sum()
            rows[-1].append(f"{np.count_nonzero(directions)}, {reversed_count}")
    print_table(["Seed", "Alone: found, reversed", "With the others: found, reversed"], rows)


def measure_speed(post_count: int) -> None:
    """Use 500 topics, 3 languages, a year of dates, an author for 10 posts, and 30% copies."""
    rng = np.random.default_rng(0)
    documents = rng.integers(int(1.3 * post_count), size=post_count)
    authors = rng.integers(post_count // 10, size=post_count)
    topics, languages = documents % 500, documents // 500 % 3
    languages = np.where(topics < 250, topics % 3, languages)
    values = encode_main_topics(topics, 500)
    prevalence = Prevalence(values, None, documents, authors, languages)
    dates = np.datetime64("2024-01-01T00:00:00") + rng.integers(365 * 86400, size=post_count)
    outlets = np.array(list("abcde"))[authors % 5]
    covariates = pa.table({"language": languages, "date": dates, "outlet": outlets})

    def compare_and_trend() -> None:
        facets = find_facets(covariates)
        build_comparison_table(prevalence, facets)
        estimate_trends(prevalence, facets[1])

    def regress() -> None:
        estimate_effects(prevalence, covariates, ["outlet + bs(date, df=5)"])

    rows = []
    for name, function in ("Comparisons and trends", compare_and_trend), ("Effects", regress):
        start_time = time.process_time()
        function()
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        rows.append([name, f"{time.process_time() - start_time:.1f}", f"{peak_mb:.0f}"])
    print_table(["Step", "Processor seconds", "Peak MB so far"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=["calibration", "length", "seeds", "speed"])
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--posts", type=int, default=1_000_000)
    arguments = parser.parse_args()
    match arguments.part:
        case "calibration":
            measure_calibration(arguments.trials)
        case "length":
            measure_length_bias()
        case "seeds":
            measure_seed_agreement()
        case "speed":
            measure_speed(arguments.posts)
