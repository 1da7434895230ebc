"""Script detection and Unicode normalisation, for all languages."""

import unicodedata
from functools import cache

import regex

# ISO 15924 codes
ARABIC, HAN, LATIN, OTHER = "Arab", "Hani", "Latn", "Zzzz"

# Includes lone surrogates from truncated emoji, and NUL, at which OpenCC would stop reading.
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}\p{Cs}\x00]+")
# NFKC sorts a letter's combining marks in quadratic time, and no real letter has more than a few.
_EXCESS_MARKS = regex.compile(r"([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+")
_LETTER = regex.compile(r"(?=[\p{L}〇])(?:(\p{Arabic})|(\p{Han})|(\p{Latin})|[^ـ])")
# A vowel's presentation form decomposes into a space and the vowel.
_ISOLATED_VOWELS = {
    code: unicodedata.normalize("NFKC", chr(code)).lstrip() for code in range(0xFE70, 0xFE80)
} | {code: unicodedata.normalize("NFKC", chr(code)).lstrip() for code in range(0xFC5E, 0xFC64)}


def normalize_unicode(text: str) -> str:
    """Remove bidi marks and joiners, and fold presentation and full-width forms with NFKC."""
    if text.isascii():
        return text
    text = _INVISIBLE.sub("", text).translate(_ISOLATED_VOWELS)
    if len(text) > 100:
        text = _EXCESS_MARKS.sub(r"\1", text)
    return unicodedata.normalize("NFKC", text)


def detect_script(word: str) -> str | None:
    """Return the ISO 15924 code of the first letter in `word`, or None if it has no letter."""
    return _get_character_script(word[:1]) or next(
        filter(None, map(_get_character_script, word)), None
    )


@cache
def _get_character_script(character: str) -> str | None:
    letter = _LETTER.match(character)
    return letter and (OTHER, ARABIC, HAN, LATIN)[letter.lastindex or 0]
