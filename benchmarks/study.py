"""Time each step of a study through `siyaq run` and through `siyaq.TopicModel`, on 2 cores.

The posts are synthetic: spans of English and Arabic news, with an outlet and a date. The added week
has 10% as many.
"""

import argparse
import json
import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import siyaq
from benchmarks.harness import RUN_COMMAND, measure_command, print_table, time_call
from benchmarks.preprocessing import generate_short_posts

CURATION = {"names": {0: "First"}, "merge": [[1, 2]], "drop": [3], "hide_words": ["year"]}
FORMULA = "outlet + bs(date, df=4)"
QUERY = "oil prices"


def write_posts(post_count: int, directory: Path) -> None:
    rng, total = np.random.default_rng(1), post_count + post_count // 10
    days = np.where(np.arange(total) < post_count, rng.integers(70, size=total), 76)
    posts = pd.DataFrame({"text": list(generate_short_posts(total))})
    posts["outlet"] = rng.choice(list("ABCDE"), total)
    posts["date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")
    posts[:post_count].to_parquet(directory / "posts.parquet", index=False)
    posts[post_count:].to_parquet(directory / "week.parquet", index=False)


def measure_workflow(directory: Path) -> Iterator[tuple[str, float, float]]:
    """Yield each step's name, seconds and peak megabytes."""

    def run_workflow(config: dict, *targets: str) -> tuple[float, float]:
        (directory / "siyaq.yaml").write_text(json.dumps(config))
        return measure_command([*RUN_COMMAND, *targets, "--configfile", "siyaq.yaml"], directory)

    config = {"name": "study", "source": {"path": "posts.parquet", "keep": ["outlet"]}}
    yield "Fit, through annotation and the report", *run_workflow(config)
    config["curation"] = CURATION
    yield "Curate the tables", *run_workflow(config, "train")
    yield "Rebuild the statistics and the report", *run_workflow(config)
    config["effects"] = [FORMULA]
    yield "Test a claim", *run_workflow(config, "results/study/effects.csv")
    search = [RUN_COMMAND[0], "search", "results/study", QUERY, "-o", "hits.csv"]
    yield "Search", *measure_command(search, directory)
    week = {"name": "week", "source": {"path": "week.parquet"}, "base_model": "results/study"}
    yield "Add a week, through its report", *run_workflow(week)
    yield "Export the figures", *run_workflow(config, "results/study/figures")
    yield "Export everything else", *run_workflow(config, "export")


def measure_library(directory: Path) -> list[tuple[str, float]]:
    """Return each step's name and seconds."""
    posts, week = (pd.read_parquet(directory / f"{name}.parquet") for name in ("posts", "week"))
    model = siyaq.TopicModel(threads=2)
    steps = {
        "`fit`": lambda: model.fit(posts),
        "`curate`": lambda: model.curate(CURATION),
        "`get_topic_info`": model.get_topic_info,
        "`compare_groups`": lambda: model.compare_groups("outlet"),
        "`estimate_effects`": lambda: model.estimate_effects(FORMULA),
        "The first `search`": lambda: model.search(QUERY),
        "A later `search`": lambda: model.search("bank"),
        "`write_report`, with annotation": lambda: model.write_report(directory / "report.html"),
        "`predict`, for the week": lambda: model.predict(week),
        "`partial_fit`": lambda: model.partial_fit(week),
    }
    return [(name, time_call(step)[0]) for name, step in steps.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", nargs="+", type=int, default=[10**4, 10**6])
    parser.add_argument("--parts", nargs="+", choices=["workflow", "library"])
    arguments = parser.parse_args()
    parts = arguments.parts or ["workflow", "library"]
    for post_count in arguments.posts:
        with TemporaryDirectory() as directory_name:
            directory = Path(directory_name)
            write_posts(post_count, directory)
            header = [f"{post_count:,} posts", "Seconds"]
            if "workflow" in parts:
                steps = measure_workflow(directory)
                rows = ([name, f"{seconds:.1f}", f"{mb:,.0f}"] for name, seconds, mb in steps)
                print_table([*header, "Peak MB"], rows)
            if "library" in parts:
                # A new process, so that the times include imports and the loading of resources.
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                    timings = pool.submit(measure_library, directory).result()
                print_table(header, ([name, f"{seconds:.1f}"] for name, seconds in timings))


if __name__ == "__main__":
    main()
