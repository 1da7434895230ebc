"""The description of one kind of export: how to recognize it, and where its fields are."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from siyaq.sources.fields import Record, get_field

type Getter = Callable[[Record], Any]
type Fields = Sequence[str | Getter]
type Expander = Callable[[Record], Iterator[Record]]


class SkipReason(StrEnum):
    """Why a row is not a document. The values are the keys of `skipped` in extraction.json."""

    NOTICE = "notices"
    DELETION = "deletions"
    SERVICE_MESSAGE = "service_messages"
    NO_TEXT = "posts_without_text"
    REPEAT = "repeated_rows"
    HEADER = "header_rows"
    TOTAL = "total_rows"


@dataclass(frozen=True)
class Layout:
    """One kind of export. Paths are dotted, and in lower case if they name a table's columns.

    `text`, `id`, `date` and `author` are paths or functions. The first with a value is used.

    Attributes:
        format: The value of `source.format` that selects the layout.
        name: The name in the run's message and in extraction.json.
        signatures: Comma-separated paths. A top-level object or a header that has all the paths of
            any signature identifies the layout.
        containers: The paths of the arrays of records in a JSON document, which are streamed.
        id_scope: What an id is unique within. It prefixes the ids of a source of several files.
        create_expander: Given the file's path, returns a function that yields a record's posts.
        get_skip_reason: Identifies the records that are not posts.
        repair_cell: Corrects the encoding of any selected value.
        timezone: The IANA time zone of times without an offset, if the platform determines it.
        ignores_language: Whether the field `language` is unreliable.
    """

    format: str
    name: str
    signatures: Sequence[str]
    text: Fields
    id: Fields = ()
    date: Fields = ()
    author: Fields = ()
    containers: Sequence[str] = ()
    id_scope: Fields = ()
    create_expander: Callable[[Path], Expander] | None = None
    get_skip_reason: Callable[[Record], SkipReason | None] | None = None
    repair_cell: Callable[[Any], Any] | None = None
    timezone: str | None = None
    ignores_language: bool = False


def create_getter(fields: Fields) -> Getter:
    """Return a function that gives the first of `fields` that is not null or an empty string."""

    def get_value(record: Record) -> Any:
        for field in fields:
            value = get_field(record, field, True) if isinstance(field, str) else field(record)
            if value not in (None, ""):
                return value
        return None

    return get_value


def join_paragraphs(*texts: Any) -> str:
    return "\n\n".join(str(text) for text in texts if text not in (None, ""))
