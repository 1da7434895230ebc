"""Codes of the tokens around each word, which keep what stop word removal would discard."""

from collections.abc import Sequence
from dataclasses import replace
from zlib import crc32

import numpy as np

from siyaq.corpus import NEIGHBOUR_OFFSETS, Corpus, TokenClass
from siyaq.text.batches import select_tokens
from siyaq.text.words import SENTENCE_BREAK


def select_with_neighbours(corpus: Corpus, keep_mask: np.ndarray) -> Corpus:
    """Return the tokens where `keep_mask` is true, with their `neighbours` among all tokens."""
    forms = [*corpus.vocabulary.forms, SENTENCE_BREAK]
    form_codes = _encode_forms(forms)
    codes = form_codes[corpus.words]
    codes[keep_mask] |= np.uint16(TokenClass.CONTENT_WORD)

    # Sentence breaks pad the documents, so that no token has a neighbour in another document.
    radius = max(NEIGHBOUR_OFFSETS)
    padding = np.arange(1, len(corpus) + 1) * radius
    positions = np.arange(codes.size) + padding.repeat(corpus.lengths)
    padded_codes = np.full(codes.size + (len(corpus) + 1) * radius, form_codes[-1])
    padded_codes[positions] = codes
    positions = positions[keep_mask]
    neighbours = np.column_stack([padded_codes[positions + offset] for offset in NEIGHBOUR_OFFSETS])
    return replace(select_tokens(corpus, keep_mask), neighbours=neighbours)


def _encode_forms(forms: Sequence[str]) -> np.ndarray:
    """Return each form's code as a removed token. Stored senses depend on these values."""
    codes = (
        crc32(form.lower().encode(errors="surrogatepass")) * len(TokenClass) + _classify_form(form)
        for form in forms
    )
    return np.fromiter(codes, np.int64, len(forms)).astype(np.uint16)


def _classify_form(form: str) -> int:
    if form.isalpha() or any(map(str.isalpha, form)):
        return TokenClass.STOP_WORD
    return TokenClass.NUMBER if any(map(str.isdigit, form)) else TokenClass.PUNCTUATION
