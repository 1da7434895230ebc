"""Reproduce the document clustering table of Tang's slides, over several seeds and corpora.

    python -m benchmarks.slides [CORPUS ...] [--seeds 10] [--threads 2] [--keep DIRECTORY]
        [--method NAME]

With `--keep`, each fit's result is cached in DIRECTORY, so that an interrupted run resumes.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.harness import get_corpus_path, print_table, read_json_lines
from siyaq import COI, COX, LDA, SEQ
from siyaq.evaluate import clustering_scores, consensus, kmeans_baseline
from siyaq.io.files import write_atomically
from siyaq.senses import Senses
from siyaq.text import preprocess

TOPIC_COUNT = 20
SEEDS_PER_CONSENSUS = 3
SLIDES_PRIORS = {"alpha": 0.5 * TOPIC_COUNT, "beta": 0.1, "optimize_interval": 0}
PUBLISHED_F = {"k-means": 0.501, "LDA, plain": 0.483, "SEQ": 0.491, "COI": 0.597, "COX": 0.612}
PUBLISHED_METHOD = "COX, κ = 1"  # the slowest, so it runs only on the published corpus
METRIC_HEADERS = {
    "precision": "P",
    "recall": "R",
    "f_measure": "F",
    "macro_f": "Macro-F",
    "nmi": "NMI",
}


def create_methods(corpus, threads: int) -> dict[str, Callable[[int], np.ndarray]]:
    """Return, by method name, a function from a seed to the documents' topic proportions."""

    @cache
    def get_senses(min_count: int = 20) -> Senses:
        """Induce once the senses that each fit would otherwise induce again."""
        return Senses.induce(corpus, min_count=min_count, threads=threads)

    def fit_model(model_class, seed: int, **settings) -> np.ndarray:
        return (
            model_class(TOPIC_COUNT, seed=seed, threads=threads, **settings).fit(corpus).doc_topics
        )

    return {
        "k-means": lambda seed: np.eye(TOPIC_COUNT)[kmeans_baseline(corpus, TOPIC_COUNT, seed)],
        "LDA, plain": partial(fit_model, LDA, **SLIDES_PRIORS),
        "LDA, tuned": partial(fit_model, LDA),
        "COX with no senses": lambda seed: fit_model(
            COX, seed, senses=get_senses(corpus.words.size + 1)
        ),
        "SEQ": lambda seed: fit_model(SEQ, seed, senses=get_senses()),
        "COI": lambda seed: fit_model(COI, seed, senses=get_senses()),
        "COX": lambda seed: fit_model(COX, seed, senses=get_senses()),
        PUBLISHED_METHOD: lambda seed: fit_model(COX, seed, senses=get_senses(), kappa=1, eta=0.1),
    }


def load_or_compute(path: Path | None, compute: Callable[[], np.ndarray]) -> np.ndarray:
    if path is None:
        return compute()
    if not path.exists():
        proportions = compute()
        with write_atomically(path) as temporary_path:
            np.save(temporary_path, proportions)
    return np.load(path)


def format_mean_and_deviation(values: list[float]) -> str:
    deviation = f" ± {np.std(values, ddof=1):.3f}" if len(values) > 1 else ""
    return f"{np.mean(values):.3f}{deviation}".replace("0.", ".") if values else ""


def generate_rows(name: str, options: argparse.Namespace) -> Iterator[list[str]]:
    posts = read_json_lines(get_corpus_path(name))
    corpus, rows = preprocess(
        [post["text"] for post in posts], [post.get("language") for post in posts]
    )
    is_modelled = rows.document >= 0
    labels, documents = (
        np.array([post["label"] for post in posts])[is_modelled],
        rows.document[is_modelled],
    )
    for method, fit_model in create_methods(corpus, options.threads).items():
        if method == PUBLISHED_METHOD and name != "reuters20":
            continue
        if options.method not in (None, method):
            continue
        proportions = [
            load_or_compute(
                options.keep and options.keep / f"{Path(name).name} {method} {seed}.npy",
                partial(fit_model, seed),
            )
            for seed in range(1, options.seeds + 1)
        ]
        seed_scores = [
            clustering_scores(labels, doc_topics.argmax(axis=1)[documents])
            for doc_topics in proportions
        ]
        groups = (
            proportions[start : start + SEEDS_PER_CONSENSUS]
            for start in range(0, len(proportions) - SEEDS_PER_CONSENSUS + 1, SEEDS_PER_CONSENSUS)
        )
        consensus_scores = [
            clustering_scores(labels, consensus(group, TOPIC_COUNT)[documents]) for group in groups
        ]
        published = PUBLISHED_F.get(method) if name == "reuters20" else None
        yield [
            method,
            format_mean_and_deviation([published] if published else []),
            *(
                format_mean_and_deviation([scores[key] for scores in seed_scores])
                for key in METRIC_HEADERS
            ),
            *(
                format_mean_and_deviation([scores[key] for scores in consensus_scores])
                for key in ("f_measure", "nmi")
            ),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["reuters20", "bbc", "sanad"])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--method", help="the name of the only table row to measure")
    options = parser.parse_args()
    for name in options.corpora:
        print(
            f"\n{name}, {TOPIC_COUNT} topics, mean ± standard deviation of {options.seeds} seeds\n"
        )
        header = ["", "Slides' F", *METRIC_HEADERS.values(), "Consensus F", "Consensus NMI"]
        print_table(header, generate_rows(name, options))


if __name__ == "__main__":
    main()
