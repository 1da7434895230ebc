"""Validation of the texts that a caller passes to the library."""

from collections.abc import Iterable, Mapping
from typing import Any

from siyaq.errors import SiyaqError


def list_values(values: Any, name: str) -> list[Any]:
    """Return the items of a list, Series, array or iterator. A string is a single item."""
    if hasattr(values, "columns") or getattr(values, "ndim", 1) > 1:
        raise SiyaqError(f'`{name}` is a table: pass one of its columns, as in posts["text"]')
    if isinstance(values, str):
        return [values]
    if isinstance(values, Mapping | bytes) or not isinstance(values, Iterable):
        raise SiyaqError(f"`{name}` must be a list or a Series, not {type(values).__name__}")
    return values.to_pylist() if hasattr(values, "to_pylist") else list(values)


def list_texts(texts: Any) -> list[str]:
    """Return `texts` as strings. A missing value, such as None, NaN or pd.NA, is empty."""
    items = list_values(texts, "texts")
    return [text if isinstance(text, str) else _convert_value(text) for text in items]


def _convert_value(value: object) -> str:
    if isinstance(value, Iterable):
        raise SiyaqError(f"Each item of `texts` must be a string, not {type(value).__name__}")
    return ""  # a missing value or a number, which has no words
