"""The demo's posts as a SQLite database with the schema of config/wisdom.yaml."""

import json
import sqlite3
from contextlib import closing

from siyaq.io.files import StrPath, read_numbered_lines, write_atomically
from siyaq.paths import RESOURCES

_SCHEMA = """
CREATE TABLE posts (
    id TEXT PRIMARY KEY, date TEXT, language TEXT, label TEXT, source TEXT, author TEXT,
    all_text TEXT, full_post TEXT
);
CREATE TABLE stopwords (word TEXT);
CREATE TABLE items (name TEXT);
INSERT INTO stopwords VALUES ('rt'), ('via');
INSERT INTO items VALUES ('permalink'), ('retweet');
"""


def build_demo_database(path: StrPath) -> None:
    """Write the demo's posts and 2 tables of stop words to a SQLite file at `path`."""
    posts = [json.loads(line) for _, line in read_numbered_lines(RESOURCES / "demo/posts.jsonl")]
    with (
        write_atomically(path) as temporary_path,
        closing(sqlite3.connect(temporary_path)) as connection,
        connection,
    ):
        connection.executescript(_SCHEMA)
        connection.executemany(
            "INSERT INTO posts "
            "VALUES (:id, :date, :language, :label, :source, :author, :text, :text)",
            posts,
        )
