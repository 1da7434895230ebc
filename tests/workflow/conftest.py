import csv
import json

import pytest

from siyaq.paths import RESOURCES


@pytest.fixture(scope="session")
def write_posts():
    """A function that writes the demo's posts in `languages` as CSV, and returns their ids."""
    lines = (RESOURCES / "demo/posts.jsonl").read_text("utf-8").splitlines()

    def write_csv(path, languages=("en",)):
        posts = [post for post in map(json.loads, lines) if post["language"] in languages]
        rows = [[f"{n:03}", post["text"], post["date"]] for n, post in enumerate(posts)]
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["ID", "Text", "Date"], *rows])
        return [row[0] for row in rows]

    return write_csv
