"""Conversion of texts to form ids.

A chunk is a whitespace-delimited string. Arrow finds the distinct chunks, so that each is split
into forms only once.
"""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from siyaq.text.bounded_cache import BoundedCache
from siyaq.text.markup import render_text
from siyaq.text.words import SENTENCE_BREAK, split_chunk, split_pretokenized_chunk
from siyaq.utils.factorize import factorize
from siyaq.utils.ragged import compute_offsets, gather_segments

_ENCODING_ERRORS = "surrogatepass"  # a truncated emoji leaves a lone surrogate


def factorize_forms(
    texts: Sequence[str], tokenized: bool
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the distinct forms, each token's form id, and the token offsets of the texts.

    Form 0 is `SENTENCE_BREAK`, which ends every text.
    """
    chunks, chunk_ids, text_starts = _factorize_chunks(texts)
    forms_by_chunk = list(map(_CHUNK_CACHES[tokenized].__getitem__, chunks))
    forms, form_ids = factorize(chain([SENTENCE_BREAK], *forms_by_chunk), np.int32)
    lengths = np.fromiter(map(len, forms_by_chunk), np.int32, len(forms_by_chunk))
    offsets = compute_offsets(np.add.reduceat(lengths[chunk_ids], text_starts))
    return forms, gather_segments(form_ids[1:], compute_offsets(lengths), chunk_ids), offsets


def _factorize_chunks(texts: Sequence[str]) -> tuple[list[bytes], np.ndarray, np.ndarray]:
    """Return the distinct chunks, the id of each occurrence, and each text's first occurrence."""
    import pyarrow as pa  # most jobs that import this package do not tokenise
    import pyarrow.compute as pc

    encoded = [
        f"{render_text(text)} {SENTENCE_BREAK}".encode(errors=_ENCODING_ERRORS) for text in texts
    ]
    # Use buffers and DLPack: Arrow's own conversions import pandas and reject lone surrogates.
    buffers = compute_offsets(list(map(len, encoded))), b"".join(encoded)
    column = pa.LargeStringArray.from_buffers(len(encoded), *map(pa.py_buffer, buffers))
    chunk_lists = pc.ascii_split_whitespace(column)
    chunks = chunk_lists.values.view(pa.large_binary()).dictionary_encode()
    starts = np.from_dlpack(chunk_lists.offsets)[:-1]
    return chunks.dictionary.to_pylist(), np.from_dlpack(chunks.indices), starts


def _create_chunk_cache(split: Callable[[str], list[str]]) -> BoundedCache[bytes, tuple[str, ...]]:
    def decode_and_split(chunk: bytes) -> tuple[str, ...]:
        parts = chunk.decode(errors=_ENCODING_ERRORS).split()  # at non-ASCII whitespace
        return tuple(split(parts[0]) if len(parts) == 1 else chain(*map(split, parts)))

    return BoundedCache(decode_and_split)


_CHUNK_CACHES = {
    False: _create_chunk_cache(split_chunk),
    True: _create_chunk_cache(split_pretokenized_chunk),
}
