"""Throughput of Arabic normalisation and stemming, compared with Lucene's.

Each implementation has the tokens of SANAD in memory, in its native array type, and returns a stem
for each. Reports the best of 5 single-threaded rounds, so that the JIT compiler has warmed up.
Requires a JDK and Debian's liblucene8-java.
"""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from benchmarks.harness import get_corpus_path, print_table, read_json_lines, time_call
from siyaq.text import arabic

ROUND_COUNT = 5
JVM_OPTIONS = ["-Xms3g", "-Xmn2g", "-XX:+UseSerialGC"]  # minimise garbage collection time


def run_lucene(words: list[str]) -> tuple[float, list[str]]:
    jars = [
        str(jar)
        for part in ("core", "analyzers-common")
        for jar in Path("/usr/share/java").glob(f"lucene-{part}-8*.jar")
    ]
    if not jars:
        sys.exit("Install Debian's liblucene8-java")
    with TemporaryDirectory() as directory:
        input_path, output_path = Path(directory, "words"), Path(directory, "stems")
        input_path.write_text("\n".join(words), encoding="utf-8")
        program = Path(__file__).with_name("LuceneStems.java")
        command = [
            "java",
            *JVM_OPTIONS,
            "-cp",
            ":".join(jars),
            program,
            input_path,
            output_path,
            str(ROUND_COUNT),
        ]
        seconds = map(float, subprocess.check_output(command).split())
        return min(seconds), output_path.read_text(encoding="utf-8").splitlines()


def main() -> None:
    texts = [post["text"] for post in read_json_lines(get_corpus_path("sanad"))]
    words = [word for text in texts for word in re.findall("[ء-غـ-\u0652]+", text)]
    column = pa.array(words)
    lucene_seconds, expected = run_lucene(words)
    if arabic.stem_column(column).to_pylist() != expected:
        sys.exit("The stems differ from Lucene's")
    column_seconds = min(time_call(arabic.stem_column, column)[0] for _ in range(ROUND_COUNT))
    # Python caches a string's UTF-8 encoding once Arrow requests it, so each round uses new
    # strings.
    word_lists = ("\n".join(words).split("\n") for _ in range(ROUND_COUNT))
    list_seconds = min(
        time_call(lambda values: arabic.stem_column(pa.array(values)), word_list)[0]
        for word_list in word_lists
    )
    timings = {
        "Lucene 8, a Java array": lucene_seconds,
        "Siyaq, an Arrow column": column_seconds,
        "Siyaq, converting a Python list first": list_seconds,
    }
    print(f"{len(words):,} words, {len(set(words)):,} distinct; the stems are identical.\n")
    print_table(
        ["Program", "Million words per second", "Speed relative to Lucene"],
        (
            [name, f"{len(words) / seconds / 1e6:.1f}", f"{lucene_seconds / seconds:.1f}"]
            for name, seconds in timings.items()
        ),
    )


if __name__ == "__main__":
    main()
