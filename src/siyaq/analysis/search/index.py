"""The search index: an SQLite database with an FTS5 table of every post's words.

FTS5 receives folded words and returns their positions. No text of a query reaches its `MATCH`.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath
from siyaq.text.english import ACRONYMS

FORMAT_VERSION = 1
SCHEMA = f"""
PRAGMA user_version = {FORMAT_VERSION};
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE VIRTUAL TABLE posts USING fts5(
    tokens, content='', columnsize=0, tokenize="ascii tokenchars '&''@_+'"
);
CREATE VIRTUAL TABLE occurrences USING fts5vocab(posts, instance);
CREATE TABLE words (word TEXT PRIMARY KEY, key TEXT, spelling TEXT, count INT) WITHOUT ROWID;
CREATE INDEX words_by_key ON words (key);
CREATE TABLE senses (
    key TEXT, concept TEXT, weight REAL, gloss TEXT, is_name INT, PRIMARY KEY (key, concept)
) WITHOUT ROWID;
CREATE INDEX senses_by_concept ON senses (concept);
CREATE TABLE properties (name TEXT PRIMARY KEY, value);
"""
OFFSET_BITS = 32  # a position is a row, followed by the offset of a token in it
MAX_CORPUS_NAMES, MAX_UNTRANSLATED_WORDS = 20_000, 10_000
MIN_CONFIDENT_WEIGHT = 0.68


class WordRow(NamedTuple):
    word: str
    key: str
    spelling: str  # the most frequent one
    occurrence_count: int


class SenseRow(NamedTuple):
    key: str  # the keys of a phrase's words are separated by spaces
    concept: str  # the key of an English word or phrase
    weight: float
    gloss: str = ""  # the folded spelling of the concept, if it is known
    is_name: bool = False


def encode_token(word: str) -> str:
    """Return the FTS5 token of `word`. FTS5 would fold the acronym US into the pronoun."""
    return f"{word.lower()}_" if word in ACRONYMS else word


def compute_name_frequencies(words: Iterable[WordRow], token_count: int) -> dict[str, float]:
    """Return the frequency per token of the first `words` that usually have a Latin capital."""
    names = (row for row in words if "A" <= row.spelling[0] <= "Z")
    return {row.word: row.occurrence_count / token_count for row in islice(names, MAX_CORPUS_NAMES)}


class SearchIndex:
    """The words of a sequence of posts, with their positions and translations."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def __del__(self) -> None:
        self._connection.close()

    @classmethod
    def open(cls, path: StrPath) -> Self:
        """Open the index file at `path` for reading."""
        try:
            uri = f"{Path(path).resolve().as_uri()}?immutable=1&mode=ro"
            index = cls(sqlite3.connect(uri, uri=True, check_same_thread=False))
        except sqlite3.Error as error:
            raise SiyaqError(f"Cannot read {path}: {error}") from None
        if index._fetch_rows("PRAGMA user_version") != [(FORMAT_VERSION,)]:
            raise SiyaqError(f"{path} was written by another version: run the workflow again")
        return index

    @classmethod
    def from_texts(cls, texts: Sequence[str | None]) -> Self:
        """Index `texts` in memory. An item that is not a string counts as an empty text."""
        from siyaq.analysis.search.building import index_texts  # a query needs none of it

        connection = sqlite3.connect(":memory:", check_same_thread=False)
        index_texts(connection, texts)
        return cls(connection)

    def save(self, path: StrPath) -> None:
        """Copy the index to a file that `open` reads."""
        with closing(sqlite3.connect(path)) as target:
            self._connection.backup(target)

    @cached_property
    def post_lengths(self) -> np.ndarray:
        """The number of tokens in each post."""
        return np.frombuffer(self.get_property("post_lengths"), "<i4")

    def get_property(self, name: str) -> Any:
        return self._fetch_rows("SELECT value FROM properties WHERE name = ?", name)[0][0]

    def find_words(self, column: str, value: str) -> list[WordRow]:
        """Return the words whose `word` or `key` is `value`, the most frequent first."""
        query = f"SELECT * FROM words WHERE {column} = ? ORDER BY count DESC, word"
        return list(map(WordRow._make, self._fetch_rows(query, value)))

    def find_senses(self, column: str, value: str) -> list[SenseRow]:
        """Return the senses whose `key` or `concept` is `value`."""
        query = f"SELECT * FROM senses WHERE {column} = ? ORDER BY key, concept"
        return list(map(SenseRow._make, self._fetch_rows(query, value)))

    def list_words(self, prefix: str = "") -> list[WordRow]:
        """Return the words that start with `prefix`, the most frequent first."""
        query = "SELECT * FROM words WHERE word >= ? AND word < ? ORDER BY count DESC, word"
        return list(map(WordRow._make, self._fetch_rows(query, prefix, f"{prefix}\U0010ffff")))

    def list_senses(self) -> list[SenseRow]:
        return list(map(SenseRow._make, self._fetch_rows("SELECT * FROM senses")))

    def get_name_frequencies(self) -> dict[str, float]:
        query = "SELECT * FROM words WHERE spelling GLOB '[A-Z]*' ORDER BY count DESC, word"
        rows = map(WordRow._make, self._fetch_rows(f"{query} LIMIT {MAX_CORPUS_NAMES}"))
        return compute_name_frequencies(rows, int(self.post_lengths.sum()))

    def list_untranslated_words(self) -> list[WordRow]:
        """Return the most frequent Arabic words that have no confident sense."""
        query = f"""
            SELECT * FROM words WHERE word GLOB '[ء-ي]*' AND length(word) > 3
            AND key NOT IN (SELECT key FROM senses WHERE weight >= {MIN_CONFIDENT_WEIGHT})
            ORDER BY count DESC, word LIMIT {MAX_UNTRANSLATED_WORDS}
        """
        return list(map(WordRow._make, self._fetch_rows(query)))

    def find_positions(self, words: Iterable[str]) -> np.ndarray:
        """Return the sorted positions of all occurrences of `words`."""
        # One string is several times faster to fetch than a row for each occurrence.
        query = (
            f"SELECT group_concat(doc << {OFFSET_BITS} | offset) FROM occurrences WHERE term = ?"
        )
        lists = (self._fetch_rows(query, encode_token(word))[0][0] for word in words)
        return np.sort(np.fromstring(",".join(filter(None, lists)), np.int64, sep=","))

    def _fetch_rows(self, query: str, *parameters: str) -> list[Any]:
        try:
            return self._connection.execute(query, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise SiyaqError(
                f"The search index is damaged ({error}): run the workflow again"
            ) from None
