"""Processor time and peak memory of extracting Twitter's JSON, against plain JSON Lines.

The posts are synthetic. Each extraction runs in a fresh process.
"""

import argparse
import json
import multiprocessing
import random
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from siyaq.sources.extraction import extract_source
from siyaq.sources.snapshot import Snapshot

WORDS = ["ferry", "late", "again", "harbour", "ticket", "النفط", "أسعار", "渡轮", "经济", "😀"]
FIRST_ID = 1764909000000000000


def iter_posts() -> Iterator[tuple[int, str, datetime]]:
    rng = random.Random(1)
    for index in count():
        date = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(seconds=7 * index)
        yield FIRST_ID + index, " ".join(rng.choices(WORDS, k=rng.randint(5, 45))), date


def create_tweet(post_id: int, text: str, date: datetime) -> dict[str, Any]:
    """Return a post of API v1.1, with the usual number of unused fields."""
    user = {"id": post_id % 9973, "screen_name": f"user{post_id % 9973}", "description": text[:40]}
    user |= {f"profile_field_{index}": (None, 12, "C0DEED")[index % 3] for index in range(30)}
    tweet = {"created_at": f"{date:%a %b %d %X %z %Y}", "id": post_id, "id_str": str(post_id)}
    tweet |= {"text": text[:140], "truncated": len(text) > 140, "user": user, "lang": "en"}
    tweet |= {f"status_field_{index}": (None, 0, False)[index % 3] for index in range(18)}
    tweet["entities"] = {"hashtags": [{"text": "ferry", "indices": [0, 6]}], "urls": []}
    if len(text) > 140:
        tweet["extended_tweet"] = {"full_text": text, "display_text_range": [0, len(text)]}
    return tweet


def write_tweets(path: Path, line_count: int) -> None:
    """Write `line_count` posts, 25% of which are retweets."""
    with path.open("w") as file:
        for post_id, text, date in islice(iter_posts(), line_count):
            tweet = create_tweet(post_id, text, date)
            if post_id % 4 == 0:
                retweet = create_tweet(post_id, f"RT @sam: {text}"[:140], date)
                tweet = retweet | {"retweeted_status": tweet}
            file.write(json.dumps(tweet) + "\n")


def write_plain_posts(path: Path, byte_count: int) -> None:
    with path.open("w") as file:
        for post_id, text, date in iter_posts():
            line = json.dumps({"id": post_id, "text": text, "date": date.isoformat()}) + "\n"
            if (byte_count := byte_count - file.write(line)) <= 0:
                break


def measure_extraction(source: dict[str, str], directory: Path) -> tuple[int, float, float]:
    """Return the number of rows, the processor seconds, and the peak RSS in megabytes."""
    snapshot, start_time = Snapshot.in_directory(directory), time.process_time()
    extract_source(source, "UTC", snapshot)
    seconds = time.process_time() - start_time
    peak_kilobytes = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    return snapshot.read_record()["rows"], seconds, peak_kilobytes * 1024 / 1e6


def main() -> None:
    from benchmarks.harness import print_table  # its imports must not count in the workers' memory

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", nargs="+", type=int, default=[100_000, 1_000_000])
    line_counts = parser.parse_args().lines
    context = multiprocessing.get_context("spawn")

    def iter_rows(directory: Path, pool: ProcessPoolExecutor) -> Iterator[list[str]]:
        tweets, plain = directory / "tweets.jsonl", directory / "plain.jsonl"
        for line_count in line_counts:
            write_tweets(tweets, line_count)
            write_plain_posts(plain, byte_count := tweets.stat().st_size)
            for name, source in {
                "Twitter v1.1": {"path": str(tweets)},
                "The same file, with `format: jsonl`": {"path": str(tweets), "format": "jsonl"},
                "Plain JSON Lines of the same size": {"path": str(plain)},
            }.items():
                rows, seconds, peak = pool.submit(measure_extraction, source, directory).result()
                yield [
                    name,
                    f"{byte_count / 1e6:,.0f}",
                    f"{rows:,}",
                    f"{seconds:.1f}",
                    f"{peak:.0f}",
                ]

    with (
        TemporaryDirectory() as directory,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
    ):
        header = ["Input", "MB", "Rows", "Processor seconds", "Peak memory, MB"]
        print_table(header, iter_rows(Path(directory), pool))


if __name__ == "__main__":
    main()
