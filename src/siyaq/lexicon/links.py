"""Links: groups of a corpus's words, in 2 or more languages, that can have the same meaning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain, pairwise
from typing import Self

import numpy as np

from siyaq.io.archive import (
    read_archive,
    reject_invalid_content,
    validate_json_shape,
    validate_ragged_array,
    write_archive,
)
from siyaq.io.files import StrPath
from siyaq.utils.ragged import compute_offsets

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Links:
    """Cross-lingual entries. Entry `e` has the word ids `words[starts[e]:starts[e + 1]]`.

    A word may be in several entries, 1 for each of its meanings. Entries are never merged.

    Attributes:
        words: Word ids, ascending within an entry, int32 of shape (members,).
        starts: Offsets into `words`, int64 of shape (entries + 1,).
        synsets: Each entry's WordNet synset, or "".
        weights: The odds of the entry relative to the word's other entries, of shape (members,).
    """

    words: np.ndarray
    starts: np.ndarray
    synsets: list[str]
    weights: np.ndarray

    @classmethod
    def from_entries(
        cls, entries: Iterable[Iterable[int]], synsets: Sequence[str] | None = None
    ) -> Self:
        """Create links with unit weights from groups of word ids, and optionally their synsets."""
        groups = [sorted(set(entry)) for entry in entries]
        words = np.fromiter(chain.from_iterable(groups), np.int32)
        synset_ids = [""] * len(groups) if synsets is None else list(synsets)
        return cls(words, compute_offsets(map(len, groups)), synset_ids, np.ones(words.size))

    def __len__(self) -> int:
        return self.starts.size - 1

    def get_entries(self) -> list[list[int]]:
        """Return the word ids of each entry."""
        words = self.words.tolist()
        return [words[start:end] for start, end in pairwise(self.starts.tolist())]

    def compute_digest(self) -> str:
        """Return a hexadecimal hash of the entries, weights and synsets."""
        arrays = (array.tobytes() for array in (self.words, self.starts, self.weights))
        return blake2b(b"\n".join([*arrays, " ".join(self.synsets).encode()])).hexdigest()

    def save(self, path: StrPath) -> None:
        """Write the links to `path`, atomically."""
        arrays = {"words": self.words, "starts": self.starts, "weights": self.weights}
        write_archive(path, "links", FORMAT_VERSION, {"synsets": self.synsets}, arrays)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read links that `save` wrote. Raises `SiyaqError` if the file is invalid."""
        header, arrays = read_archive(path, "links", FORMAT_VERSION)
        with reject_invalid_content(path, "file of links"):
            validate_json_shape(header, {"synsets": [str]})
            links = cls(arrays["words"], arrays["starts"], header["synsets"], arrays["weights"])
            validate_ragged_array(links.starts, links.words)
            if len(links.synsets) != len(links) or links.weights.shape != links.words.shape:
                raise ValueError("`synsets` or `weights` has the wrong length")
            if not np.all(np.isfinite(links.weights) & (links.weights > 0)):
                raise ValueError("`weights` must be positive and finite")
        return links
