"""Runtime and memory of the 3 preprocessing rules, on public corpora or synthetic short posts.

    python -m benchmarks.preprocessing reuters21578 sanad 1000000

The corpora's `language` column is ignored, so that identification is timed too.
"""

import argparse
import csv
import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import get_corpus_path, measure_command, print_table, read_json_lines
from siyaq.corpus import Corpus

RULES = ["tokenize", "remove_stopwords", "build_corpus"]


def generate_short_posts(post_count: int, lengths: tuple[int, int] = (8, 32)) -> Iterator[str]:
    """Yield spans of English or Arabic news, some with an @mention or a link."""
    news = [
        [
            word
            for post in read_json_lines(get_corpus_path(mention))
            for word in post["text"].split()
        ]
        for mention in ("reuters21578", "sanad")
    ]
    rng = random.Random(1)
    for _ in range(post_count):
        words = rng.choice(news)
        start = rng.randrange(len(words) - 32)
        mention = [f"@user{rng.randrange(post_count // 5 + 1)}"] * (rng.random() < 0.3)
        link = [f"https://t.co/{rng.getrandbits(40):x}"] * (rng.random() < 0.3)
        yield " ".join(mention + words[start : start + rng.randint(*lengths)] + link)


def read_job_seconds(benchmark_path: Path) -> float:
    with benchmark_path.open() as file:
        return float(next(csv.DictReader(file, delimiter="\t"))["s"])


def measure_corpus(name: str, cores: int) -> list[object]:
    with TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        source = directory / "posts.jsonl" if name.isdigit() else get_corpus_path(name).resolve()
        if name.isdigit():
            with source.open("w") as file:
                file.writelines(
                    json.dumps({"text": text}) + "\n" for text in generate_short_posts(int(name))
                )
        config = {"name": "run", "source": {"path": str(source), "language": None}}
        (directory / "config.yaml").write_text(json.dumps(config))
        siyaq = Path(sys.executable).with_name("siyaq")
        command = [siyaq, "run", "preprocess", "--cores", cores, "--configfile", "config.yaml"]
        total_seconds, megabytes = measure_command(command, directory)
        rule_seconds = []
        for rule in RULES:
            benchmark_directory = directory / "results/run/benchmarks"
            shards = list(benchmark_directory.glob(f"{rule}_shard/*.tsv"))  # these run in parallel
            shard_seconds = sum(map(read_job_seconds, shards)) / min(cores, len(shards) or 1)
            rule_seconds.append(
                shard_seconds + read_job_seconds(benchmark_directory / f"{rule}.tsv")
            )
        token_count = Corpus.load(directory / "results/run/preprocess/corpus").words.size
    return [
        name,
        f"{token_count:,}",
        *(f"{seconds:.1f}" for seconds in [*rule_seconds, total_seconds]),
        f"{megabytes:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["reuters21578", "sanad", "1000000"])
    parser.add_argument("--cores", type=int, default=2)
    arguments = parser.parse_args()
    header = [
        "Corpus",
        "Tokens",
        *(f"`{rule}`, s" for rule in RULES),
        "From the file, s",
        "Peak MB",
    ]
    print_table(header, (measure_corpus(name, arguments.cores) for name in arguments.corpora))


if __name__ == "__main__":
    main()
