"""Integer ids for written word forms, and cached arrays of their properties.

Most annotation work is the same for every occurrence of a word. It is therefore computed once per
form, stored under the form's id, and expanded to a text's words by array indexing.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count, islice

import numpy as np

from siyaq.annotation.arrays import stack_bounds
from siyaq.text.words import find_displayed_word_spans
from siyaq.utils.ragged import concatenate_ranges

# Of distinct strings. Links and handles are new chunks but no forms, and a form costs far more.
MAX_CHUNK_CHARACTERS, MAX_FORM_CHARACTERS = 2_500_000, 2_000_000
FORM_BATCH_SIZE = 2000  # the features of this many forms fit in the CPU cache

# Fast path: most chunks are a single ordinary word, and do not need `word_spans`.
_match_single_word = re.compile(r"([ء-غف-ي]+|(?!(?i:www)\.)[A-Za-z]+)[.,،:]?").fullmatch

type PropertyFunction = Callable[[list[str]], np.ndarray]  # returns one row per form


class Vocabulary:
    """A caching tokenizer. A chunk is the text between spaces, and a form is a word as written."""

    def __init__(self) -> None:
        self._clear_forms()

    def tokenize_texts(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each word's form id, start and end in `texts` joined by 1 separator character.

        A call may invalidate earlier form ids, because the caches are cleared to bound memory.
        """
        if self._forms.character_count > MAX_FORM_CHARACTERS:
            self._clear_forms()
        elif self._chunks.character_count > MAX_CHUNK_CHARACTERS:
            self._clear_chunks()
        chunk_ids = self._chunks.encode_strings(" ".join(texts).replace("\n", " ").split(" "))
        if new_chunks := self._chunks.strings[self._chunk_table.row_count :]:
            self._add_chunks(new_chunks)
        first_rows, word_counts, widths = self._chunk_table.array.take(chunk_ids, 0).T
        word_rows = concatenate_ranges(first_rows, word_counts)
        form_ids, starts, ends = self._word_table.array.take(word_rows, 0).T
        chunk_starts = (widths.cumsum() - widths).repeat(word_counts)
        return form_ids.astype(np.intp), starts + chunk_starts, ends + chunk_starts

    def encode_forms(self, forms: Iterable[str]) -> np.ndarray:
        """Return the id of each form, assigning ids to new forms."""
        return self._forms.encode_strings(forms)

    def decode_forms(self, form_ids: np.ndarray) -> list[str]:
        """Return the form of each id."""
        return list(map(self._forms.strings.__getitem__, form_ids.tolist()))

    def get_properties(self, compute_rows: PropertyFunction, form_ids: np.ndarray) -> np.ndarray:
        """Return a table indexed by form id, in which at least the rows `form_ids` are filled.

        The table is cached per function, so `compute_rows` receives each form only once.
        """
        form_count = len(self._forms.strings)
        is_cached, table = self._property_tables.get(compute_rows) or (
            np.zeros(0, bool),
            compute_rows([]),
        )
        if len(is_cached) < form_count:
            is_cached = _ensure_capacity(is_cached, form_count)
            table = _ensure_capacity(table, form_count)
            self._property_tables[compute_rows] = is_cached, table
        if not (is_cache_hit := is_cached[form_ids]).all():
            is_missing = np.zeros(form_count, bool)
            is_missing[form_ids[~is_cache_hit]] = True
            (missing_ids,) = is_missing.nonzero()
            for start in range(0, len(missing_ids), FORM_BATCH_SIZE):
                batch_ids = missing_ids[start : start + FORM_BATCH_SIZE]
                table[batch_ids] = compute_rows(self.decode_forms(batch_ids))
                is_cached[batch_ids] = True
        return table

    def _clear_forms(self) -> None:
        self._forms = _StringEncoder()
        self._property_tables: dict[PropertyFunction, tuple[np.ndarray, np.ndarray]] = {}
        self._clear_chunks()

    def _clear_chunks(self) -> None:
        self._chunks = _StringEncoder()
        self._chunk_table = _GrowableTable()  # first row in `_word_table`, word count, width
        self._word_table = _GrowableTable()  # form id, and start and end within the chunk

    def _add_chunks(self, chunks: list[str]) -> None:
        spans_by_chunk = [
            (word.span(1),) if word else tuple(find_displayed_word_spans(chunk))
            for chunk, word in zip(chunks, map(_match_single_word, chunks), strict=True)
        ]
        form_ids = self.encode_forms(
            [
                chunk[start:end]
                for chunk, spans in zip(chunks, spans_by_chunk, strict=True)
                for start, end in spans
            ]
        )
        word_counts = np.fromiter(map(len, spans_by_chunk), np.intp)
        widths = np.fromiter(map(len, chunks), np.intp) + 1
        first_rows = self._word_table.row_count + word_counts.cumsum() - word_counts
        self._word_table.append_rows(form_ids, *stack_bounds(spans_by_chunk))
        self._chunk_table.append_rows(first_rows, word_counts, widths)


class _StringEncoder:
    """An incremental `factorize`, whose ids persist between calls."""

    def __init__(self) -> None:
        self._id_by_string: dict[str, int] = defaultdict(count().__next__)
        self.strings: list[str] = []
        self.character_count = 0  # with a separator for each string

    def encode_strings(self, strings: Iterable[str]) -> np.ndarray:
        ids = np.fromiter(map(self._id_by_string.__getitem__, strings), np.intp)
        new_count = len(self._id_by_string) - len(self.strings)
        new_strings = list(islice(reversed(self._id_by_string), new_count))
        self.strings += reversed(new_strings)
        self.character_count += sum(map(len, new_strings)) + new_count
        return ids


class _GrowableTable:
    """An append-only table of 3 integer columns."""

    def __init__(self) -> None:
        self.array, self.row_count = np.zeros((0, 3), np.int32), 0

    def append_rows(self, *columns: np.ndarray) -> None:
        end = self.row_count + len(columns[0])
        self.array = _ensure_capacity(self.array, end)
        self.array[self.row_count : end] = np.column_stack(columns)
        self.row_count = end


def _ensure_capacity(array: np.ndarray, row_count: int) -> np.ndarray:
    if row_count <= len(array):
        return array
    resized = np.zeros((row_count * 3 // 2, *array.shape[1:]), array.dtype)
    resized[: len(array)] = array
    return resized
