"""Pairing of quotation marks, which can nest, face either way, or be left unclosed."""

import re
from bisect import bisect_right
from typing import NamedTuple

from siyaq.annotation.spans import Bounds

MAX_OPEN_MARKS = 8  # beyond this, the oldest open mark is treated as unclosed
MAX_QUOTE_LENGTH = 3000  # characters; a mark that is open for longer is treated as unclosed

_FAMILIES = ["«»", '"“”„＂', "'‘’", "「」", "『』", "‹›"]
_FAMILY_BY_MARK = {mark: family for family in _FAMILIES for mark in family} | {
    "&quot;": _FAMILIES[1],
    '""': '""',
}
_SINGLE_QUOTES = _FAMILY_BY_MARK["'"]
_MARK = re.compile("|".join(mark for mark in _FAMILY_BY_MARK if mark != '""'))
# Text that was copied from a CSV file has each of its quotation marks doubled.
_DOUBLED_OPENING_MARK = re.compile(r'\s""\w')
_MARK_OR_DOUBLED_MARK = re.compile(f'(?<!^)""|{_MARK.pattern}')
_PROCLITIC = re.compile(r"(?<!\w)(?=\w)(?:[وف]?[بلك]?(?:ال)?|لل)ـ*$")
_CHINESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
# Chinese input methods alternate “ and ”, so a closing mark at the end of a line or
# before "he said" may face either way.
_REVERSED_CLOSING_MARK = re.compile(
    r"(?<=[。！？])“(?=\s*(?:\n|$))"
    r"|(?<=，)“[ ，]*[^，。“”\n]{1,30}(?:[说說]|表示|告诉[^，。“”]+)[，。]"
)
_PARAGRAPH_BREAK = re.compile(r"(?:[\n\r]|(?<=[.!?]) )\s*$")  # many exports drop line breaks


class MarkedSpan(NamedTuple):
    """The bounds of a span in quotation marks."""

    outer_start: int  # including the marks
    outer_end: int
    start: int  # excluding the marks
    end: int


def _is_opening_mark(text: str, start: int, end: int) -> bool | None:
    """Classify a mark as opening or closing by its context, then its shape. None if ambiguous."""
    mark = text[start:end]
    before = text[start - 1 : start] or " "
    after = text[end : end + 1] or " "
    if mark in "「『„" or mark in "」』":
        return mark in "「『„"
    if _CHINESE.search(before + after):
        return mark in "“‘«" if mark in "“”‘’«»" else (before == "：" or None)
    has_boundary_before = (
        before.isspace() or before in "([{:—–" or (before in _FAMILY_BY_MARK and after.isalnum())
    )
    has_boundary_after = (
        after.isspace()
        or after in ".,;:!?)]}،؛؟—–"
        or (after in _FAMILY_BY_MARK and not has_boundary_before)
    )
    if text.startswith(("..", "…"), end) and has_boundary_before:
        return True
    if has_boundary_before != has_boundary_after:
        return has_boundary_before
    if mark in "«»‹›":
        return mark in "«‹"
    if not has_boundary_before:
        return True if _PROCLITIC.search(text, max(0, start - 6), start) else None
    if end == len(text) or not after.isspace():
        return False
    return text[max(0, start - 2) : start].strip().endswith(":") or None


def pair_marks(text: str, sentences: list[Bounds]) -> list[MarkedSpan]:
    """Return the marked spans ordered by start. They are nested or disjoint, and never cross."""
    closed: list[MarkedSpan] = []
    unclosed: list[tuple[int, int, int | None]] = []  # the mark's bounds, and its end if known
    stack: list[re.Match[str]] = []

    def record_unclosed(marks: list[re.Match[str]], end: int | None = None) -> None:
        unclosed.extend(
            (*mark.span(), end) for mark in marks if _FAMILY_BY_MARK[mark[0]] != _SINGLE_QUOTES
        )

    is_doubled = '""' in text and _DOUBLED_OPENING_MARK.search(text)
    for mark in (_MARK_OR_DOUBLED_MARK if is_doubled else _MARK).finditer(text):
        start, end = mark.span()
        family, is_opening = _FAMILY_BY_MARK[mark[0]], _is_opening_mark(text, start, end)
        if family == _SINGLE_QUOTES and is_opening is None:
            continue  # an apostrophe
        while stack and (len(stack) > MAX_OPEN_MARKS or start - stack[0].end() > MAX_QUOTE_LENGTH):
            record_unclosed([stack.pop(0)])
        open_indices = [
            index for index, other in enumerate(stack) if _FAMILY_BY_MARK[other[0]] == family
        ]
        if open_indices and (not is_opening or _REVERSED_CLOSING_MARK.match(text, start)):
            opening_mark, *inner_marks = stack[open_indices[-1] :]
            del stack[open_indices[-1] :]
            record_unclosed(inner_marks)
            closed.append(MarkedSpan(opening_mark.start(), end, opening_mark.end(), start))
        elif is_opening or (is_opening is None and not text[start - 1 : start].isdigit()):
            # A multi-paragraph quotation opens every paragraph, but closes only the last.
            if open_indices and (
                line_break := _PARAGRAPH_BREAK.search(text, max(0, start - 9), start)
            ):
                record_unclosed(stack[open_indices[0] :], line_break.start())
                del stack[open_indices[0] :]
            stack.append(mark)
    record_unclosed(stack)
    if not unclosed:
        return sorted(closed)
    return _end_unclosed_spans(closed, sorted(unclosed), sentences, len(text))


def _end_unclosed_spans(
    closed: list[MarkedSpan],
    unclosed: list[tuple[int, int, int | None]],
    sentences: list[Bounds],
    text_length: int,
) -> list[MarkedSpan]:
    """End each unclosed span with its sentence, or earlier if it would cross another span."""
    ends = [end for _, end in sentences] + [text_length + 1]
    candidates = [(*span, True) for span in closed]
    for index, (outer_start, start, end) in enumerate(unclosed):
        next_start = unclosed[index + 1][0] if index + 1 < len(unclosed) else text_length
        end = min(end or ends[bisect_right(ends, start)], next_start, start + MAX_QUOTE_LENGTH)
        candidates.append((outer_start, max(start, end), start, max(start, end), False))
    spans: list[MarkedSpan] = []
    enclosing: list[int] = []
    for outer_start, outer_end, start, end, is_closed in sorted(candidates):
        while enclosing and spans[enclosing[-1]].outer_end <= outer_start:
            enclosing.pop()
        if enclosing and is_closed and outer_end > (outer := spans[enclosing[-1]]).end:
            spans[enclosing.pop()] = outer._replace(outer_end=outer_start, end=outer_start)
        elif enclosing and not is_closed:
            outer_end = end = min(end, spans[enclosing[-1]].end)
        enclosing.append(len(spans))
        spans.append(MarkedSpan(outer_start, outer_end, start, end))
    return spans
