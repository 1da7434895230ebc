"""The query language: words, "phrases", prefix*, @handles, OR, -exclusions and parentheses.

Every text is a valid query if it has a word to find. An unmatched quote or parenthesis ends with
the query, and an operator without an operand is ignored.
"""

import re
from collections import deque
from dataclasses import dataclass, field

from siyaq.analysis.search.words import find_handles, fold_forms, split_forms
from siyaq.errors import SiyaqError
from siyaq.text.characters import normalize_unicode

MAX_QUERY_LENGTH, MAX_DEPTH = 2_000, 20
_TOKEN = re.compile(
    r"""[()]|-(?=[^\s)-])|["“”„«»「」][^"“”„«»「」]*.?|[^\s()"“”„«»「」]+""", re.DOTALL
)
_QUOTES = '"“”„«»「」'


@dataclass(frozen=True)
class Unit:
    """A written word, with its folded `words`: several for Chinese, or for COVID-19."""

    form: str
    words: tuple[str, ...]


@dataclass(frozen=True)
class Phrase:
    """A quoted phrase, or the text between 2 spaces."""

    units: tuple[Unit, ...]
    is_quoted: bool = False
    is_prefix: bool = False

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(word for unit in self.units for word in unit.words)


@dataclass
class Conjunction:
    """Matches a post that has an alternative from each of `required`, and none of `excluded`."""

    required: list[list[Phrase | Conjunction]] = field(default_factory=list)
    excluded: list[Phrase | Conjunction] = field(default_factory=list)


def parse_query(query: str) -> Conjunction:
    """Parse `query`. Raises `SiyaqError` if it is too long, or has no word to find."""
    if not isinstance(query, str):
        raise SiyaqError(f"The query must be a string, not {type(query).__name__}")
    if len(query) > MAX_QUERY_LENGTH:
        raise SiyaqError(
            f"The query has {len(query):,} characters; the limit is {MAX_QUERY_LENGTH:,}"
        )
    conjunction = _parse_conjunction(deque(_TOKEN.findall(normalize_unicode(query))), 0)
    if not conjunction.required:
        reason = (
            "it only excludes words"
            if conjunction.excluded
            else "emoji, URLs and punctuation are not indexed"
        )
        raise SiyaqError(f"The query {query!r} has no word to find: {reason}")
    return conjunction


def _parse_conjunction(tokens: deque[str], depth: int) -> Conjunction:
    if depth > MAX_DEPTH:
        raise SiyaqError(f"The query nests parentheses more than {MAX_DEPTH} deep")
    conjunction, operator = Conjunction(), ""
    while tokens:
        token = tokens.popleft()
        if token == ")" and depth:
            break
        if token in ("OR", "|", "AND", "NOT", "-"):
            operator = token
            continue
        operand = _parse_conjunction(tokens, depth + 1) if token == "(" else _parse_phrase(token)
        if operand is None or operand == Conjunction():
            continue
        if operator in ("NOT", "-"):
            conjunction.excluded.append(operand)
        elif operator in ("OR", "|") and conjunction.required:
            conjunction.required[-1].append(operand)
        else:
            conjunction.required.append([operand])
        operator = ""
    return conjunction


def _parse_phrase(token: str) -> Phrase | None:
    is_quoted, text = token[0] in _QUOTES, token.strip(_QUOTES)
    is_prefix = not is_quoted and text.endswith("*")
    if text.startswith("@") and " " not in text and (handles := find_handles(text)):
        return Phrase((Unit(text, (handles[0],)),), is_quoted=True, is_prefix=is_prefix)
    forms = split_forms(text)
    units = tuple(
        Unit(form, tuple(words))
        for form, words in zip(forms, fold_forms(forms), strict=True)
        if words
    )
    return Phrase(units, is_quoted, is_prefix) if units else None
