"""topics.csv and topic_languages.csv, which describe the topics of one model."""

from collections.abc import Iterable
from typing import NamedTuple

from siyaq.io.csv_writer import write_csv
from siyaq.io.files import StrPath
from siyaq.io.user_tables import read_records

WORD_COLUMNS = ("topic", "rank", "word", "language", "weight", "gloss", "sense")
LANGUAGE_COLUMNS = ("topic", "language", "tokens", "share", "coherence", "exclusivity")


class TopicWord(NamedTuple):
    """A row of topics.csv, in the order of `WORD_COLUMNS`."""

    topic: int
    rank: int  # from 1, within the topic and language
    word: str
    language: str
    weight: float
    gloss: str = ""
    sense: str = ""


class TopicLanguage(NamedTuple):
    """A row of topic_languages.csv, in the order of `LANGUAGE_COLUMNS`."""

    topic: int
    language: str
    tokens: float
    share: float
    coherence: float
    exclusivity: float


def write_topic_words(path: StrPath, rows: Iterable[TopicWord]) -> None:
    write_csv(path, WORD_COLUMNS, rows)


def read_topic_words(path: StrPath) -> list[TopicWord]:
    return [
        TopicWord(
            topic=int(row["topic"]),
            rank=int(row["rank"]),
            word=row["word"],
            language=row["language"],
            weight=float(row["weight"]),
            gloss=row["gloss"],
            sense=row["sense"],
        )
        for _, row in read_records(path, WORD_COLUMNS)
    ]


def write_topic_languages(path: StrPath, rows: Iterable[TopicLanguage]) -> None:
    write_csv(path, LANGUAGE_COLUMNS, rows)


def read_topic_languages(path: StrPath) -> list[TopicLanguage]:
    return [
        TopicLanguage(
            topic=int(row["topic"]),
            language=row["language"],
            tokens=float(row["tokens"]),
            share=float(row["share"]),
            coherence=float(row["coherence"]),
            exclusivity=float(row["exclusivity"]),
        )
        for _, row in read_records(path, LANGUAGE_COLUMNS)
    ]
