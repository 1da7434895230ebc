"""A partition of the tokens that threads sample in parallel, with one result for any thread count.

The corpus is split into document blocks × word blocks. The cells on a diagonal share no document
and no word, so they run concurrently, and only the topic totals are merged afterwards.
"""

from collections.abc import Callable
from itertools import pairwise
from math import isqrt
from typing import NamedTuple

import numpy as np

from siyaq.corpus import Corpus
from siyaq.kernels.arrays import allocate_aligned_zeros
from siyaq.kernels.categorical import TOKEN_BATCH_SIZE
from siyaq.kernels.partition import assign_balanced_blocks, compute_token_positions, scatter_values
from siyaq.kernels.rng import derive_rng_keys
from siyaq.utils.parallel import map_in_threads
from siyaq.utils.ragged import compute_offsets

TOKENS_PER_CELL = 25_000
SORTED_CELL_FACTOR = 4  # with `sort_by_word`, each document block reads every word's counts again
MAX_BLOCKS = 32
MIN_TOKENS_FOR_BATCHES = 50_000  # in a smaller corpus, the bias of 16 joint draws is not negligible
TOTALS_PADDING = 1024  # 1 page of int32, or a core would prefetch the next cell's totals

# Resamples a segment, given its tokens, their group, the cell's copy of the totals and an RNG key.
type SegmentSweep = Callable[[slice, int, np.ndarray, np.uint64], None]


class TokenPaths(NamedTuple):
    """A path for each token, which replaces its word. Blocks and groups then consist of rows."""

    paths: np.ndarray  # (tokens,); may be modified just before `partition_tokens`
    path_rows: np.ndarray  # (paths,): the row of counts that each path belongs to
    path_groups: np.ndarray | None = None  # (paths,); the default is the group of the path's row


class DocumentBlock(NamedTuple):
    """A block of documents and its tokens' positions. Recomputed on demand, to save memory."""

    documents: slice
    tokens: slice
    words: np.ndarray
    positions: np.ndarray  # in partition order, relative to the block's first token

    def scatter_values(self, values: np.ndarray, output: np.ndarray) -> None:
        """Write the block's `values`, in corpus order, to `output`, in partition order."""
        scatter_values(values, self.positions, output[self.tokens])


