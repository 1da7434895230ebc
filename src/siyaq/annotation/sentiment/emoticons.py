"""Emoticons made of ASCII characters, such as :) and :-(."""

import re
from collections.abc import Iterator

# `re` scans quickly for a leading character class. Each alternative then looks behind at it.
_EMOTICON = re.compile(
    r"[:;=<^_](?:"
    r"(?P<positive>(?<=[:;=])(?<![(:;=].)[-']?\)++|(?<=[:;=])(?<![\w:].)-?D++(?![:.]\w)"
    r"|(?<=\^)[_.-]?\^(?!\^)"
    # A heart, but not a comparison with a quantity.
    r"|(?<=<)(?<![\d=].)(?<!\b[a-hj-z].)(?<!\b[a-hj-z] .)3++(?![.,]\d|%"
    r"| (?:day|hour|hr|km|min|month|sec|star|week|year)))"
    r"|(?P<negative>(?<=[:=])(?<![:=].)['’]?-?\(++(?![\"'“$(+-]| [^()\n]{0,80}[^():\n]\))"
    r"|(?<=:)(?<!\S:)-?/(?!\S)|(?<=<)/3|(?<=-_)_*+-|(?<=\bT_)T)"
    r")(?![a-zA-Z0-9_]|(?<=\()\w{1,9}\))"
)


def find_emoticons(text: str) -> Iterator[tuple[int, int, int]]:
    """Yield each emoticon's start, its end, and 1 if it is positive or -1 if it is negative."""
    for match in _EMOTICON.finditer(text):
        start = match.start() - (match[0][0] == "_")  # -_- is matched from its underscore
        yield start, match.end(), 1 if match["positive"] else -1
