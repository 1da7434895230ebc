"""Parsing a formula into terms. The Snakefile imports this, so it imports no heavy library.

formulaic evaluates its formulas as Python. It therefore never gets the user's text, but one that
is generated from the parsed terms, with placeholders for the columns.
"""

import ast
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, NamedTuple

from siyaq.errors import SiyaqError
from siyaq.sources.fields import normalize_name

MAX_FORMULA_LENGTH = 500
MAX_COEFFICIENTS = 200
ROW_ID = "id"  # `cluster(id)` puts each post in a cluster of its own
CATEGORY, CLUSTER = "C", "cluster"
# Each function's keyword argument, and the range of an integer one.
_KEYWORDS = {"bs": "df", "poly": "degree", CATEGORY: "ref"}
_RANGES = {"bs": range(3, 51), "poly": range(1, 6)}
_FUNCTIONS = ("bs", "poly", "log", "log1p", "scale", CATEGORY, CLUSTER)
_ROLES = ("language", "date", "label", "author")
_SYNTAX = (
    "join columns with + * : and parentheses, use bs(x, df=4), poly(x, 2), log(x), log1p(x), "
    'scale(x), C(x, ref="a") or cluster(x), and put an unusual name in `backticks`'
)
_TOKEN = re.compile(
    r"""`(?P<quoted>[^`]+)`|"[^"]*"|'[^']*'|\w+\s*[(=]|(?P<name>[^\W\d][\w.]*(?: +\w[\w.]*)*)"""
    r"|(?P<colon>:)|(?P<invalid>\*\*|#)"
)


class Factor(NamedTuple):
    """A column, or a function of one with its optional argument."""

    column: str
    function: str | None = None
    argument: Any = None


type Term = tuple[Factor, ...]


@dataclass(frozen=True)
class Formula:
    """The terms other than the intercept, and the column in `cluster()`."""

    text: str
    terms: list[Term]
    cluster: str | None

    @property
    def factors(self) -> list[Factor]:
        return list(dict.fromkeys(factor for term in self.terms for factor in term))

    @property
    def is_public(self) -> bool:
        """Whether it names no column that `report.private` withholds."""
        return {*self.columns, self.cluster} <= {"language", "date", ROW_ID, None}

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(factor.column for factor in self.factors))


def create_formula_error(text: str, cause: str) -> SiyaqError:
    return SiyaqError(f"In the formula {text[:100]!r} of `effects`, {cause}")


def parse_formula(
    text: str, columns: Iterable[str], aliases: Mapping[str, str] | None = None
) -> Formula:
    """Parse `text` without evaluating it, or raise `SiyaqError`.

    Args:
        text: The right-hand side of a formula, as in R.
        columns: The names that it may use, in any letter case.
        aliases: Maps further names to those in `columns`.
    """
    if len(text) > MAX_FORMULA_LENGTH:
        raise create_formula_error(text, f"there are more than {MAX_FORMULA_LENGTH} characters")
    terms = _Parser(text, dict(aliases or {}) | {name: name for name in columns}).parse_terms()
    clusters = [term for term in terms if any(factor.function == CLUSTER for factor in term)]
    if sum(map(len, clusters)) > 1:
        raise create_formula_error(text, "add cluster() only once, as a term of its own")
    terms = [term for term in terms if term and term not in clusters]
    if not terms:
        raise create_formula_error(text, "there is no column to regress on")
    return Formula(text, terms, clusters[0][0].column if clusters else None)


def get_column_aliases(source: Mapping[str, Any]) -> dict[str, str]:
    """Map the source's names of the columns that documents.parquet renames to their new names."""
    return {source[role]: role for role in _ROLES if source.get(role)}


def validate_formulas(texts: Iterable[str], source: Mapping[str, Any]) -> None:
    """Raise `SiyaqError` for a formula that is invalid whatever the `source` holds."""
    for text in texts:
        parse_formula(text, [*_ROLES, *source.get("keep", ())], get_column_aliases(source))


class _Parser:
    def __init__(self, text: str, columns: dict[str, str]) -> None:
        self._text, self._columns = text, columns
        self._names: list[str] = []

    def parse_terms(self) -> list[Term]:
        source = _TOKEN.sub(self._replace_token, self._text.strip().removeprefix("~"))
        try:
            tree = ast.parse(source.replace("\n", " ").strip(), mode="eval")
        except SyntaxError, ValueError:
            raise self._create_syntax_error() from None
        return self._expand_node(tree.body)

    def _replace_token(self, match: re.Match[str]) -> str:
        if match["invalid"]:
            raise self._create_syntax_error()
        if name := match["quoted"] or match["name"]:
            self._names.append(name)
            return f"_{len(self._names) - 1}"
        return "**" if match["colon"] else match[0]  # which binds more tightly than *, as : does

    def _expand_node(self, node: ast.expr) -> list[Term]:
        match node:
            case ast.Constant(1):
                return [()]
            case ast.BinOp(left, ast.Add() | ast.Mult() | ast.Pow() as operator, right):
                firsts, seconds = self._expand_node(left), self._expand_node(right)
                terms = [] if isinstance(operator, ast.Pow) else [*firsts, *seconds]
                if not isinstance(operator, ast.Add):
                    terms += [tuple(dict.fromkeys(a + b)) for a in firsts for b in seconds]
                distinct = list({frozenset(term): term for term in terms}.values())
                if len(distinct) > MAX_COEFFICIENTS:
                    raise create_formula_error(
                        self._text, f"there are more than {MAX_COEFFICIENTS} terms"
                    )
                return distinct
            case ast.Call(ast.Name(function), [column, *arguments]) if function in _FUNCTIONS:
                argument = self._parse_argument(function, arguments, node.keywords)
                return [(Factor(self._resolve_column(column, function), function, argument),)]
        return [(Factor(self._resolve_column(node)),)]

    def _parse_argument(
        self, function: str, arguments: list[ast.expr], keywords: list[ast.keyword]
    ) -> Any:
        if any(keyword.arg != _KEYWORDS.get(function, "") for keyword in keywords):
            raise self._create_syntax_error()
        match [*arguments, *(keyword.value for keyword in keywords)]:
            case [ast.Constant(str() | int() as value)] if function == CATEGORY:
                return str(value)
            case [ast.Constant(int(value))] if value in _RANGES.get(function, ()):
                return value
            case [] if function not in _RANGES:
                return None
        if limits := _RANGES.get(function):
            raise create_formula_error(
                self._text,
                f"{function}() needs `{_KEYWORDS[function]}`, from {limits[0]} to {limits[-1]}",
            )
        raise self._create_syntax_error()

    def _resolve_column(self, node: ast.expr, function: str | None = None) -> str:
        names = {f"_{index}": name for index, name in enumerate(self._names)}
        if not isinstance(node, ast.Name) or node.id not in names:
            raise self._create_syntax_error()
        name = names[node.id]
        normalized = {normalize_name(key): column for key, column in self._columns.items()}
        if column := self._columns.get(name) or normalized.get(normalize_name(name)):
            return column
        if (function, name) == (CLUSTER, ROW_ID):
            return ROW_ID
        if matches := get_close_matches(name, self._columns, 1):
            hint = f"did you mean {matches[0]}?"
        else:
            hint = f"use {', '.join(self._columns)}, or add it to source.keep"
        raise create_formula_error(self._text, f"there is no column {name!r}: {hint}")

    def _create_syntax_error(self) -> SiyaqError:
        return create_formula_error(self._text, f"the syntax is not supported: {_SYNTAX}")
