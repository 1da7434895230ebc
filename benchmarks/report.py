"""The report's size and speed at its size limit, on synthetic results.

    python -m benchmarks.report [--posts N] [--topics K] [--texts FILE] [--directory DIR]

Nothing is trained: topics, words and annotations are drawn at random, in three languages, with two
years of dates, a label and two kept columns. Needs the dev dependencies, and Chromium on PATH.
"""

import argparse
import json
import resource
import shutil
import sqlite3
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.harness import print_table
from siyaq import LDA
from siyaq.analysis.curation import curate_model
from siyaq.analysis.search.building import index_texts
from siyaq.analysis.statistics.prevalence import Prevalence, encode_main_topics
from siyaq.corpus import Vocabulary
from siyaq.models.curation import Curation
from siyaq.models.topic_set import TopicSet
from siyaq.outputs import paths
from siyaq.outputs.parquet import read_columns
from siyaq.report.page import write_report

ALPHABETS = {"ar": (0x628, 0x63A, 5), "en": (0x61, 0x7A, 6), "zh": (0x4E00, 0x5A00, 2)}
WORDS_PER_LANGUAGE, WORDS_PER_TEXT, TEXTS_PER_LANGUAGE = 20_000, 20, 20_000
MAX_INDEXED_TEXTS = 60_000  # enough for a full word table
SENTIMENTS = ["neutral", "negative", "positive", None]
VIEWS = ("topics", "trends", "compare", "names", "posts", "curation")
OFFLINE_FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
WAIT_UNTIL_RENDERED = """async () => {
    do await new Promise(requestAnimationFrame); while (window.view?.ariaBusy !== "false");
}"""
rng = np.random.default_rng(0)


def generate_words(language, count):
    first, last, length = ALPHABETS[language]
    return ["".join(map(chr, word)) for word in rng.integers(first, last, (count, length))]


def draw_skewed(values, size):
    """Draw `size` of `values` from a Zipf-like distribution."""
    return pa.array(values).take((len(values) ** rng.random(size)).astype(int) - 1)


def generate_texts(words):
    tokens = draw_skewed(words, TEXTS_PER_LANGUAGE * WORDS_PER_TEXT)
    lists = pa.ListArray.from_arrays(np.arange(0, len(tokens) + 1, WORDS_PER_TEXT), tokens)
    return pc.binary_join(lists, " ").to_pylist()


def write_posts(directory, post_count, topic_count, texts):
    ids = pc.cast(pa.array(rng.choice(10**17, post_count, replace=False) + 10**18), pa.string())
    seconds = rng.integers(730 * 86400, size=post_count) + 1_672_531_200
    people = [name for code in ALPHABETS for name in generate_words(code, 30_000)]
    quote_posts, entity_posts = (
        np.sort(rng.integers(post_count, size=size)) for size in (post_count // 20, post_count)
    )
    speakers, names = (draw_skewed(people, len(posts)) for posts in (quote_posts, entity_posts))
    tables = {
        paths.DOCUMENTS: {
            "id": ids,
            "text": pa.array(texts).take(rng.permutation(post_count) % len(texts)),
            "date": pa.array(seconds * 10**6, pa.timestamp("us", "UTC")),
            "label": draw_skewed(generate_words("en", 9), post_count),
            "source": draw_skewed(generate_words("en", 21), post_count),
            "author": draw_skewed(people, post_count),
        },
        paths.POST_TOPICS: {
            "id": ids,
            "language": pa.array(list(ALPHABETS)).take(rng.integers(3, size=post_count)),
            "status": ["ok"] * post_count,
            "topic": draw_skewed(range(topic_count), post_count),
            "probability": rng.random(post_count, np.float32),
        },
        paths.SENTIMENT: {"sentiment": draw_skewed(SENTIMENTS, post_count)},
        paths.ENTITIES: {
            "id": ids.take(entity_posts),
            "entity": names,
            "name": names,
            "type": ["PER"] * len(names),
            "sentiment": draw_skewed(SENTIMENTS, len(names)),
        },
        paths.QUOTES: {
            "id": ids.take(quote_posts),
            "start": np.zeros(len(speakers), int),
            "end": np.full(len(speakers), 50),
            "marked": np.ones(len(speakers), bool),
            "speaker": speakers,
            "speaker_entity": speakers,
        },
    }
    for name, columns in tables.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), directory / name)


