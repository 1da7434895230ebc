"""Measure the wall-clock time of `siyaq run` on 2 cores.

mallet   raw text to a 100-topic model, against MALLET's import and 1,000 optimised sweeps
posts    100,000 and a million short posts, from a file to a 100-topic model
tokens   about 100 million tokens, from a file to a 100-topic model
first    10,000 short posts, with and without compiled kernels
demo     the demo with warm caches, and a second run of it
steps    each step of a run through `export`: of the demo, Reuters-21578 and 100,000 short posts
"""

import argparse
import json
import random
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import siyaq
from benchmarks.harness import (
    RUN_COMMAND,
    get_corpus_path,
    measure_command,
    print_table,
    read_json_lines,
    time_call,
)
from benchmarks.peers import run_mallet
from benchmarks.preprocessing import generate_short_posts, read_job_seconds
from siyaq.corpus import Corpus
from siyaq.evaluate import clustering_scores
from siyaq.evaluate.coherence import npmi
from siyaq.text.terms import compute_term

TOPIC_COUNT = 100
MALLET_CORPORA = ("bbc", "reuters21578")
PYTHON_SCRIPT = f"""
import json, siyaq
from siyaq.text import preprocess
corpus, _ = preprocess([json.loads(line)["text"] for line in open("posts.jsonl", encoding="utf-8")])
siyaq.LDA({TOPIC_COUNT}, threads=2).fit(corpus).save("model")
"""
TOTAL_LABEL = "Whole run, on two cores"


