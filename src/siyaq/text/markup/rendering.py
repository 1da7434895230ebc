"""Application of the markup rules, and the map from displayed offsets to original ones."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from siyaq.text.markup import escapes, html_markup, placeholders, social, weibo
from siyaq.text.markup.rule import Edit

# Outermost encoding first. Tags precede entities, because an attribute may contain `&gt;`, and
# follow them, because feeds escape whole HTML documents, up to 3 times.
_RULES = (
    *escapes.RULES,
    html_markup.TAG_RULE,
    *[html_markup.ENTITY_RULE] * 3,
    html_markup.TAG_RULE,
    *placeholders.RULES,
    *social.RULES,
    *weibo.RULES,
)
_TRIGGERS = tuple(dict.fromkeys(trigger for rule in _RULES for trigger in rule.triggers))
_ASCII_TRIGGERS = tuple(filter(str.isascii, _TRIGGERS))


class RenderedText:
    """A post as its platform displays it.

    Attributes:
        original: The raw post.
        text: The displayed text.
        edit_passes: The edits of each rule that changed the text, in order of application.
    """

    def __init__(self, original: str, text: str, edit_passes: Sequence[list[Edit]] = ()) -> None:
        self.original, self.text, self.edit_passes = original, text, edit_passes

    def map_to_original(self, start: int, end: int) -> tuple[int, int]:
        """Return the bounds in `original` of the non-empty span `text[start:end]`."""
        if not self.edit_passes:
            return start, end
        starts, ends = self.character_bounds
        return starts[start], ends[end - 1]

    def get_displayed_span(self, start: int, end: int) -> str:
        """Return the part of `text` that `original[start:end]` displays."""
        if not self.edit_passes:
            return self.text[start:end]
        starts, _ = self.character_bounds
        return self.text[bisect_left(starts, start) : bisect_left(starts, end)]

    @cached_property
    def character_bounds(self) -> tuple[array[int], array[int]]:
        """The start and the end in `original` of each character of `text`."""
        starts = array("q", range(len(self.original)))
        ends = array("q", range(1, len(self.original) + 1))
        for edits in self.edit_passes:
            new_starts, new_ends, position = array("q"), array("q"), 0
            for start, end, replacement in edits:
                new_starts += starts[position:start] + starts[start : start + 1] * len(replacement)
                new_ends += ends[position:start] + ends[end - 1 : end] * len(replacement)
                position = end
            starts, ends = new_starts + starts[position:], new_ends + ends[position:]
        return starts, ends


def render_post(original: str) -> RenderedText:
    """Decode escapes and entities, and remove tags, Markdown and the platform's interface text."""
    if placeholders.is_notice(original):
        return RenderedText(original, "", [[(0, len(original), "")]])
    text, edit_passes = original, []
    triggers = _find_triggers(text)
    for rule in _RULES if triggers else ():
        if not triggers.isdisjoint(rule.triggers) and (edits := list(rule.find_edits(text))):
            text = _apply_edits(text, edits)
            edit_passes.append(edits)
            triggers = _find_triggers(text)
    return RenderedText(original, text, edit_passes)


def render_text(original: str) -> str:
    """Return the text that the platform displays for the raw post `original`."""
    return render_post(original).text


def _find_triggers(text: str) -> set[str]:
    """Search for substrings, which is many times faster than a pattern on plain text."""
    return set(filter(text.__contains__, _ASCII_TRIGGERS if text.isascii() else _TRIGGERS))


def _apply_edits(text: str, edits: list[Edit]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end, replacement in edits:
        pieces += text[position:start], replacement
        position = end
    return "".join([*pieces, text[position:]])
