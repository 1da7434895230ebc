"""Measure the recall and precision of search across languages, and its speed on a large run."""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import (
    get_corpus_path,
    get_data_directory,
    print_table,
    read_json_lines,
    time_call,
)
from siyaq.analysis.search.index import SearchIndex
from siyaq.analysis.search.ranking import search_index
from siyaq.analysis.search.words import split_forms
from siyaq.text.terms import is_stop_form

LANGUAGES = ("en", "ar", "zh")
MIN_SENTENCES = 3
TWEET_FILES = ("posts/sentiment_en_semeval", "arabic/arsarcasm", "posts/sentiment_zh_smp2020")
TIMED_QUERIES = ("Aleppo", "war", "حلب", "武汉", '"United States" OR China -Trump', "the")
SIYAQ = Path(sys.executable).with_name("siyaq")


def read_parallel_texts(split: str, by_sentence: bool) -> dict[str, list[str]]:
    """Return aligned texts by language. Every second document of NTREX is in the `test` split."""
    documents = defaultdict(dict)
    for post in read_json_lines(get_corpus_path("ntrex")):
        documents[post["pair"]][post["language"]] = post["text"]
    selected = [documents[pair] for pair in sorted(documents)[split == "test" :: 2]]
    return {
        language: [
            text
            for document in selected
            for text in (document[language].split("\n") if by_sentence else [document[language]])
        ]
        for language in LANGUAGES
    }


def list_queries(sentences: list[str], language: str) -> list[str]:
    """Return the content words that are written alike in at least `MIN_SENTENCES` sentences."""
    counts = Counter(form for text in sentences for form in set(split_forms(text)))
    return sorted(
        form
        for form, count in counts.items()
        if count >= MIN_SENTENCES
        and len(form) > 1
        and form.isalpha()
        and form.isascii() == (language == "en")
        and not is_stop_form(form, language)
    )


def measure_parallel_texts(split: str, by_sentence: bool) -> Iterator[list[object]]:
    """A text is relevant if its translation has the query. That counts a synonym as an error."""
    texts, sentences = read_parallel_texts(split, by_sentence), read_parallel_texts(split, True)
    size = len(texts["en"])
    index = SearchIndex.from_texts([text for language in LANGUAGES for text in texts[language]])
    counts = defaultdict(lambda: np.zeros(4))
    for source, language in enumerate(LANGUAGES):
        for query in list_queries(sentences[language], language):
            own_rows = search_index(index, query, translate=False).rows
            relevant = set(own_rows[own_rows // size == source] % size)
            rows = search_index(index, query).rows
            kind = "capitalised words" if query[0].isupper() else "words"
            for target in set(range(len(LANGUAGES))) - {source}:
                found = set(rows[rows // size == target] % size)
                counts[source, target, kind] += 1, len(found & relevant), len(relevant), len(found)
    for (source, target, kind), (query_count, correct, relevant, found) in sorted(counts.items()):
        yield [
            f"{LANGUAGES[source]}→{LANGUAGES[target]}, {kind}",
            int(query_count),
            f"{correct / relevant:.2f}",
            f"{correct / found:.2f}",
        ]


def measure_subjects(show_subjects: bool) -> Iterator[list[object]]:
    """Search topics_mixed for the English label of each subject that has a name."""
    posts = read_json_lines(get_data_directory() / "posts/topics_mixed.jsonl.gz")
    index = SearchIndex.from_texts([post["text"] for post in posts])
    labels, languages = (np.array([post[key] for post in posts]) for key in ("label", "language"))
    for language in ("en", "ar"):
        scores = []
        for label in np.unique(labels[languages == language]).tolist():
            rows = search_index(index, label).rows
            is_correct = labels[rows[languages[rows] == language]] == label
            relevant_count = np.sum((labels == label) & (languages == language))
            scores.append(
                [is_correct.sum() / relevant_count, is_correct.sum() / max(is_correct.size, 1)]
            )
            if show_subjects:
                yield [language, label, *(f"{score:.2f}" for score in scores[-1])]
        yield [
            language,
            f"mean of {len(scores)}",
            *(f"{score:.2f}" for score in np.mean(scores, 0)),
        ]


def generate_posts(post_count: int) -> Iterator[str]:
    """Yield halves of 2 real posts of one language joined, so that few posts are duplicates."""
    rng = random.Random(1)
    files = [read_json_lines(get_data_directory() / f"{name}.jsonl.gz") for name in TWEET_FILES]
    for posts in rng.choices(files, weights=[5, 3, 2], k=post_count):
        first, second = (post["text"][:140] for post in rng.sample(posts, 2))
        yield first[: len(first) // 2] + " " + second[len(second) // 2 :]


def measure_command_seconds(command: list[object], directory: Path) -> list[str]:
    """Return the wall-clock and processor seconds of `command`, and its last line of messages."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds, process = time_call(
        subprocess.run, command, cwd=directory, check=True, capture_output=True, text=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return [f"{seconds:.2f}", f"{cpu_seconds:.2f}", process.stderr.splitlines()[-1]]


def measure_speed(post_count: int, directory: Path) -> Iterator[list[object]]:
    with (directory / "posts.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"text": text}) + "\n" for text in generate_posts(post_count))
    (directory / "config.yaml").write_text("{name: run, source: {path: posts.jsonl}}")
    run = [SIYAQ, "run", "results/run/search.sqlite", "--configfile", "config.yaml"]
    subprocess.run(run, cwd=directory, check=True, capture_output=True)
    header, values = (directory / "results/run/benchmarks/index_posts.tsv").read_text().splitlines()
    job = dict(zip(header.split(), values.split(), strict=True))
    megabytes = (directory / "results/run/search.sqlite").stat().st_size / 1e6
    yield [
        "index_posts",
        job["s"],
        job["cpu_time"],
        f"{megabytes:.0f} MB; {job['max_rss']} MB of memory",
    ]
    for query in TIMED_QUERIES:
        for options in ([], ["-o", "hits.csv"]):
            command = [SIYAQ, "search", "results/run", query, *options]
            yield [" ".join([query, *options]), *measure_command_seconds(command, directory)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["ntrex", "subjects", "speed"])
    parser.add_argument("--split", choices=["development", "test"], default="test")
    parser.add_argument("--sentences", action="store_true", help="search sentences, not documents")
    parser.add_argument("--show-subjects", action="store_true")
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--directory", type=Path, help="keep the run in this existing directory")
    options = parser.parse_args()
    match options.measure:
        case "ntrex":
            rows = measure_parallel_texts(options.split, options.sentences)
            print_table(["Queries", "Count", "Recall", "Precision"], rows)
        case "subjects":
            rows = measure_subjects(options.show_subjects)
            print_table(["Posts", "Subject", "Recall", "Precision"], rows)
        case "speed":
            with tempfile.TemporaryDirectory() as directory:
                rows = measure_speed(options.posts, options.directory or Path(directory))
                print_table(["Step", "Seconds", "Processor seconds", "Result"], rows)


if __name__ == "__main__":
    main()
