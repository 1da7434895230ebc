"""The extent of what is reported. In a post, the author's own words often follow it."""

import re

from siyaq.annotation.quotes.marks import MarkedSpan
from siyaq.annotation.spans import Bounds, trim_bounds

EDGE_PUNCTUATION = ",،，:：;؛.。!?؟！？"
MAX_UNPUNCTUATED_WORDS = 14  # beyond this, content with no end of sentence is likely a run-on

_LEADING_HANDLES = re.compile(r"(?:\s*@\w+)*")
# A dash before a source, a headline's colon, an unpunctuated next sentence,
# a run of hashtags or an emoticon.
_CONTENT_END = re.compile(
    r"\s(?:--|\||~)\s|\s\s-\s|(?<=[a-z])(?::|\s-)\s(?=[A-Z])|(?<=[a-z])\s(?=(?:It|He|She|They|We)\b)"
    r"|(?<=，)\n|(?:\s#\w+){2,}\W*$|\svia\s@"
    r"|\[[\u3400-\u9fff]{1,4}\]|[\U0001f300-\U0001faff]"
)
_BRACKET = re.compile("[()（）]")
_TRAILING_URL = re.compile(r"https?://\S*$")


def delimit_content(sentence: str, start: int, end: int) -> tuple[int, int, bool]:
    """Return the bounds of unmarked content, and whether its end is reliable."""
    if not start and (handles := _LEADING_HANDLES.match(sentence, 0, end)):
        start = handles.end()
    is_delimited = end < len(sentence) or not sentence.rstrip()[-1:].isalnum()
    start, end = trim_bounds(sentence, start, end, EDGE_PUNCTUATION)
    match = _CONTENT_END.search(sentence, start, end)
    bracket = _BRACKET.search(sentence, start, match.start() if match else end)
    if boundary := (bracket if bracket and bracket[0] in ")）" else match):
        start, end = trim_bounds(sentence, start, boundary.start(), EDGE_PUNCTUATION)
        is_delimited = True
    return start, end, is_delimited or sentence.count(" ", start, end) < MAX_UNPUNCTUATED_WORDS


def trim_marked_span(text: str, mark: MarkedSpan) -> Bounds:
    """Return the bounds inside the marks. An unclosed span excludes the URL that follows it."""
    is_unclosed = mark.end == mark.outer_end
    url = _TRAILING_URL.search(text, mark.start, mark.end) if is_unclosed else None
    return trim_bounds(text, mark.start, url.start() if url else mark.end)
