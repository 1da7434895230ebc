"""Applying a per-language function to word forms of mixed scripts."""

from collections.abc import Callable, Iterable, Iterator
from itertools import compress

from siyaq.lexicon.sentiment import detect_lexicon_language


def map_by_language[Result](
    function: Callable[[list[str], str], Iterable[Result]], forms: list[str]
) -> Iterator[Result]:
    """Call `function` once per language, and return the results in the order of `forms`."""
    languages = list(map(detect_lexicon_language, forms))
    results_by_language = {
        language: iter(function(list(compress(forms, map(language.__eq__, languages))), language))
        for language in set(languages)
    }
    return map(next, map(results_by_language.__getitem__, languages))
