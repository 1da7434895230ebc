"""Conversion of tokenised batches into the rows of the FTS5 table."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siyaq.analysis.search.index import encode_token
from siyaq.analysis.search.words import BOUND, find_handles, fold_forms, is_han
from siyaq.text.tokenized_batch import TokenizedBatch
from siyaq.utils.ragged import compute_offsets

GAP = "_"  # a token that no phrase spans


class PostEncoder:
    """Encodes batches of posts in turn, and collects their vocabulary.

    Attributes:
        words_by_form: The words of each written form or handle.
        form_counts: The frequency of each of those.
        han_bigrams: The pairs of Han characters that are adjacent in some post.
        length_batches: The number of words in each post, an array for each batch.
    """

    def __init__(self) -> None:
        self.words_by_form: dict[str, list[str]] = {}
        self.form_counts: Counter[str] = Counter()
        self.han_bigrams: set[str] = set()
        self.length_batches = [np.zeros(0, int)]
        self._token_texts: dict[str, str] = {}  # by form

    def encode_batch(self, batch: TokenizedBatch, texts: Iterable[str | None]) -> list[str]:
        """Return the tokens of each post of `batch` as one string. `texts` provide the handles."""
        self._fold_new_forms([form for form in batch.forms if form not in self.words_by_form])
        counts = np.bincount(batch.form_ids, minlength=len(batch.forms)).tolist()
        self.form_counts.update(dict(zip(batch.forms, counts, strict=True)))
        form_words = [self.words_by_form[form] for form in batch.forms]
        word_counts = np.fromiter(map(len, form_words), np.int32)[batch.form_ids]
        self.length_batches.append(np.diff(compute_offsets(word_counts)[batch.offsets]))

        # A phrase ignores punctuation, but 2 characters around a comma are not a Chinese word.
        is_han_form = np.array([bool(words) and is_han(words[-1]) for words in form_words])
        is_han_token = is_han_form[batch.form_ids]
        self._collect_bigrams(form_words, batch.form_ids, is_han_token)
        keep_mask = word_counts > 0
        keep_mask[1:] |= is_han_token[:-1]
        token_texts = pa.array([self._token_texts[form] for form in batch.forms], pa.large_string())
        posts = pa.LargeListArray.from_arrays(
            compute_offsets(keep_mask)[batch.offsets], token_texts.take(batch.form_ids[keep_mask])
        )
        encoded = pc.binary_join(posts, pa.scalar(" ", pa.large_string())).to_pylist()
        return list(map(self._append_handles, encoded, texts, strict=True))

    def _fold_new_forms(self, forms: list[str]) -> None:
        for form, words in zip(forms, fold_forms(forms), strict=True):
            if len(words) > 1:
                words = [word + BOUND * is_han(word) for word in words]
                self.han_bigrams.update(first[0] + second[0] for first, second in pairwise(words))
            self.words_by_form[form] = words
            self._token_texts[form] = " ".join(map(encode_token, words)) or GAP

    def _collect_bigrams(
        self, form_words: list[list[str]], form_ids: np.ndarray, is_han_token: np.ndarray
    ) -> None:
        """Add the pairs of characters that the segmenter separated."""
        if not (indices := np.flatnonzero(is_han_token[:-1] & is_han_token[1:])).size:
            return
        firsts, lasts = (
            np.array([ord(words[side][0]) if words else 0 for words in form_words], "<u8")
            for side in (0, -1)
        )
        pairs = np.unique(lasts[form_ids[indices]] | firsts[form_ids[indices + 1]] << np.uint64(32))
        self.han_bigrams.update(pairs.view("<U2").tolist())

    def _append_handles(self, tokens: str, text: str | None) -> str:
        if not (isinstance(text, str) and ("@" in text or "＠" in text)):
            return tokens
        handles = find_handles(text)
        self.form_counts.update(handles)
        self.words_by_form.update((handle, [handle]) for handle in handles)
        return " ".join([tokens, GAP, *handles])
