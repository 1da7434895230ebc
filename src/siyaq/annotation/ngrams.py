"""Character n-gram features, and their lookup in a model's feature list.

A word has about 30 n-grams. Creating a string for each would take longer than the rest of its
annotation, so an n-gram is represented by a marker and bounds, which a kernel hashes.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from siyaq.annotation.arrays import to_code_points
from siyaq.utils.factorize import factorize
from siyaq.utils.ragged import concatenate_ranges

type NGramSlice = tuple[str, int, int]  # a marker of 0 or 1 character, and bounds within the word


class NGrams(NamedTuple):
    """A batch of n-grams. N-gram `i` is named `chr(markers[i]) + text[starts[i]:ends[i]]`."""

    text: str
    markers: np.ndarray  # code points; 0 for no marker
    starts: np.ndarray
    ends: np.ndarray
    counts: np.ndarray  # n-grams per word

    @classmethod
    def from_words(cls, words: Sequence[str], markers: str = "\0") -> Self:
        """Return one n-gram per word, which covers the whole word. `markers` is cycled through."""
        lengths = np.fromiter(map(len, words), np.intp)
        ends, marker_codes = lengths.cumsum(), np.array(list(map(ord, markers)), np.intp)
        marker_indices = np.arange(len(words)) % len(markers)
        return cls(
            "".join(words), marker_codes[marker_indices], ends - lengths, ends, np.ones_like(ends)
        )

    @classmethod
    def from_bounds(cls, text: str, starts: np.ndarray, ends: np.ndarray) -> Self:
        """Return one n-gram, without a marker, per span of `text`."""
        return cls(text, np.zeros_like(ends), starts, ends, np.ones_like(ends))

    @classmethod
    def from_lines(cls, text: str) -> Self:
        """Return one n-gram per line of `text`. Every line ends in a line break."""
        ends = np.flatnonzero(to_code_points(text) == ord("\n"))
        return cls.from_bounds(text, np.append(0, ends + 1)[:-1], ends)

    @classmethod
    def from_slices(
        cls,
        words: Sequence[str],
        shapes: Sequence[Hashable],
        make_slices: Callable[[Any], list[NGramSlice]],
    ) -> Self:
        """Return the n-grams of `words`, where `make_slices` gives the slices for each shape."""
        distinct_shapes, shape_ids = factorize(shapes)
        templates = [_build_template(make_slices, shape) for shape in distinct_shapes]
        markers, starts, ends = np.concatenate([np.zeros((0, 3), np.intp), *templates]).T
        template_lengths = np.fromiter(map(len, templates), np.intp)
        counts, lengths = template_lengths[shape_ids], np.fromiter(map(len, words), np.intp)
        rows = concatenate_ranges((template_lengths.cumsum() - template_lengths)[shape_ids], counts)
        word_starts = (lengths.cumsum() - lengths).repeat(counts)
        return cls(
            "".join(words),
            markers[rows],
            starts[rows] + word_starts,
            ends[rows] + word_starts,
            counts,
        )

    def get_names(self) -> list[str]:
        """Return each n-gram as a string, the form in which models store it."""
        text, columns = self.text, (self.markers.tolist(), self.starts.tolist(), self.ends.tolist())
        return [
            chr(marker) + text[start:end] if marker else text[start:end]
            for marker, start, end in zip(*columns, strict=True)
        ]

    def compute_hashes(self) -> np.ndarray:
        """Return the 64-bit hash of each n-gram's name."""
        # Deferred, so that a text that needs no model does not import numba.
        from siyaq.kernels.annotation import hash_table

        return hash_table.hash_ngrams(
            to_code_points(self.text), self.markers, self.starts, self.ends
        )


@lru_cache(maxsize=1024)
def _build_template(make_slices: Callable[[Any], list[NGramSlice]], shape: Hashable) -> np.ndarray:
    rows = [(ord(marker or "\0"), start, end) for marker, start, end in make_slices(shape)]
    return np.array(rows, np.intp).reshape(-1, 3)


class HashIndex:
    """Maps 64-bit hashes to ids from 1. Features whose hashes collide are treated as equal."""

    def __init__(self, hashes: np.ndarray) -> None:
        from siyaq.kernels.annotation import hash_table

        self._table, self._find_ids = hash_table.build_table(hashes), hash_table.find_ids

    def find_ids(self, hashes: np.ndarray) -> np.ndarray:
        """Return each hash's id, or 0 if it is not in the index."""
        return self._find_ids(self._table, hashes)


class NGramIndex:
    """Maps n-gram names to ids from 1."""

    def __init__(self, names: Sequence[str]) -> None:
        self._index = HashIndex(NGrams.from_words(names).compute_hashes())

    def find_ids(self, ngrams: NGrams) -> np.ndarray:
        """Return each n-gram's id, or 0 if it is not in the index."""
        return self._index.find_ids(ngrams.compute_hashes())
