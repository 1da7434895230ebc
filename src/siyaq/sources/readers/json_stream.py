"""Incremental parsing of JSON Lines, JSON arrays and large JSON documents.

The standard decoder parses each record. ijson is not used, because it reports no line numbers and
rejects what real exports contain: NaN, control characters, and halves of surrogate pairs.
"""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from siyaq.errors import SiyaqError
from siyaq.io.files import MAX_LINE_LENGTH
from siyaq.sources.fields import PARENT_KEY, Record

LOOKAHEAD_LENGTH = 1 << 18  # a value of up to this many characters is always decoded whole
MAX_SAMPLE_KEYS = 1000

# Numbers are kept as strings, because parsing would alter an id such as 1e5.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_TOKEN_START = re.compile(r"[^\s\ufeff]")
_JAVASCRIPT_ASSIGNMENT = re.compile(r"(?:var )?[A-Za-z_][\w.]* *=")  # as in X's archive
_MAX_LITERAL_LENGTH = 12  # of -Infinity or an escaped surrogate pair
_INCOMPLETE = object()


class JsonStream:
    """One pass over a sequence of JSON values, which `chunks` supplies as text."""

    def __init__(self, path: Path, chunks: Iterator[str]):
        self._path = path
        self._chunks = chunks
        self._buffer = ""
        self._index = 0
        self._buffer_offset = 0
        self._is_exhausted = False
        self._line_number = 1
        self._line_number_index = 0

    def iter_records(self, containers: Collection[str] = ()) -> Iterator[tuple[int, Record]]:
        """Yield each object with its line number. Top-level arrays are replaced by their items.

        An object with a field at one of the dotted paths `containers` is replaced by the objects
        in that field, each of which has the preceding fields under `PARENT_KEY`.
        """
        tree: dict[str, Any] = {"": {}}  # the key "" marks a level at which objects are records
        for container in containers:
            node = tree
            for key in [*container.split("."), ""]:
                node = node.setdefault(key, {})
        try:
            for _ in self._iter_top_level_values():
                yield from self._iter_nested_records(tree, None)
        except RecursionError:
            raise self._create_error("it is nested too deeply") from None

    def read_samples(self, max_count: int) -> list[Record]:
        """Return the first top-level objects, with their long arrays truncated."""
        samples = []
        try:
            for _ in self._iter_top_level_values():
                if type(value := self._read_truncated_value()) is dict:
                    samples.append(value)
                if len(samples) == max_count or self._get_offset() > 16 * LOOKAHEAD_LENGTH:
                    break
        except RecursionError:
            raise self._create_error("it is nested too deeply") from None
        return samples

    def _iter_top_level_values(self) -> Iterator[None]:
        self._peek()
        if assignment := _JAVASCRIPT_ASSIGNMENT.match(self._buffer, self._index):
            self._index = assignment.end()
        while character := self._peek():
            if character in ",;":
                self._index += 1
            elif character == "[":
                yield from self._iter_members("]")
            else:
                yield

    def _iter_nested_records(
        self, node: dict[str, Any], parent: Record | None
    ) -> Iterator[tuple[int, Record]]:
        character = self._peek()
        if character == "[":
            for _ in self._iter_members("]"):
                yield from self._iter_nested_records(node, parent)
            return
        line_number, start = self._get_line_number(), self._get_offset()
        has_containers = character == "{" and len(node) > ("" in node)
        value = self._try_decode() if has_containers else self._read_value()
        if value is _INCOMPLETE or (has_containers and _has_container(value, node)):
            self._index = start - self._buffer_offset
            value, is_record = {}, True
            for key in self._iter_keys():
                if key and key in node and self._peek() in "[{":
                    is_record = False
                    yield from self._iter_nested_records(node[key], value)
                else:
                    self._peek()
                    value[key] = self._read_value()
                    if is_record and self._get_offset() - start > MAX_LINE_LENGTH:
                        raise self._create_length_error(line_number)
            if not is_record:
                return
        if value is None or "" not in node:
            return
        if type(value) is not dict:
            raise SiyaqError(f"{self._path}, line {line_number}: a record is not a JSON object")
        if parent:
            value[PARENT_KEY] = parent
        yield line_number, value

    def _read_truncated_value(self) -> Any:
        character = self._peek()
        if (value := self._try_decode()) is not _INCOMPLETE:
            return value
        if character == "[":
            items, end = [], self._get_offset() + LOOKAHEAD_LENGTH
            for _ in self._iter_members("]"):
                is_retained = self._get_offset() < end
                item = self._read_truncated_value()
                if is_retained:
                    items.append(item)
            return items
        if character == "{":
            fields: Record = {}
            for key in self._iter_keys():
                field = self._read_truncated_value()
                if len(fields) < MAX_SAMPLE_KEYS:
                    fields[key] = field
            return fields
        return self._read_value()

    def _iter_members(self, closing_bracket: str) -> Iterator[None]:
        """Stop before each member of the array or object at the index, for the caller to read."""
        self._index += 1
        while self._peek() != closing_bracket:
            yield
            if self._peek() != closing_bracket:
                self._skip_delimiter(",")
        self._index += 1

    def _iter_keys(self) -> Iterator[str]:
        for _ in self._iter_members("}"):
            if self._peek() != '"':
                raise self._create_error("Expecting property name enclosed in double quotes")
            key = self._read_value()
            self._skip_delimiter(":")
            yield key

    def _skip_delimiter(self, delimiter: str) -> None:
        if (character := self._peek()) != delimiter:
            cause = f"Expecting {delimiter!r} delimiter" if character else "the file is truncated"
            raise self._create_error(cause)
        self._index += 1

    def _read_value(self) -> Any:
        while (value := self._try_decode()) is _INCOMPLETE:
            length = len(self._buffer) - self._index
            if length >= MAX_LINE_LENGTH:
                raise self._create_length_error(self._get_line_number())
            self._fill_buffer(min(2 * length, MAX_LINE_LENGTH))
        return value

    def _try_decode(self) -> Any:
        """Consume and return the value at the index, or `_INCOMPLETE` if it exceeds the buffer."""
        try:
            value, self._index = _DECODER.raw_decode(self._buffer, self._index)
        except json.JSONDecodeError as error:
            is_at_end = error.pos >= len(self._buffer) - _MAX_LITERAL_LENGTH
            if not self._is_exhausted and (is_at_end or error.msg.startswith("Unterminated")):
                return _INCOMPLETE
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            if line_count := self._buffer.count("\n", self._index, error.pos):
                cause += f" in line {self._get_line_number() + line_count}"
            raise self._create_error(cause) from None
        return value

    def _peek(self) -> str:
        """Skip whitespace, and return the next character, or "" at the end of the file."""
        while True:
            match = _TOKEN_START.search(self._buffer, self._index)
            self._index = match.start() if match else len(self._buffer)
            if self._is_exhausted or len(self._buffer) - self._index >= LOOKAHEAD_LENGTH:
                return match[0] if match else ""
            self._fill_buffer(4 * LOOKAHEAD_LENGTH)

    def _fill_buffer(self, min_length: int) -> None:
        self._get_line_number()
        parts = [self._buffer[self._index :]]
        length = len(parts[0])
        while length < min_length and not self._is_exhausted:
            parts.append(next(self._chunks, ""))
            length += len(parts[-1])
            self._is_exhausted = not parts[-1]
        self._buffer_offset += self._index
        self._buffer, self._index, self._line_number_index = "".join(parts), 0, 0

    def _get_offset(self) -> int:
        return self._buffer_offset + self._index

    def _get_line_number(self) -> int:
        self._line_number += self._buffer.count("\n", self._line_number_index, self._index)
        self._line_number_index = self._index
        return self._line_number

    def _create_length_error(self, line_number: int) -> SiyaqError:
        cause = f"a record has more than {MAX_LINE_LENGTH:,} characters"
        return SiyaqError(f"{self._path}, line {line_number}: {cause}")

    def _create_error(self, cause: str) -> SiyaqError:
        return SiyaqError(f"{self._path}, line {self._get_line_number()}: invalid JSON: {cause}")


def _has_container(value: Record, node: dict[str, Any]) -> bool:
    if "" in node and type(value.get("text")) is str:
        return False  # a post that has a field with a container's name
    return any(type(value.get(key)) in (list, dict) for key in node if key)
