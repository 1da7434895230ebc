"""Benchmark sense induction against tomotopy's HDPModel, and the sense models' time and scaling.

    python -m benchmarks.senses [senseval] [peer] [chain] [scale]

`senseval` scores the senses. The others are timed, so run them on an idle machine.
"""

import argparse
import tracemalloc
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.metrics import adjusted_rand_score, v_measure_score

from benchmarks.harness import (
    build_default_corpus,
    get_data_directory,
    print_table,
    read_json_lines,
    time_call,
)
from siyaq import COI, COX, SEQ, Corpus, induce_senses
from siyaq.senses import Senses
from siyaq.senses.contexts import DEFAULT_WINDOW, extract_contexts
from siyaq.senses.features import extract_features
from siyaq.text import preprocess
from siyaq.text.pruning import Pruning

SEEDS = range(1, 11)
PEER_SWEEPS = 100
PEER_DOCUMENT_COUNT = 1_000
PLACEHOLDER = "thewordsought"


def load_shuffled_senseval() -> dict[str, list[dict]]:
    rows = read_json_lines(get_data_directory() / "senses/senseval.jsonl.gz")
    np.random.default_rng(0).shuffle(rows)
    rows_by_word = defaultdict(list)
    for row in rows:
        rows_by_word[row["word"]].append(row)
    return dict(sorted(rows_by_word.items()))


def get_contexts(rows: list[dict]) -> list[tuple[list[str], int]]:
    return [(row["tokens"], row["position"]) for row in rows]


def score_senses(rows: list[dict], predicted: list[int]) -> list[float]:
    """Score all contexts, and then the odd-indexed ones, which were held out from tuning."""
    true_senses = [row["sense"] for row in rows]
    subsets = (true_senses, predicted), (true_senses[1::2], predicted[1::2])
    metrics = [
        metric(*subset) for subset in subsets for metric in (v_measure_score, adjusted_rand_score)
    ]
    return [*metrics, len(set(predicted))]


def induce_from_corpus(rows: list[dict], seed: int) -> list[int]:
    """Induce senses as the workflow does, from raw text. A placeholder marks the word."""
    texts = [
        " ".join([*tokens[:position], PLACEHOLDER, *tokens[position + 1 :]])
        for tokens, position in get_contexts(rows)
    ]
    corpus, row_table = preprocess(texts, ["en"] * len(texts), pruning=Pruning(max_share=1.0))
    word_id = corpus.vocabulary.terms.index(PLACEHOLDER)
    senses = Senses.induce(corpus, min_count=len(corpus), seed=seed)
    by_document = senses.predict_types(corpus)[corpus.words == word_id]
    return np.where(
        row_table.document >= 0, by_document[row_table.document], by_document[0]
    ).tolist()


def benchmark_senseval() -> None:
    words = load_shuffled_senseval()
    scores_by_word = {
        word: [score_senses(rows, induce_senses(get_contexts(rows), seed)) for seed in SEEDS]
        for word, rows in words.items()
    }
    scores_by_word["mean"] = np.mean(list(scores_by_word.values()), axis=0)
    by_seed = (
        [score_senses(rows, induce_from_corpus(rows, seed)) for rows in words.values()]
        for seed in SEEDS
    )
    scores_by_word["mean, by the `senses` rule"] = np.mean(list(by_seed), axis=1)
    print_table(
        ["Word", "V-measure", "Adjusted Rand", "V, unseen half", "Rand, unseen half", "Senses"],
        (
            [word, *(f"{c.mean():.3f} ± {c.std(ddof=1):.3f}" for c in np.transpose(values))]
            for word, values in scores_by_word.items()
        ),
    )


def convert_to_documents(
    starts: np.ndarray, features: np.ndarray, _: np.ndarray
) -> list[list[str]]:
    return [list(map(str, context)) for context in np.split(features, starts[1:-1])]


def induce_with_tomotopy(documents: list[list[str]], sweep_count: int) -> list[int]:
    import tomotopy

    model = tomotopy.HDPModel(initial_k=8, alpha=0.1, eta=0.5, gamma=1.0, seed=1)
    for document in documents:
        model.add_doc(document or ["nothing"])
    model.train(sweep_count, workers=1)
    return [int(np.argmax(doc.get_topic_dist())) for doc in model.docs]