class BlockPartition:
    """The order in which a corpus's tokens are sampled. It depends only on the corpus.

    Args:
        corpus: The documents.
        word_groups: A small integer for each word. A cell has one segment for each group, and each
            segment is swept separately.
        sort_by_word: Sort each segment by word, with different words in the slots of a batch.
        document_order: Take the documents in this order, like `corpus.take` but without the copy.
        token_paths: Partition by these instead of by words.
        thread_count: Threads for reordering and for sweeps.
        force_batched_sampling: Use batches however few the tokens are.
    """

    def __init__(
        self,
        corpus: Corpus,
        word_groups: np.ndarray | None = None,
        *,
        sort_by_word: bool = False,
        document_order: np.ndarray | None = None,
        token_paths: TokenPaths | None = None,
        thread_count: int = 1,
        force_batched_sampling: bool = False,
    ) -> None:
        token_count, vocabulary_size = corpus.words.size, len(corpus.vocabulary)
        token_paths = token_paths or TokenPaths(corpus.words, np.arange(vocabulary_size))
        self._words, path_rows, path_groups = token_paths
        groups = np.zeros(vocabulary_size, np.int32) if word_groups is None else word_groups
        self.corpus = corpus
        self.group_count = int((groups if path_groups is None else path_groups).max()) + 1
        self._document_order, self._thread_count = document_order, thread_count
        self.lengths = corpus.lengths if document_order is None else corpus.lengths[document_order]
        is_batched = force_batched_sampling or token_count >= MIN_TOKENS_FOR_BATCHES
        self.batch_size = TOKEN_BATCH_SIZE if is_batched else 1
        self.block_count = _choose_block_count(token_count, sort_by_word)
        self._block_ranges = _split_documents(self.lengths, self.block_count)

        path_frequencies = np.zeros(path_rows.size, np.int64)
        np.add.at(path_frequencies, self._words, 1)
        self.frequencies = np.zeros(groups.size, np.int64)
        np.add.at(self.frequencies, path_rows, path_frequencies)
        row_blocks = np.empty(groups.size, np.int32)
        descending_order = np.argsort(-self.frequencies, kind="stable")
        assign_balanced_blocks(self.frequencies, descending_order, row_blocks, self.block_count)
        if path_groups is not None:  # each pair of a row and a group is sorted like a separate row
            pairs, path_rows = np.unique([path_rows, path_groups], axis=1, return_inverse=True)
            row_blocks, groups = row_blocks[pairs[0]], pairs[1]
        segments = (row_blocks * self.group_count + groups).astype(np.int32)
        sort_keys = np.argsort(np.argsort(segments, kind="stable")) if sort_by_word else segments
        self._sort_keys = sort_keys.astype(np.int32)[path_rows]
        self._word_segments = segments[path_rows]

        self.token_documents = np.empty(token_count, np.int32)
        self.partition_tokens()

    def partition_tokens(self, scatter: Callable[[DocumentBlock], None] | None = None) -> None:
        """Compute `token_documents` and `segments`, and call `scatter` to reorder other arrays.

        `segments` is indexed by [document block][word block × `group_count` + group].
        """

        def partition_block(block: DocumentBlock) -> list[slice]:
            documents = np.arange(block.documents.start, block.documents.stop, dtype=np.int32)
            token_documents = documents.repeat(self.lengths[block.documents])
            block.scatter_values(token_documents, self.token_documents)
            if scatter:
                scatter(block)
            segment_count = self.block_count * self.group_count
            sizes = np.bincount(self._word_segments.take(block.words), minlength=segment_count)
            offsets = block.tokens.start + compute_offsets(sizes)
            return [slice(start, end) for start, end in pairwise(offsets)]

        self.segments = self._map_blocks(partition_block)

    def to_partition_order(self, values: np.ndarray | None = None) -> np.ndarray:
        """Reorder a value for each token from corpus order. The default is the tokens' words."""
        output = np.empty_like(self._words if values is None else values)

        def scatter_block(block: DocumentBlock) -> None:
            block.scatter_values(block.words if values is None else values[block.tokens], output)

        self._map_blocks(scatter_block)
        return output

    def to_corpus_order(self, values: np.ndarray) -> np.ndarray:
        """Reorder a value for each token from partition order."""
        output = np.empty_like(values)

        def gather_block(block: DocumentBlock) -> None:
            output[block.tokens] = values[block.tokens].take(block.positions)

        self._map_blocks(gather_block)
        return output

    def sweep_segments(self, sweep: SegmentSweep, totals: np.ndarray, entropy: list[int]) -> None:
        """Call `sweep` once for each segment, and update `totals` after each diagonal."""
        block_count, group_count = self.block_count, self.group_count
        keys = derive_rng_keys(entropy, block_count**2 * group_count).reshape(block_count, -1)
        padded = allocate_aligned_zeros((block_count, totals.size + TOTALS_PADDING), totals.dtype)
        cell_totals = padded[:, : totals.size].reshape(block_count, *totals.shape)

        def sweep_cell(cell: tuple[int, int]) -> None:
            row, column = cell
            for group in range(group_count):
                segment = column * group_count + group
                sweep(self.segments[row][segment], group, cell_totals[row], keys[row, segment])

        for shift in range(block_count):
            cell_totals[:] = totals
            diagonal = [(row, (row + shift) % block_count) for row in range(block_count)]
            map_in_threads(sweep_cell, diagonal, self._thread_count)
            totals += (cell_totals - totals).sum(axis=0, dtype=totals.dtype)

    def _map_blocks[Result](self, function: Callable[[DocumentBlock], Result]) -> list[Result]:
        return map_in_threads(
            lambda ranges: function(self._build_block(*ranges)),
            self._block_ranges,
            self._thread_count,
        )

    def _build_block(self, documents: slice, tokens: slice) -> DocumentBlock:
        if self._document_order is None:
            words = self._words[tokens]
        else:
            words = self.corpus.gather_tokens(self._words, self._document_order[documents])
        positions = np.empty(words.size, np.uint32)
        compute_token_positions(
            words, self._sort_keys, self._word_segments, self.batch_size, positions
        )
        return DocumentBlock(documents, tokens, words, positions)


def _choose_block_count(token_count: int, sort_by_word: bool) -> int:
    """Return the number of blocks on each axis, a power of 2."""
    cell_count = token_count // (TOKENS_PER_CELL * (SORTED_CELL_FACTOR if sort_by_word else 1))
    min_exponent = int(token_count >= MIN_TOKENS_FOR_BATCHES)  # then 2 threads are faster than 1
    return min(MAX_BLOCKS, 1 << max(min_exponent, isqrt(cell_count).bit_length() - 1))


def _split_documents(lengths: np.ndarray, block_count: int) -> list[tuple[slice, slice]]:
    """Return the document range and token range of blocks with about equally many tokens."""
    starts = compute_offsets(lengths)
    boundaries = starts.searchsorted(np.arange(block_count + 1) * starts[-1] // block_count)
    return [
        (slice(first, end), slice(starts[first], starts[end]))
        for first, end in pairwise(boundaries.tolist())
    ]
