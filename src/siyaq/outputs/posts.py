"""documents.parquet and preprocess/rows.parquet, which have one row for each input row."""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow.parquet as pq

from siyaq.io.files import StrPath
from siyaq.outputs.parquet import iter_rows, read_columns, split_nulls

STANDARD_COLUMNS = ("id", "text", "language", "date", "pair")


def read_metadata_columns(documents: StrPath) -> list[str]:
    """Return the names of the label column and the kept columns."""
    return [name for name in pq.read_schema(documents).names if name not in STANDARD_COLUMNS]


def read_document_indices(rows: StrPath) -> tuple[np.ndarray, np.ndarray]:
    """Return the mask of the rows that are in the corpus, and their document indices."""
    return split_nulls(read_columns(rows, ["document"]).column(0))


def count_copies(rows: StrPath) -> np.ndarray:
    """Return the number of rows that each of the corpus's documents stands for."""
    return np.bincount(read_document_indices(rows)[1])


def create_text_reader(documents: StrPath, rows: StrPath) -> Callable[[np.ndarray], list[str]]:
    """Return a function from sorted document indices to their texts.

    Of a document's copies it takes the least text, so that the order of the rows has no effect.
    """

    def read_texts(indices: np.ndarray) -> list[str]:
        is_modelled, row_documents = read_document_indices(rows)
        is_selected = np.isin(row_documents, indices)
        documents_by_record = row_documents[is_selected].tolist()
        records = iter_rows(documents, np.flatnonzero(is_modelled)[is_selected], ["text"])
        copies = ((documents_by_record[i], record["text"]) for i, record in records)
        return _select_least_texts(copies, indices)

    return read_texts


def create_memory_text_reader(
    texts: Iterable[str | None], row_documents: np.ndarray
) -> Callable[[np.ndarray], list[str]]:
    """Return `create_text_reader`'s function for texts in memory, given `RowMetadata.document`."""
    row_texts = list(texts)

    def read_texts(indices: np.ndarray) -> list[str]:
        rows = np.flatnonzero(np.isin(row_documents, indices))
        copies = ((int(row_documents[row]), str(row_texts[row])) for row in rows)
        return _select_least_texts(copies, indices)

    return read_texts


def _select_least_texts(copies: Iterable[tuple[int, str]], indices: np.ndarray) -> list[str]:
    texts: dict[int, str] = {}
    for document, text in copies:
        texts[document] = min(texts.get(document, text), text)
    return [texts[index] for index in indices.tolist()]
