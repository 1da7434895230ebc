"""LDA's time to reach the likelihood that tomotopy and MALLET reach in 200 sweeps.

Siyaq's sweep count increases until its mean over 3 seeds matches that of the faster peer, both on
training and on held-out documents. Its time covers all of `fit`; a peer's covers sampling
alone. Times are medians.
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import siyaq
from benchmarks.harness import build_default_corpus, print_table, time_call
from benchmarks.peers import ALPHA, BETA, PEERS, FitResult
from siyaq.corpus import Corpus
from siyaq.evaluate import held_out
from siyaq.kernels.counting import count_pairs
from siyaq.models.inference import infer_topic_proportions
from siyaq.samplers import priors
from siyaq.utils.ragged import expand_segment_ids

PEER_SWEEPS = 200
SWEEP_COUNTS = [15, 20, 25, 30, 40, 50, 60, 70, 85, 100, 130, 160, 200, 300, 400]
SEEDS = [1, 2, 3]
# No constant was tuned on these.
CORPORA = ["posts/covariates_en_poliblog:2500", "posts/sentiment_en_semeval:12000"]
COLORS = {"tomotopy": "#888", "MALLET": "#c9862b", "Siyaq": "#1f5fa8"}


def split_corpus(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """Return the training documents, and a held-out 10% on which no constant was tuned."""
    folds = np.array_split(corpus.get_content_order(), 10)
    test_documents = folds.pop(4)
    return corpus.take(np.concatenate(folds)), corpus.take(test_documents)


def compute_log_likelihoods(
    train: Corpus, test: Corpus, token_topics: np.ndarray, topic_count: int
) -> np.ndarray:
    """Return the training and held-out log likelihood per token, from `token_topics` alone."""
    token_topics, word_count = token_topics.astype(np.uint16), len(train.vocabulary)
    documents = expand_segment_ids(train.starts, np.int32)
    doc_topic = count_pairs(documents, token_topics, len(train), topic_count)
    word_topic = count_pairs(train.words, token_topics, word_count, topic_count)
    alphas, totals = np.full(topic_count, ALPHA / topic_count), word_topic.sum(axis=0)
    tail_counts, sizes = priors.compute_column_tail_counts(doc_topic, topic_count), [word_count]
    log_joint = priors.compute_document_log_likelihood(tail_counts, train.lengths, alphas)
    log_joint += priors.compute_word_log_likelihood(word_topic, totals[None], np.array(sizes), BETA)
    emissions = (word_topic + BETA) / (totals + word_count * BETA)
    observed, scored = held_out.split_document_halves(test, word_topic.any(axis=1))
    proportions = infer_topic_proportions(observed.words, observed.starts, emissions, alphas)
    test_score = held_out.compute_log_likelihood(scored, proportions, emissions)
    return np.array([log_joint / token_topics.size, test_score])


def fit_siyaq(
    corpus: Corpus, topic_count: int, sweep_count: int, thread_count: int, seed: int
) -> FitResult:
    model = siyaq.LDA(
        topic_count, alpha=ALPHA, beta=BETA, optimize_interval=0, seed=seed, threads=thread_count
    )
    return FitResult(time_call(model.fit, corpus, sweep_count)[0], model.token_topics, [])


def summarize_fits(
    train: Corpus, test: Corpus, fits: list[FitResult], topic_count: int
) -> tuple[float, np.ndarray]:
    """Return the median seconds, and the mean of `compute_log_likelihoods`."""
    scores = [compute_log_likelihoods(train, test, fit.token_topics, topic_count) for fit in fits]
    return float(np.median([fit.seconds for fit in fits])), np.mean(scores, axis=0)


def compare_with_peers(
    train: Corpus,
    test: Corpus,
    topic_count: int,
    thread_count: int,
    score_cache: dict[int, np.ndarray],
    peers: list[str],
) -> tuple[list[str], dict]:
    """Return a row of the table, and each program's log likelihood against time.

    `score_cache` has the scores of the sweep counts tried so far, which threads do not change.
    """
    with TemporaryDirectory() as directory:
        arguments = train, topic_count, PEER_SWEEPS, thread_count, Path(directory)
        peer_fits = {name: PEERS[name](*arguments, SEEDS[0]) for name in peers}
        peer_seconds = {name: fit.seconds for name, fit in peer_fits.items()}
        fastest = min(peers, key=peer_seconds.__getitem__)
        fits = [peer_fits[fastest], *(PEERS[fastest](*arguments, seed) for seed in SEEDS[1:])]
    peer_seconds[fastest], target = summarize_fits(train, test, fits, topic_count)
    curves = {name: fit.trace for name, fit in peer_fits.items()} | {"Siyaq": []}
    fit_siyaq(train, topic_count, 1, thread_count, 0)  # loads the kernels
    for sweep_count in SWEEP_COUNTS:
        if (
            sweep_count != SWEEP_COUNTS[-1]
            and (score_cache.get(sweep_count, target) < target).any()
        ):
            continue
        fits = [fit_siyaq(train, topic_count, sweep_count, thread_count, seed) for seed in SEEDS]
        seconds, scores = summarize_fits(train, test, fits, topic_count)
        score_cache[sweep_count] = scores
        curves["Siyaq"].append((seconds, scores[0]))
        if (scores >= target).all():
            break
    ratio = min(peer_seconds.values()) / seconds
    speedup = f"**{ratio:.1f}**" if (scores >= target).all() else "not reached"
    times = [f"{value:.1f}" for value in peer_seconds.values()] + [f"{seconds:.2f}"]
    score_pairs = [f"{score:.3f} / {peer:.3f}" for score, peer in zip(scores, target, strict=True)]
    return [*times, str(sweep_count), speedup, *score_pairs], curves


def plot_curves(curves_by_title: dict[str, dict], path: Path) -> None:
    import matplotlib.pyplot as plt

    count = len(curves_by_title)
    figure, axes = plt.subplots(
        1, count, figsize=(3.6 * count, 3), squeeze=False, layout="constrained"
    )
    for axis, (title, curves) in zip(axes[0], curves_by_title.items(), strict=True):
        for name, points in curves.items():
            axis.plot(*zip(*points, strict=True), ".-", color=COLORS[name], label=name)
        axis.legend(frameon=False, loc="lower right")
        best = max(points[-1][1] for points in curves.values())
        axis.set(title=title, xlim=0, xlabel="seconds", ylim=(best - 0.35, best + 0.04))
    axes[0, 0].set_ylabel("log likelihood per token")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--topics", nargs="+", type=int, default=[20, 100, 500])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--plot", type=Path, help="an image of the first corpus's curves")
    options = parser.parse_args()
    plots = {}

    def generate_rows() -> Iterator[list]:
        for name in options.corpora:
            train, test = split_corpus(build_default_corpus(name))
            score_caches = {topic_count: {} for topic_count in options.topics}
            for topic_count, thread_count in product(options.topics, options.threads):
                row, curves = compare_with_peers(
                    train, test, topic_count, thread_count, score_caches[topic_count], options.peers
                )
                plots.setdefault(topic_count, (f"{Path(name).name}, {topic_count} topics", curves))
                yield [Path(name).name, topic_count, thread_count, *row]

    times = [f"{name}, s" for name in [*options.peers, "Siyaq"]]
    scores = ["Training, ours / peer's", "Held out, ours / peer's"]
    header = ["Corpus", "Topics", "Threads", *times, "Sweeps", "Times as fast", *scores]
    print_table(header, generate_rows())
    if options.plot:
        plot_curves(dict(plots.values()), options.plot)


if __name__ == "__main__":
    main()
