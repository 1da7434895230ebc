"""The type of a markup rule."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

type Edit = tuple[int, int, str]  # start, end, replacement


class Rule(NamedTuple):
    """A substitution that reports its edits, so that offsets can be mapped back.

    Attributes:
        triggers: Strings of which every match contains at least 1. Texts without any are skipped.
        pattern: If its group `content` matches, only the text around that group is replaced.
        replacement: A string, or a function of the match. None leaves the match unchanged.
    """

    triggers: tuple[str, ...]
    pattern: re.Pattern[str]
    replacement: str | Callable[[re.Match[str]], str | None] = ""

    def find_edits(self, text: str) -> Iterator[Edit]:
        """Yield the edits to `text`, in order and without overlap."""
        for match in self.pattern.finditer(text):
            replacement = (
                self.replacement(match) if callable(self.replacement) else self.replacement
            )
            if replacement is None:
                continue
            if match.lastgroup == "content":
                yield match.start(), match.start("content"), replacement
                yield match.end("content"), match.end(), replacement
            else:
                yield *match.span(), replacement


# The sentence splitter may rejoin lines across 1 line break, but never across 2.
PARAGRAPH_BREAK = "\n\n"