def write_run_inputs(texts: Iterable[str], directory: Path) -> list[str]:
    """Create `directory` with the posts and a config, and return the config's arguments."""
    directory.mkdir()
    with (directory / "posts.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
    config = {"name": "run", "source": {"path": "posts.jsonl"}, "topics": [TOPIC_COUNT]}
    (directory / "config.yaml").write_text(json.dumps(config))
    return ["--configfile", "config.yaml"]


def measure_training(texts: Iterable[str], directory: Path) -> tuple[float, float, Corpus]:
    """Return the seconds, peak megabytes and corpus of a training run."""
    seconds, megabytes = measure_command(
        [*RUN_COMMAND, "train", *write_run_inputs(texts, directory)], directory
    )
    return seconds, megabytes, Corpus.load(directory / "results/run/preprocess/corpus")


def compare_with_mallet(name: str, directory: Path) -> Iterator[list[str]]:
    directory.mkdir()
    posts = read_json_lines(get_corpus_path(name))
    siyaq_seconds, _, corpus = measure_training(
        (post["text"] for post in posts), directory / "siyaq"
    )
    python_seconds = measure_command([sys.executable, "-c", PYTHON_SCRIPT], directory / "siyaq")[0]
    model_directory = directory / f"siyaq/results/run/models/lda/k{TOPIC_COUNT}/seed1"
    siyaq_words = np.argsort(-siyaq.load(model_directory / "model").word_topic, axis=0)[:10].T
    siyaq_proportions = (
        pd.read_parquet(model_directory / "doc_topics.parquet").filter(like="topic_").to_numpy()
    )

    text_path, instances_path, keys_path, doc_topics_path = (
        directory / name for name in ("text", "instances", "keys", "doc_topics")
    )
    text_path.write_text(
        "".join(f"{n} x {' '.join(post['text'].split())}\n" for n, post in enumerate(posts))
    )
    import_options = {"keep_sequence": "true", "remove_stopwords": "true"}
    train_options = {
        "num_topics": TOPIC_COUNT,
        "optimize_interval": 10,
        "num_threads": 2,
        "random_seed": 1,
    }
    output_options = {
        "output_topic_keys": keys_path,
        "output_doc_topics": doc_topics_path,
        "num_top_words": 30,
    }
    mallet_seconds = time_call(
        run_mallet, "import-file", input=text_path, output=instances_path, **import_options
    )[0]
    mallet_seconds += time_call(
        run_mallet, "train-topics", input=instances_path, **train_options, **output_options
    )[0]

    # Map MALLET's top words to Siyaq's terms, so that both are scored on the same corpus.
    word_index, mallet_words = corpus.vocabulary.build_word_index(), []
    for line in keys_path.read_text().splitlines():
        word_ids = (word_index.get(("en", compute_term(word, "en"))) for word in line.split()[2:])
        mallet_words.append(np.array([n for n in dict.fromkeys(word_ids) if n is not None], int))
    mallet_proportions = np.loadtxt(doc_topics_path, usecols=range(2, TOPIC_COUNT + 2))
    label_lists = (post["topics"] if "topics" in post else [post["label"]] for post in posts)
    labels = np.array([values[0] if len(values) == 1 else "" for values in label_lists])
    is_scored = (labels != "") & ~np.isnan(siyaq_proportions[:, 0])

    def format_row(program: str, seconds: float, words: list, proportions: np.ndarray) -> list[str]:
        nmi = clustering_scores(labels[is_scored], proportions[is_scored].argmax(axis=1))["nmi"]
        scores = npmi(corpus, words).mean(), nmi
        return [
            name,
            program,
            f"{seconds:.1f}",
            f"{mallet_seconds / seconds:.1f}",
            *(f"{x:.3f}" for x in scores),
        ]

    yield format_row("MALLET", mallet_seconds, mallet_words, mallet_proportions)
    for program, seconds in ("`siyaq run`", siyaq_seconds), ("Python", python_seconds):
        yield format_row(program, seconds, list(siyaq_words), siyaq_proportions)  # the same model


def benchmark_against_mallet(directory: Path) -> None:
    measure_command([*RUN_COMMAND, "train", "--config", "models=[lda]"], directory)  # compiles
    rows = (row for name in MALLET_CORPORA for row in compare_with_mallet(name, directory / name))
    print_table(["Corpus", "Program", "Seconds", "Times as fast", "Coherence", "NMI"], rows)


def benchmark_first_run(directory: Path) -> None:
    arguments = write_run_inputs(generate_short_posts(10_000), directory := directory / "run")

    def measure_runs(topics: str) -> list[str]:
        seconds = []
        with TemporaryDirectory() as cache_directory:
            command = ["env", f"NUMBA_CACHE_DIR={cache_directory}", *RUN_COMMAND, *arguments]
            for _ in range(2):
                seconds.append(measure_command([*command, "--config", topics], directory)[0])
                shutil.rmtree(directory / "results")
        return [f"`{topics}`", *(f"{value:.1f}" for value in seconds)]

    rows = map(measure_runs, ("topics=auto", f"topics={TOPIC_COUNT}"))
    print_table(["Setting", "With no compiled kernel, s", "Warm, s"], rows)


def benchmark_scaling(directory: Path, inputs: dict[str, Iterable[str]]) -> None:
    def generate_rows() -> Iterator[list[str]]:
        for name, texts in inputs.items():
            seconds, megabytes, corpus = measure_training(texts, directory / name)
            yield [name, f"{corpus.words.size:,}", f"{seconds:.0f}", f"{megabytes / 1e3:.2f}"]

    print_table(["Input", "Tokens", "Seconds", "Peak GB"], generate_rows())


def generate_articles(count: int) -> Iterator[str]:
    """Yield concatenated pairs of news articles, so that few texts are duplicates."""
    news, rng = [post["text"] for post in read_json_lines(get_corpus_path("bbc"))], random.Random(1)
    return ("\n".join(rng.sample(news, 2)) for _ in range(count))


def benchmark_demo(directory: Path) -> None:
    measure_command(RUN_COMMAND, directory)
    shutil.rmtree(directory / "results")
    rows = (
        [name, f"{measure_command(RUN_COMMAND, directory)[0]:.1f}"]
        for name in ("Demo", "Nothing to do")
    )
    print_table(["Run", "Seconds"], rows)


def measure_rule_seconds(directory: Path, arguments: list[str]) -> dict[str, float]:
    """Return each rule's seconds, summed over its jobs, in order of completion."""
    # Extraction writes no benchmark file, so its time includes Snakemake's start-up.
    seconds = {"extract": measure_command([*RUN_COMMAND, "extract", *arguments], directory)[0]}
    remaining_seconds = measure_command([*RUN_COMMAND, "all", "export", *arguments], directory)[0]
    (benchmark_directory,) = directory.glob("results/*/benchmarks")
    for file in sorted(benchmark_directory.rglob("*.tsv"), key=lambda file: file.stat().st_mtime):
        rule = file.relative_to(benchmark_directory).parts[0].removesuffix(".tsv")
        seconds[rule] = seconds.get(rule, 0) + read_job_seconds(file)
    return seconds | {TOTAL_LABEL: seconds["extract"] + remaining_seconds}


def benchmark_rules(directory: Path) -> None:
    measure_command([*RUN_COMMAND, "all", "export"], directory)  # fills the kernel cache
    shutil.rmtree(directory / "results")
    columns = {"Demo, s": measure_rule_seconds(directory, [])}
    news = (post["text"] for post in read_json_lines(get_corpus_path("reuters21578")))
    for name, texts in ("Reuters-21578", news), ("100,000 posts", generate_short_posts(10**5)):
        columns[f"{name}, s"] = measure_rule_seconds(
            directory / name, write_run_inputs(texts, directory / name)
        )
    rules = dict.fromkeys(rule for column in columns.values() for rule in column)
    rows = (
        [rule, *(f"{column[rule]:.1f}" if rule in column else "" for column in columns.values())]
        for rule in sorted(rules, key=TOTAL_LABEL.__eq__)
    )
    print_table(["Step", *columns], rows)


PARTS = {
    "demo": benchmark_demo,
    "first": benchmark_first_run,
    "mallet": benchmark_against_mallet,
    "posts": lambda directory: benchmark_scaling(
        directory, {f"{n:,} posts": generate_short_posts(n) for n in (10**5, 10**6)}
    ),
    "steps": benchmark_rules,
    "tokens": lambda directory: benchmark_scaling(
        directory, {"articles": generate_articles(280_000)}
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    for part in parser.parse_args().parts:
        with TemporaryDirectory() as directory:
            PARTS[part](Path(directory))


if __name__ == "__main__":
    main()
