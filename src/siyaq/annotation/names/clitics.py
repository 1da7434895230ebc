"""Arabic proclitics, which are written as part of a word but are no part of a name."""

from collections.abc import Container, Iterator

_CLITICS = frozenset({"و", "ب", "ل", "ف", "ك", "وب", "ول", "وك", "فب", "فل"})


def iter_clitic_splits(word: str) -> Iterator[tuple[str, str]]:
    """Yield each split of a word into a proclitic, such as "and", "in" or "to", and a base."""
    for clitic in word[:1], word[:2]:
        if clitic in _CLITICS and len(remainder := word[len(clitic) :]) >= 2:
            if clitic[-1] == "ل" and remainder[0] == "ل":  # the article loses its alef
                yield clitic, "ا" + remainder
                yield clitic, "ال" + remainder
            if len(remainder) >= 3 or clitic == "و":
                yield clitic, remainder


def split_clitic(word: str, base_words: Container[str]) -> tuple[str, str]:
    """Return a normalized word's proclitic, or "", and its base. `base_words` have no clitic."""
    if word[:1] in _CLITICS and word not in base_words:
        for clitic, base in iter_clitic_splits(word):
            if base in base_words or (base.startswith("ال") and len(base) > 5):
                return clitic, base
    return "", word
