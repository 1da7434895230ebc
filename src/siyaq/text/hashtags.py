"""Splitting of a hashtag in CamelCase into its words."""

from itertools import pairwise

import regex

from siyaq.text import english

_BOUNDARY = regex.compile(
    r"(?<=\p{Ll})(?=\p{Lu})"  # Climate|Change
    r"|(?<=[\p{Lu}\d])(?=\p{Lu}\p{Ll})(?!\p{Lu}s(?!\p{Ll}))"  # COVID|Vaccine, but not NGOs
    r"|(?<=\p{L}{3})(?=(?:19|20)\d\d(?!\d))"  # Vision|2030
)


def find_word_ends(tag: str) -> list[int]:
    """Return the end offset of each word in `tag`, which has no # or underscore."""
    ends = [0]
    for boundary in _BOUNDARY.finditer(tag):
        word = tag[ends[-1] : boundary.start()]
        # A short prefix belongs to a name: iPhone, McDonalds.
        is_acronym = len(word) > 1 and word.isupper()
        if len(word) > 2 or is_acronym or (word != "i" and english.is_stop_word(word)):
            ends.append(boundary.start())
    ends.append(len(tag))
    # Split, #MeToo would leave no term.
    if all(english.is_stop_word(tag[start:end]) for start, end in pairwise(ends)):
        return [len(tag)]
    return ends[1:]
