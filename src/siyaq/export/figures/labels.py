"""Users' text as a label: in fonts that every installation has, in order, and within a width."""

import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import matplotlib
import regex
from anyascii import anyascii
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path
from noto_cjk_sans_otc import FONT_PATH

from siyaq.utils.logging import logger

FONT_SIZE, SMALL_FONT_SIZE = 7.5, 6.5  # points
POINTS_PER_INCH = 72
MAX_LABEL_LENGTH = 200
LANGUAGE_NAMES = {"en": "English", "ar": "Arabic", "zh": "Chinese"}
# Under names of their own, so that no system font takes their place. DejaVu Sans has Arabic.
_FONTS = (
    FontEntry(str(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")), name="Siyaq Sans"),
    FontEntry(str(FONT_PATH), index=2, name="Siyaq Sans CJK"),  # the face for simplified Chinese
)
# An embedding with its marks keeps right-to-left text from reordering its neighbours.
_LEFT_TO_RIGHT_MARK, _RIGHT_TO_LEFT_EMBEDDING, _END_OF_EMBEDDING = "\u200e", "\u202b", "\u202c"
_INVISIBLE = regex.compile(r"[\p{Bidi_Control}\p{Variation_Selector}\p{Cs}\p{Cn}\u200b\ufeff]")
_SPACES = regex.compile(r"[\s\p{Cc}]+")


@cache
def register_fonts() -> list[str]:
    """Make the fonts known to matplotlib, and return their families in order of preference."""
    fontManager.ttflist.extend(_FONTS)
    return [font.name for font in _FONTS]


def format_label(text: object, width: float, size: float = FONT_SIZE) -> str:
    """Return `text` as one line of at most `width` inches, for use inside left-to-right text."""
    line = _clean_text(str(text)[:MAX_LABEL_LENGTH])
    if (full_width := _measure_width(line, size)) > width:
        length = int(len(line) * width / full_width)
        while length > 1 and _measure_width(f"{line[:length]}…", size) > width:
            length -= 1
        line = f"{line[:length].rstrip(' ·,')}…"
    return _embed_text(line)


def format_topic_label(topic: int, names: Mapping[int, str], width: float) -> str:
    """Return the topic's id and name, or only its id if `names` has none."""
    name = names.get(topic)
    if not isinstance(name, str) or not name.strip():
        return f"Topic {topic}"
    prefix = f"{topic}  "
    return prefix + format_label(name, width - _measure_width(prefix, FONT_SIZE))


def format_word_list(words: Iterable[str], width: float) -> str:
    """Return as many whole `words` as fit in `width` inches, from left to right."""
    line = ""
    for word in words:
        longer = ", ".join(filter(None, [line, format_label(word, width, SMALL_FONT_SIZE)]))
        if line and _measure_width(longer, SMALL_FONT_SIZE) > width:
            break
        line = longer
    return line


def _embed_text(text: str) -> str:
    directions = map(unicodedata.bidirectional, text)
    strong = [direction for direction in directions if direction in ("L", "R", "AL")]
    if set(strong) <= {"L"}:
        return text
    # A word's gloss follows it on the right, as in the tables.
    if strong[0] != "L" and (match := regex.fullmatch(r"([^()]+)( \(\p{Latin}[^()]*\)?)", text)):
        return _embed_text(match[1]) + match[2]
    if strong[0] != "L":
        text = _RIGHT_TO_LEFT_EMBEDDING + text + _END_OF_EMBEDDING
    return _LEFT_TO_RIGHT_MARK + text + _LEFT_TO_RIGHT_MARK


def _clean_text(text: str) -> str:
    words = _SPACES.split(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)))
    return " ".join(filter(None, map(_replace_undrawable_word, words)))


@cache
def _replace_undrawable_word(word: str) -> str:
    """Return `word`, or its romanisation if a character would be drawn as an empty box."""
    if all(any(font.get_char_index(ord(item)) for font in _load_fonts()) for item in word):
        return word
    replacement = anyascii(word) or "?"
    logger.warning(f"The figures' fonts cannot draw “{word}”, so they show “{replacement}”")
    return replacement


@cache
def _load_fonts() -> list[FT2Font]:
    return [FT2Font(font.fname, face_index=font.index) for font in _FONTS]


def _measure_width(text: str, size: float) -> float:
    properties = FontProperties(family=register_fonts(), size=size)
    return text_to_path.get_text_width_height_descent(text, properties, False)[0] / POINTS_PER_INCH
