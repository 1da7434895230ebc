"""The context-independent fields of a token: its affixes, stem and transliteration."""

from collections.abc import Iterator

import numpy as np

from siyaq.annotation.forms import map_by_language
from siyaq.text import arabic
from siyaq.text.terms import compute_terms
from siyaq.text.words import to_written_form

TOKEN_FIELDS = ("text", "prefix", "stem", "suffix", "buckwalter")


def encode_token_fields(forms: list[str]) -> np.ndarray:
    """Return each form's `TOKEN_FIELDS` as tab-separated UTF-8: 20% of the memory of 5 strings."""
    lines = map("\t".join, map_by_language(_compute_token_fields, forms))
    return np.fromiter(map(str.encode, lines), object)


def _compute_token_fields(forms: list[str], language: str) -> Iterator[tuple[str, ...]]:
    if language != "ar":
        stems = compute_terms(list(map(to_written_form, forms)), language)
        return ((form, "", stem, "", "") for form, stem in zip(forms, stems, strict=True))
    lines = "\n".join(forms)
    segments = arabic.split_words(arabic.normalize(lines).split("\n"))
    return zip(forms, *segments, arabic.to_buckwalter(lines).split("\n"), strict=True)
