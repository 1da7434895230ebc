"""Time and memory of writing the 5 annotation tables, and the latency of `siyaq.annotate`.

Each measurement uses a fresh process, so the tables' times include start-up and model loading.
Takes about 40 seconds.

    SIYAQ_DATA=DIRECTORY python -m benchmarks.annotate
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import (
    get_corpus_path,
    get_data_directory,
    measure_command,
    print_table,
    read_json_lines,
)

TABLES_SCRIPT = """
import sys
from siyaq.annotation.annotator import Annotator
from siyaq.annotation.arrow_tables import SCHEMAS
from siyaq.annotation.tables import annotate_documents
output_paths = {name: name for name in SCHEMAS}
annotate_documents(Annotator(), "posts", "posts", output_paths, int(sys.argv[1]))
"""
LATENCY_SCRIPT = """
import statistics, sys, time
timestamps = [time.perf_counter()]
import siyaq
for text in sys.argv[1:]:
    siyaq.annotate(text).tokens
    timestamps.append(time.perf_counter())
first, *later = (end - start for start, end in zip(timestamps, timestamps[1:]))
print(first, statistics.median(later))
"""
LANGUAGES = {"ar": "Arabic", "en": "English", "zh": "Chinese"}
SENTENCE_COUNT = 300


def iter_corpora() -> Iterator[tuple[str, str, list[str], tuple[int, ...]]]:
    """Yield each corpus's name, language and texts, and the core counts to measure."""

    def read_texts(path: Path, language: str) -> list[str]:
        return [
            row["text"]
            for row in read_json_lines(path)
            if row.get("language", language) == language
        ]

    yield "A quarter of SANAD", "ar", read_texts(get_corpus_path("sanad"), "ar")[::4], (1, 2)
    yield (
        "ASTD's tweets",
        "ar",
        read_texts(get_data_directory() / "arabic/astd.jsonl.gz", "ar"),
        (1,),
    )
    yield (
        "Half of Reuters-21578",
        "en",
        read_texts(get_corpus_path("reuters21578"), "en")[::2],
        (1, 2),
    )
    snippets = [text.replace(" ", "") for text in read_texts(get_corpus_path("ecnews"), "zh")]
    yield (
        "NTREX, and ECNews unspaced",
        "zh",
        read_texts(get_corpus_path("ntrex"), "zh") + snippets,
        (1,),
    )


def measure_tables(directory: Path) -> Iterator[list]:
    for name, language, corpus_texts, core_counts in iter_corpora():
        ids, languages = list(map(str, range(len(corpus_texts)))), [language] * len(corpus_texts)
        posts = pa.table({"id": ids, "text": corpus_texts, "language": languages})
        pq.write_table(posts, directory / "posts", row_group_size=1000)
        for core_count in core_counts:
            seconds, megabytes = measure_command(
                [sys.executable, "-c", TABLES_SCRIPT, core_count], directory
            )
            word_count = pq.read_metadata(directory / "tokens").num_rows
            yield [
                LANGUAGES[language],
                name,
                f"{word_count:,}",
                core_count,
                f"{seconds:.1f}",
                f"{megabytes:.0f}",
            ]


def measure_latency() -> Iterator[list]:
    """Time calls on NTREX's parallel sentences. This also compiles the kernels."""
    articles = read_json_lines(get_corpus_path("ntrex"))
    for code, language in LANGUAGES.items():
        lines = [
            line for row in articles if row["language"] == code for line in row["text"].splitlines()
        ]
        command = [sys.executable, "-c", LATENCY_SCRIPT, *lines[: SENTENCE_COUNT + 1]]
        runs = [tuple(map(float, subprocess.check_output(command).split())) for _ in range(2)]
        first_seconds, median_seconds = map(min, zip(*runs, strict=True))
        yield [language, f"{first_seconds:.2f}", f"{median_seconds * 1000:.2f}"]


if __name__ == "__main__":
    print_table(
        ["`siyaq.annotate`", "First call, s", "Then a sentence, median ms"], measure_latency()
    )
    print()
    with tempfile.TemporaryDirectory() as temporary_directory:
        header = ["Language", "Texts", "Words", "Cores", "Seconds", "Peak MB, all processes"]
        print_table(header, measure_tables(Path(temporary_directory)))
