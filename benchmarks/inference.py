"""Inference time against tomotopy and MALLET, on 1 thread, at equal held-out likelihood.

Each peer trains a model and infers topic proportions from the first halves of held-out documents,
which then predict the second halves. Siyaq infers under the same model. The peer gets the fewest
sweeps that score as well, or else its default of 100.
"""

import argparse
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import siyaq
from benchmarks import peers
from benchmarks.harness import (
    build_default_corpus,
    get_corpus_path,
    print_table,
    read_json_lines,
    time_call,
)
from siyaq.corpus import Corpus
from siyaq.evaluate import held_out
from siyaq.kernels.counting import count_pairs
from siyaq.models.inference import infer_topic_proportions

TRAINING_SWEEPS = 50
SWEEP_COUNTS = [5, 10, 20, 50, 100]


class TrainedPeer(NamedTuple):
    token_topics: np.ndarray
    infer_proportions: Callable[[int], tuple[float, np.ndarray]]  # sweeps → seconds, proportions


def train_tomotopy(
    train: Corpus, observed: Corpus, topic_count: int, _directory: Path
) -> TrainedPeer:
    model = peers.create_tomotopy_model(peers.format_word_ids(train), topic_count)
    model.train(TRAINING_SWEEPS, workers=1)

    def infer_proportions(sweep_count: int) -> tuple[float, np.ndarray]:
        documents = [model.make_doc(words) for words in peers.format_word_ids(observed)]
        seconds, (proportions, _) = time_call(model.infer, documents, sweep_count, workers=1)
        return seconds, np.array(proportions)

    token_topics = np.concatenate([document.topics for document in model.docs])
    return TrainedPeer(token_topics, infer_proportions)


def train_mallet(train: Corpus, observed: Corpus, topic_count: int, directory: Path) -> TrainedPeer:
    inferencer_path, output_path = directory / "inferencer", directory / "proportions.txt"
    fit = peers.fit_mallet(
        train, topic_count, TRAINING_SWEEPS, 1, directory, inferencer_filename=inferencer_path
    )
    input_path = peers.import_mallet_corpus(
        observed, directory / "new.mallet", use_pipe_from=directory / "train.mallet"
    )

    def time_inference(sweep_count: int) -> float:
        return time_call(
            peers.run_mallet,
            "infer-topics",
            random_seed=1,
            inferencer=inferencer_path,
            input=input_path,
            output_doc_topics=output_path,
            num_iterations=sweep_count,
            burn_in=sweep_count // 5,
            sample_interval=1,
        )[0]

    overhead = min(time_inference(0) for _ in range(3))  # JVM start-up and I/O are not counted

    def infer_proportions(sweep_count: int) -> tuple[float, np.ndarray]:
        seconds = time_inference(sweep_count) - overhead
        return seconds, np.loadtxt(output_path, usecols=range(2, topic_count + 2))

    return TrainedPeer(fit.token_topics, infer_proportions)


def compare_with_peers(corpus_name: str, topic_count: int) -> Iterator[list]:
    train, test = held_out.split_train_test(build_default_corpus(corpus_name), 0.5)
    is_known = np.bincount(train.words, minlength=len(train.vocabulary)) > 0
    scorable_documents = np.flatnonzero(held_out.split_document_halves(test, is_known)[0].lengths)
    observed, scored = held_out.split_document_halves(test.take(scorable_documents), is_known)
    alphas = np.full(topic_count, peers.ALPHA / topic_count)
    for peer_name, train_peer in (("tomotopy", train_tomotopy), ("mallet", train_mallet)):
        with TemporaryDirectory() as directory:
            peer = train_peer(train, observed, topic_count, Path(directory))
            token_topics = peer.token_topics.astype(np.uint16)
            counts = count_pairs(train.words, token_topics, is_known.size, topic_count)
            emissions = (counts + peers.BETA) / (counts + peers.BETA).sum(axis=0)
            arguments = observed.words, observed.starts, emissions, alphas
            runs = [time_call(infer_topic_proportions, *arguments) for _ in range(3)]
            seconds = statistics.median(run_seconds for run_seconds, _ in runs)
            score = held_out.compute_log_likelihood(scored, runs[0][1], emissions)
            for sweep_count in SWEEP_COUNTS:
                peer_seconds, proportions = peer.infer_proportions(sweep_count)
                peer_score = held_out.compute_log_likelihood(scored, proportions, emissions)
                if peer_score >= score:
                    break
        times = f"{peer_seconds:.2f}", f"{seconds:.3f}", f"**{peer_seconds / seconds:.1f}**"
        yield [topic_count, peer_name, sweep_count, *times, f"{score:.3f} / {peer_score:.3f}"]


def measure_raw_text_inference(corpus_name: str, topic_count: int) -> str:
    texts = [post["text"] for post in read_json_lines(get_corpus_path(corpus_name))]
    corpus = build_default_corpus(corpus_name)
    model = siyaq.LDA(topic_count, threads=2).fit(corpus)
    agreement = np.mean(model.transform(corpus).argmax(axis=1) == model.doc_topics.argmax(axis=1))
    latency = statistics.median(time_call(model.infer, [text])[0] for text in texts[:200])
    return (
        f"{topic_count} topics: top topic as in training for {agreement:.1%}; "
        f"1 raw text in {latency * 1e3:.1f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="reuters21578")
    parser.add_argument("--topics", nargs="+", type=int, default=[20, 100])
    options = parser.parse_args()
    header = ["Topics", "Peer", "Its sweeps", "Peer, s", "Siyaq, s", "Times as fast"]
    rows = (row for k in options.topics for row in compare_with_peers(options.corpus, k))
    print_table([*header, "Held out, ours / peer's"], rows)
    for topic_count in options.topics:
        print(measure_raw_text_inference(options.corpus, topic_count))


if __name__ == "__main__":
    main()
