"""Readers of entity-labelled sentences: BIO files, OpenNLP's format, and JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath, read_numbered_lines
from siyaq.io.user_tables import read_rows

MAX_ENTITY_TYPES = 50
_TAG = re.compile(r"O|([BI])-(\w[\w-]*)", re.IGNORECASE)
_MARKUP = re.compile(r"(<START(?::[^<>\s]*)?>|<END>)")
_TYPE_ALIASES = {"PERS": "PER", "PERSON": "PER", "LOCATION": "LOC", "DEFAULT": "MISC"}
_TYPE_ALIASES |= {"ORGANIZATION": "ORG", "ORGANISATION": "ORG"}
_WORD_COLUMNS, _TAG_COLUMNS = {"word", "token", "form"}, {"tag", "label", "ner"}

type NumberedLines = Sequence[tuple[int, str]]


class LabelledSentence(NamedTuple):
    """A sentence's tokens, with one BIO tag per token."""

    tokens: list[str]
    tags: list[str]


class _ParseError(Exception):
    """A malformed line. The arguments are its line number and a description."""


def read_labelled_sentences(path: StrPath, split: str | None = None) -> list[LabelledSentence]:
    """Read a file in any of the 3 formats. In JSON Lines, `split` selects rows by that key."""
    try:
        sentences = _parse_file(path, split)
    except _ParseError as error:
        raise SiyaqError(f"{path}, line {error.args[0]}: {error.args[1]}") from None
    if not collect_entity_types(sentences):
        raise SiyaqError(f"{path} marks no names")
    return sentences


def collect_entity_types(sentences: Sequence[LabelledSentence]) -> list[str]:
    """Return the sorted entity types that occur in `sentences`."""
    types = sorted({tag[2:] for sentence in sentences for tag in sentence.tags} - {""})
    if len(types) > MAX_ENTITY_TYPES:
        raise SiyaqError(
            f"The training data has {len(types)} entity types, but the limit is {MAX_ENTITY_TYPES}"
        )
    return types


def _parse_tag(line_number: int, raw_tag: str) -> str:
    if not (match := _TAG.fullmatch(raw_tag.upper())):
        raise _ParseError(line_number, f"{raw_tag[:30]!r} is not a tag such as O, B-PER or I-PER")
    return f"{match[1]}-{_TYPE_ALIASES.get(match[2], match[2])}" if match[1] else "O"


def _parse_file(path: StrPath, split: str | None) -> list[LabelledSentence]:
    if {".csv", ".xlsx"} & {suffix.lower() for suffix in Path(path).suffixes}:
        return _parse_bio(
            list(read_rows(path, comment_prefixes=("# ",)))
        )  # a token can be a hashtag
    lines = [
        (line_number, line.strip())
        for line_number, line in read_numbered_lines(path)
        if line.strip()
    ]
    if lines and lines[0][1].startswith('{"'):
        return list(_parse_json_lines(lines, split))
    if any(_MARKUP.search(line) for _, line in lines):
        return [_parse_opennlp_line(line_number, line) for line_number, line in lines]
    # Not parsed as CSV, because a quotation mark is an ordinary token in these files.
    return _parse_bio([(line_number, line.split()) for line_number, line in lines])


def _parse_bio(rows: Sequence[tuple[int, list[str]]]) -> list[LabelledSentence]:
    """Parse rows of word first and tag last, unless a header differs. A gap ends a sentence."""
    word_column, tag_column = 0, -1
    for index, (_, cells) in enumerate(rows[:10]):
        names = [cell.lower() for cell in cells]
        if _WORD_COLUMNS & {*names} and _TAG_COLUMNS & {*names}:
            word_column, tag_column = (
                next(column for column, name in enumerate(names) if name in accepted_names)
                for accepted_names in (_WORD_COLUMNS, _TAG_COLUMNS)
            )
            rows = rows[index + 1 :]
            break
    sentences: list[LabelledSentence] = []
    previous_line = -1
    for line_number, cells in rows:
        is_comment = cells[0].startswith("#") and not _TAG.fullmatch(cells[-1])
        if is_comment or cells[0] == "-DOCSTART-":
            continue
        if len(cells) <= max(word_column, tag_column, 1) or not cells[word_column]:
            raise _ParseError(line_number, "expected a word and then its tag")
        if line_number > previous_line + 1:
            sentences.append(LabelledSentence([], []))
        sentences[-1].tokens.append(cells[word_column])
        sentences[-1].tags.append(_parse_tag(line_number, cells[tag_column]))
        previous_line = line_number
    return sentences


def _parse_opennlp_line(line_number: int, line: str) -> LabelledSentence:
    sentence, tag = LabelledSentence([], []), "O"
    for token in _MARKUP.sub(r" \1 ", line).split():
        if token == "<END>":
            if not tag.startswith("I"):
                raise _ParseError(line_number, "<END> has no <START> and name before it")
            tag = "O"
        elif _MARKUP.fullmatch(token):
            if tag != "O":
                raise _ParseError(line_number, "a name starts inside another")
            tag = _parse_tag(line_number, "B-" + (token[len("<START:") : -1] or "default"))
        elif token.startswith(("<START", "<END")):
            raise _ParseError(line_number, f"{token[:30]!r} should be <START:type> or <END>")
        else:
            sentence.tokens.append(token)
            sentence.tags.append(tag)
            tag = tag.replace("B-", "I-", tag.startswith("B-"))
    if tag != "O":
        raise _ParseError(line_number, "<START> has no <END>")
    return sentence


def _parse_json_lines(lines: NumberedLines, split: str | None) -> Iterator[LabelledSentence]:
    for line_number, line in lines:
        try:
            row = json.loads(line)
            pairs = [
                (token.strip(), tag.strip())
                for token, tag in zip(row["tokens"], row["tags"], strict=True)
            ]
        except ValueError, KeyError, TypeError, AttributeError:
            raise _ParseError(
                line_number, "expected lists of `tokens` and `tags` of equal length"
            ) from None
        if split is None or row.get("split") == split:
            yield LabelledSentence(
                [token for token, _ in pairs], [_parse_tag(line_number, tag) for _, tag in pairs]
            )
