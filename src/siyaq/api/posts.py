"""The texts that an estimator receives, with their index and their other columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from siyaq.errors import SiyaqError
from siyaq.models.results import list_ids
from siyaq.sources.documents import read_table
from siyaq.sources.fields import normalize_name
from siyaq.sources.settings import ROLES
from siyaq.sources.table import NumberedRows, Table
from siyaq.text.inputs import list_texts

_STANDARD_COLUMNS = (*ROLES, "author")


@dataclass(frozen=True, eq=False)
class Posts:
    """One row for each text.

    Attributes:
        frame: The column `text`, with strings only, and any others that the caller passed.
        has_index: Whether the caller passed a pandas object, whose index the results must keep.
    """

    frame: pd.DataFrame
    has_index: bool

    @classmethod
    def from_input(cls, texts: Any) -> Self:
        """Convert a list, a Series, a table with one column, or a DataFrame with `text`."""
        if isinstance(texts, pd.DataFrame):
            frame = _standardize_columns(texts)
            return cls(frame.assign(text=_create_text_column(frame["text"], frame.index)), True)
        if isinstance(texts, np.ndarray) and texts.shape[1:] == (1,):
            texts = texts[:, 0]
        index = texts.index if isinstance(texts, pd.Series) else None
        return cls(pd.DataFrame({"text": _create_text_column(texts, index)}), index is not None)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def texts(self) -> list[str]:
        return self.frame["text"].tolist()

    @property
    def languages(self) -> list[Any] | None:
        return _list_cells(self.frame["language"]) if "language" in self.frame else None

    @cached_property
    def ids(self) -> list[str]:
        """The column `id` if its values are distinct, or else the row numbers from 1."""
        ids = self.frame["id"].dropna().astype(str) if "id" in self.frame else pd.Series()
        is_key = len(ids) == len(self) and ids.is_unique
        return ids.tolist() if is_key else list_ids(None, len(self))

    def append(self, later: Posts) -> Posts:
        """Return these posts followed by `later`. A column that one of them lacks is null there."""
        has_index = self.has_index and later.has_index
        return Posts(pd.concat([self.frame, later.frame], ignore_index=not has_index), has_index)

    def read_documents(self, keep: Iterable[str], timezone: str) -> pa.Table:
        """Return documents.parquet, with the standard columns and those in `keep`."""

        def iter_rows(column_indices: Sequence[int]) -> NumberedRows:
            columns = [_list_cells(self.frame.iloc[:, index]) for index in column_indices]
            return enumerate(zip(*columns, strict=True), 1)

        table = Table("The table of posts", list(self.frame.columns), iter_rows)
        source = {"id": None, "author": "author" if "author" in self.frame else None}
        source_columns = [name for name in keep if normalize_name(name) not in _STANDARD_COLUMNS]
        documents = read_table(table, source | {"keep": source_columns}, timezone)
        return documents.set_column(0, "id", pa.array(self.ids, pa.string()))


def _standardize_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Return `frame` with its column names as strings, and the standard ones in lower case."""
    names = list(map(str, frame.columns))
    for index, name in enumerate(names):
        if (standard_name := normalize_name(name)) in set(_STANDARD_COLUMNS).difference(names):
            names[index] = standard_name
    if len(names) == 1:
        names = ["text"]
    if "text" not in names:
        raise SiyaqError(
            f"The DataFrame has no column `text`: its columns are {', '.join(names)[:300]}. Pass "
            "the column of texts, or rename it"
        )
    if repeated := [name for name in names if names.count(name) > 1]:
        raise SiyaqError(f"The DataFrame has several columns named {repeated[0]!r}")
    return frame.set_axis(names, axis="columns")


def _create_text_column(texts: Any, index: pd.Index | None) -> pd.Series:
    # Arrow's strings, which pandas would infer, cannot hold the half of a truncated emoji.
    return pd.Series(list_texts(texts), index, dtype=object)


def _list_cells(column: pd.Series) -> list[Any]:
    """Return Python values, with None for each kind of missing value."""
    return column.astype(object).where(column.notna(), None).tolist()