def write_model(path, topic_count, words_by_language):
    forms = [word for words in words_by_language for word in words]
    model = LDA(topic_count)
    model.vocabulary = Vocabulary(
        forms, np.repeat(list(ALPHABETS), WORDS_PER_LANGUAGE).tolist(), forms
    )
    model.word_topic = np.zeros((len(forms), topic_count), np.int32)
    for counts in model.word_topic.T:
        for start in range(0, len(forms), WORDS_PER_LANGUAGE):
            counts[start + rng.choice(2000, 500, replace=False)] = 5000 // np.arange(1, 501)
    model.alphas, model.fitted_beta, model.iterations = np.full(topic_count, 0.05), 0.01, 200
    model.preprocessing, model.parameters = None, {}
    model.topic_set = TopicSet.from_names(f"lda-{0:012}", [""] * topic_count)
    curate_model(model, Curation(), None, None)
    model.save(path)


def write_results(directory, post_count, topic_count, texts_path):
    words_by_language = [generate_words(code, WORDS_PER_LANGUAGE) for code in ALPHABETS]
    if texts_path:
        texts = [json.loads(line)["text"] for line in texts_path.read_bytes().splitlines()]
    else:
        texts = [text for words in words_by_language for text in generate_texts(words)]
    write_posts(directory, post_count, topic_count, texts)
    with closing(sqlite3.connect(directory / paths.SEARCH_INDEX)) as connection:
        index_texts(connection, texts[:: -(-len(texts) // MAX_INDEXED_TEXTS)])
    write_model(directory / paths.MODEL, topic_count, words_by_language)


def time_browser(page_path):
    """Return the page's subtitle, and the seconds to open it, for its slowest view and searches."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=OFFLINE_FLAGS
        )
        page = browser.new_page()

        def time_navigation(fragment):
            start_time = time.perf_counter()
            page.goto(f"{page_path.resolve().as_uri()}#{fragment}", wait_until="commit")
            page.evaluate(WAIT_UNTIL_RENDERED)
            return time.perf_counter() - start_time

        durations = [time_navigation(""), max(time_navigation(f"view={view}") for view in VIEWS)]
        durations += [time_navigation(f"view=posts&posts.query={word}") for word in ("war", "oil")]
        return page.inner_text("#subtitle"), durations


def run_benchmark(directory, post_count, topic_count, texts_path):
    if not (directory / paths.MODEL).exists():
        with ProcessPoolExecutor(1) as executor:  # so that its memory is not counted
            executor.submit(write_results, directory, post_count, topic_count, texts_path).result()
    topics = read_columns(directory / paths.POST_TOPICS, ["topic"]).column(0).to_numpy()
    prevalence = Prevalence(encode_main_topics(topics, topic_count))
    path, start_time = directory / "report.html", time.process_time()
    write_report(directory, path, prevalence=prevalence)
    build_seconds = time.process_time() - start_time
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    subtitle, durations = time_browser(path)
    print(subtitle)
    header = [
        "Page",
        "Building",
        "Memory",
        "Opening",
        "Slowest view",
        "First search",
        "Next search",
    ]
    cells = [f"{path.stat().st_size / 1e6:.1f} MB", f"{build_seconds:.0f} s", f"{memory:.1f} GB"]
    print_table(header, [[*cells, *(f"{seconds:.2f} s" for seconds in durations)]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--topics", type=int, default=100)
    parser.add_argument("--texts", type=Path, help="a JSON Lines file of real texts, under `text`")
    parser.add_argument(
        "--directory", type=Path, help="keep the synthetic results here, or reuse them"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = arguments.directory or Path(temporary_directory)
        run_benchmark(directory, arguments.posts, arguments.topics, arguments.texts)
