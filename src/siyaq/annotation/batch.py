"""A batch of posts joined into one string, with its words and sentences as arrays."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from siyaq.annotation.arrays import stack_bounds
from siyaq.annotation.sentences.splitter import split_sentences
from siyaq.annotation.spans import Bounds
from siyaq.annotation.vocabulary import PropertyFunction, Vocabulary
from siyaq.text.markup import render_post
from siyaq.utils.ragged import compute_offsets, expand_segment_ids


class Batch:
    """Tokenized posts, as their platforms display them.

    Attributes:
        posts: Each post's original and displayed text.
        texts: The displayed texts.
        text: `texts`, each followed by a line break. All character positions index this string.
        post_offsets: The position at which each post starts, of shape (posts + 1,).
        word_offsets: The index of each post's first word, of shape (posts + 1,).
        form_ids: Each word's id in `vocabulary`, of shape (words,).
        word_starts: Each word's start position, of shape (words,).
        word_ends: Each word's end position, of shape (words,).
        word_posts: Each word's post index, of shape (words,).
    """

    def __init__(self, originals: Sequence[str], vocabulary: Vocabulary | None = None) -> None:
        self.posts = list(map(render_post, originals))
        texts = [post.text for post in self.posts]
        self.texts, self.vocabulary = texts, vocabulary or Vocabulary()
        self.text = "\n".join([*texts, ""])
        self.post_offsets = compute_offsets(map(len, texts)) + np.arange(len(texts) + 1)
        self.form_ids, self.word_starts, self.word_ends = self.vocabulary.tokenize_texts(texts)
        self.word_offsets = self.word_starts.searchsorted(self.post_offsets)
        self.word_posts = expand_segment_ids(self.word_offsets)

    def get_properties(self, compute_rows: PropertyFunction) -> np.ndarray:
        """Return the cached table of `compute_rows`, to be indexed by `form_ids`."""
        return self.vocabulary.get_properties(compute_rows, self.form_ids)

    def find_posts(self, positions: np.ndarray) -> np.ndarray:
        """Return the index of the post that contains each character position."""
        return self.post_offsets[1:].searchsorted(positions, "right")

    def map_to_original(
        self, posts: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        """Return spans of `text` as bounds in their original posts, of shape (2, spans).

        `posts` has each span's post index, in ascending order.
        """
        bounds = np.array([starts, ends], np.intp) - self.post_offsets[posts]
        span_offsets = posts.searchsorted(np.arange(len(self.posts) + 1)).tolist()
        for post, (first, last) in zip(self.posts, pairwise(span_offsets), strict=True):
            if post.edit_passes and first < last:
                original_starts, original_ends = map(np.asarray, post.character_bounds)
                bounds[0, first:last] = original_starts[bounds[0, first:last]]
                bounds[1, first:last] = original_ends[bounds[1, first:last] - 1]
        return bounds


class BatchSentences:
    """The sentences of a batch, indexed consecutively across its posts.

    Attributes:
        bounds_by_post: Each post's sentence bounds, relative to the start of that post.
        offsets: The index of each post's first sentence, of shape (posts + 1,).
        posts: Each sentence's post index, of shape (sentences,).
        starts: Each sentence's start position in `Batch.text`, of shape (sentences,).
        ends: Each sentence's end position in `Batch.text`, of shape (sentences,).
        word_sentences: Each word's sentence index, of shape (words,).
    """

    def __init__(
        self, batch: Batch, split_text: Callable[[str], list[Bounds]] = split_sentences
    ) -> None:
        self.bounds_by_post = list(map(split_text, batch.texts))
        self.offsets = compute_offsets(map(len, self.bounds_by_post))
        self.posts = expand_segment_ids(self.offsets)
        self.starts, self.ends = stack_bounds(self.bounds_by_post) + batch.post_offsets[self.posts]
        self.word_sentences = self.find_sentences(batch.word_starts)

    def find_sentences(self, positions: np.ndarray) -> np.ndarray:
        """Return each position's sentence index. A gap belongs to the preceding sentence."""
        return self.starts[1:].searchsorted(positions, "right")
