"""Folding of written forms into the words that the index holds and that a query looks up."""

import re
import unicodedata
from collections.abc import Sequence

import regex

from siyaq.text import arabic, chinese, english
from siyaq.text.characters import ARABIC, HAN, LATIN, detect_script
from siyaq.text.elongation import reduce_elongations
from siyaq.text.markup import render_text
from siyaq.text.words import split_chunk

BOUND = "+"  # in the index, follows a Han character that is part of a longer word
IRREGULAR_STEMS = {"women": "woman", "men": "man", "children": "child", "wive": "wife"}
_PREPOSITION = "على"  # normalised, it would be the name Ali
# The tokeniser drops handles, so they are read from the text. An email address is not a handle.
_HANDLE = re.compile(r"(?<![a-zA-Z0-9_./])[@＠](\w{1,30})")
_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
_POSSESSIVE = re.compile(r"'s$", re.MULTILINE | re.IGNORECASE)
_INITIALS = re.compile(r"^(?:[A-Za-z]\.)+[A-Za-z]?$", re.MULTILINE)
_WORD = regex.compile(
    r"\p{Han}|[\p{L}--\p{Han}]{3,}+(?=\d)|[[\p{L}\p{M}\p{N}&']--\p{Han}]+", regex.V1
)


def fold_forms(forms: Sequence[str]) -> list[list[str]]:
    """Return the words of each written form: none for punctuation, 1 for each Han character."""
    if not forms:
        return []
    lines = "\n".join(reduce_elongations(forms))
    lines = _INITIALS.sub(lambda match: match[0].replace(".", ""), _POSSESSIVE.sub("", lines))
    spellings = [
        _PREPOSITION if form == _PREPOSITION else spelling
        for form, spelling in zip(forms, arabic.normalize(lines).split("\n"), strict=True)
    ]
    return [[form.lower()] if _is_plain(form) else _fold_form(form) for form in spellings]


def _is_plain(form: str) -> bool:
    """Return whether lower case is all that `form` needs, as for most English and Arabic forms."""
    is_basic = form.isascii() or (min(form) >= "ء" and max(form) <= "ي")
    return is_basic and form.isalpha() and form not in english.ACRONYMS


def _fold_form(form: str) -> list[str]:
    if form in english.ACRONYMS:
        return [form]
    form = form.casefold()
    if detect_script(form) == HAN:
        form = chinese.to_simplified(form)
    elif not form.isascii():
        form = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", form)))
    return _WORD.findall(form)


def split_forms(text: str) -> list[str]:
    """Return the written forms and break tokens of `text`, as the `tokenize` rule finds them."""
    return [form for chunk in render_text(text).split() for form in split_chunk(chunk)]


def fold_text(text: str) -> list[str]:
    """Return the words of `text` in order, without its handles."""
    return [word for words in fold_forms(split_forms(text)) for word in words]


def fold_phrase(phrase: str) -> list[str]:
    """Return the words of a dictionary's `phrase`, which has no markup and needs no segmenter."""
    if phrase.isascii() and phrase.replace(" ", "").isalpha():
        return [word if word in english.ACRONYMS else word.lower() for word in phrase.split()]
    return [word for words in fold_forms(phrase.split()) for word in words]


def stem_english(words: Sequence[str]) -> list[str]:
    return [IRREGULAR_STEMS.get(stem, stem) for stem in english.stems(words)]


def find_handles(text: str) -> list[str]:
    """Return the handles that `text` mentions, in lower case and with their @."""
    return [f"@{name.casefold()}" for name in _HANDLE.findall(text)]


def is_latin(word: str) -> bool:
    return detect_script(word[:1]) == LATIN


def is_arabic(word: str) -> bool:
    return detect_script(word[:1]) == ARABIC


def is_han(word: str) -> bool:
    return detect_script(word[:1]) == HAN