def generate_peer_rows() -> Iterator[list[object]]:
    words = list(load_shuffled_senseval().values())
    induce_senses(get_contexts(words[0][:50]))

    def measure_method(name: str, induce, inputs: list) -> list[object]:
        seconds, predicted = time_call(lambda: [induce(word_input) for word_input in inputs])
        v_measure, rand, *_, sense_count = np.mean(
            list(map(score_senses, words, predicted, strict=True)), axis=0
        )
        return [
            "Senseval",
            name,
            f"{seconds:.2f}",
            f"{v_measure:.3f}",
            f"{rand:.3f}",
            f"{sense_count:.1f}",
        ]

    yield measure_method("Siyaq", induce_senses, [get_contexts(rows) for rows in words])
    # tomotopy gets Siyaq's features; only Siyaq's time includes extracting them.
    inputs = [convert_to_documents(*extract_features(get_contexts(rows))) for rows in words]
    for sweep_count in (PEER_SWEEPS, 5 * PEER_SWEEPS):
        yield measure_method(
            f"tomotopy, {sweep_count} sweeps",
            partial(induce_with_tomotopy, sweep_count=sweep_count),
            inputs,
        )

    corpus = build_default_corpus("reuters20").take(np.arange(PEER_DOCUMENT_COUNT))
    frequencies = np.bincount(corpus.words, minlength=len(corpus.vocabulary))
    corpus_contexts = extract_contexts(corpus, frequencies * (frequencies >= 20), DEFAULT_WINDOW)
    inputs = [
        convert_to_documents(*corpus_contexts.select_word(word_id))
        for word_id in np.flatnonzero(frequencies >= 20)
    ]
    task = f"{len(inputs)} words of {PEER_DOCUMENT_COUNT:,} Reuters stories"
    Senses.induce(corpus.take(np.arange(100)))
    yield [task, "Siyaq", f"{time_call(Senses.induce, corpus)[0]:.2f}", "", "", ""]
    seconds, _ = time_call(
        lambda: [induce_with_tomotopy(word_input, PEER_SWEEPS) for word_input in inputs]
    )
    yield [task, f"tomotopy, {PEER_SWEEPS} sweeps", f"{seconds:.2f}", "", "", ""]


def benchmark_peer() -> None:
    print_table(
        ["One thread", "", "Seconds", "V-measure", "Adjusted Rand", "Senses"], generate_peer_rows()
    )


def warm_up_kernels(corpus: Corpus) -> Corpus:
    for model_class in (SEQ, COI, COX):
        model_class().fit(corpus.take(np.arange(200)), 10)
    return corpus


def benchmark_chain() -> None:
    corpus = warm_up_kernels(build_default_corpus("reuters20"))
    seconds, senses = time_call(Senses.induce, corpus, threads=2)
    rows = [["induction", f"{seconds:.1f}", ""]]
    for model_class in (SEQ, COI, COX):
        seconds, model = time_call(model_class(senses=senses, threads=2).fit, corpus)
        is_same_topic = model.transform(corpus).argmax(axis=1) == model.doc_topics.argmax(axis=1)
        rows.append([model_class.name, f"{seconds:.1f}", f"{is_same_topic.mean():.1%}"])
    print_table(["reuters20, two threads", "Seconds", "Top topic inferred again"], rows)


def benchmark_scaling() -> None:
    full_corpus = warm_up_kernels(build_default_corpus("sanad"))

    def measure_subset(divisor: int) -> list[object]:
        corpus = full_corpus.take(np.arange(len(full_corpus) // divisor))
        induction_seconds, senses = time_call(Senses.induce, corpus, threads=2)
        training_seconds, _ = time_call(COX(senses=senses, threads=2).fit, corpus, 30)
        tracemalloc.start()
        COX(senses=senses, threads=2).fit(corpus, 3)
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return [
            f"{corpus.words.size:,}",
            f"{induction_seconds:.1f}",
            f"{training_seconds:.2f}",
            round(peak_bytes / 1e6),
        ]

    header = ["Tokens of sanad", "Induction, s", "30 sweeps of COX, s", "COX's peak MB"]
    print_table(header, map(measure_subset, (16, 4, 1)))


def main() -> None:
    parts = {
        "senseval": benchmark_senseval,
        "peer": benchmark_peer,
        "chain": benchmark_chain,
        "scale": benchmark_scaling,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    for name in parser.parse_args().parts or parts:
        parts[name]()
        print()


if __name__ == "__main__":
    main()
