"""Word segmentation, with separate rules for each script."""

import re
from collections.abc import Iterator

import regex

from siyaq.text import arabic, chinese, hashtags
from siyaq.text.characters import normalize_unicode
from siyaq.text.markup import render_post

# Placeholder tokens for the punctuation between words. No phrase spans either.
PHRASE_BREAK, SENTENCE_BREAK = ",", "."
MAX_WORD_LENGTH = 60

_URL_TAIL = r"""[^\s<>"«»“”،\p{Han}\u3000-\u303f\uff00-\uffef]*+"""
_HANDLE = (
    # Weibo's names mix scripts. Before punctuation, a long one is more probably a clause.
    r"[@＠](?:(?=[\w·-]{0,29}\p{Han})(?:[\w·-]{1,30}+(?![^\s:：@/])|(?=\p{Han})[\w·-]{1,8}+(?!\w))"
    # sam, sam.bsky.social, sam@example.social
    r"|[a-zA-Z0-9_]++(?:(?:-[a-z0-9]++){0,5}+(?:\.[a-z0-9_][a-zA-Z0-9_-]*+)++)?"
    r"(?:@[a-zA-Z0-9-]++(?:\.[a-zA-Z0-9-]++)++)?|[\w--\p{Han}]++)"
    r"|(?<![\w/])/?u/[a-zA-Z0-9_-]{3,20}+"  # Reddit
)
_ADDRESS = (
    rf"(?i:https?://|ftp://|www\.){_URL_TAIL}"
    rf"|(?:[a-zA-Z0-9-]{{1,40}}+\.){{1,4}}[a-z]{{2,6}}/{_URL_TAIL}"
    r"|[a-zA-Z0-9][a-zA-Z0-9._+-]{0,63}+@[a-zA-Z0-9-]{1,63}+(?:\.[a-zA-Z0-9-]++)++"
    rf"|{_HANDLE}"
)
_MARKS = r"\p{M}\p{Cf}"
_ARABIC = r"[[\p{Arabic}&&\p{L}]--[\ufdfa\ufdfb]]"  # excludes 2 whole-phrase ligatures
_HAN = r"[\p{Han}&&[\p{L}\p{Nl}\u2f00-\u2fd5]]"  # PDFs substitute radicals for characters
_LETTER = r"[\p{L}--[\p{Arabic}\p{Han}\p{Hiragana}\p{Katakana}ـ]]"
_LETTER_SEQUENCE = rf"{_LETTER}[{_LETTER}\p{{Nd}}{_MARKS}]*+"
_WORD_END = rf"(?![{_LETTER}\p{{Nd}}])"
_WORD = (
    rf"{_ARABIC}[{_ARABIC}ـ{_MARKS}]*+"
    rf"|(?:[A-Za-z]\.){{2,9}}{_WORD_END}|(?:[A-Z]\.){{1,9}}[A-Z]{_WORD_END}"  # U.S.
    rf"|[A-Za-z]{{1,2}}&[A-Za-z]{{1,2}}{_WORD_END}"  # AT&T
    rf"|(?:O['’])?{_LETTER_SEQUENCE}(?:[-‐‑－]\p{{Nd}}{{1,3}}{_WORD_END}|['’](?i:[stdm]|ll|re|ve){_WORD_END})?"
    rf"|\p{{Nd}}++(?:[.,٫٬]\p{{Nd}}++)*+(?:{_LETTER_SEQUENCE})?"  # 3.5, 5G
    r"|\p{Hiragana}++|\p{Katakana}[\p{Katakana}ー]*+"
)
_TOKEN = regex.compile(rf"(?P<skip>{_ADDRESS})|(?P<han>{_HAN}[{_HAN}{_MARKS}]*+)|{_WORD}", regex.V1)
# Fast path: most chunks are 1 word of basic letters.
_match_simple_chunk = re.compile(
    f"([A-Za-z]{{1,{MAX_WORD_LENGTH}}}|[ء-غف-ي]{{1,{MAX_WORD_LENGTH}}})([.,،:]?)"
).fullmatch
_ADDRESSES = regex.compile(_ADDRESS, regex.V1)
HANDLES = regex.compile(_HANDLE, regex.V1)
_HASHTAG_PREFIX = regex.compile(r"(?<=[#＃](?:\w{1,100}_)?)")
_ALPHANUMERIC_SPAN = regex.compile(r"[\p{L}\p{N}](?:.*[\p{L}\p{N}\p{M}])?")
_SENTENCE_END = regex.compile("[.!?؟۔。！？…।]")
_ASCII_PUNCTUATION = str.maketrans("’‐", "'-")
_ABBREVIATIONS = frozenset(
    {"Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Sen", "Rep", "Gov", "Gen", "vs"}
)


def find_word_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the (start, end) of each word or number, skipping markup, addresses and @mentions."""
    post = render_post(text)
    return (post.map_to_original(*span) for span in find_displayed_word_spans(post.text))


def find_displayed_word_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield `find_word_spans` of a text whose markup is already rendered."""
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        if match.lastgroup == "skip":
            continue
        if match.lastgroup == "han":
            ends = chinese.find_word_ends(match[0])
        elif start and text[start - 1] in "#＃_" and _HASHTAG_PREFIX.match(text, start):
            ends = hashtags.find_word_ends(match[0])
        else:
            yield start, end
            continue
        for first, last in zip([0, *ends], ends, strict=False):
            yield start + first, start + last


def to_written_form(word: str) -> str:
    """Return the display form of `word`: its own spelling and case, without Arabic diacritics."""
    return (
        word if word.isascii() else arabic.normalize_characters(word).translate(_ASCII_PUNCTUATION)
    )


def split_chunk(chunk: str) -> list[str]:
    """Return the written forms and break tokens of a string that contains no whitespace."""
    if match := _match_simple_chunk(chunk):
        return [match[1], *_get_break_tokens(match[2], [match[1]])] if match[2] else [chunk]
    chunk = normalize_unicode(chunk) if "\ufdfa" not in chunk else chunk
    forms: list[str] = []
    position = 0
    for start, end in find_displayed_word_spans(chunk):
        forms += _get_break_tokens(chunk[position:start], forms)
        form = to_written_form(chunk[start:end])
        forms.append(form if 0 < len(form) <= MAX_WORD_LENGTH else PHRASE_BREAK)
        position = end
    return forms + _get_break_tokens(chunk[position:], forms)


def split_pretokenized_chunk(chunk: str) -> list[str]:
    """Return the tokens of a chunk of pre-tokenised text, which has at most 1 word."""
    match = None if _ADDRESSES.match(chunk) else _ALPHANUMERIC_SPAN.search(chunk)
    if match is None or len(match[0]) > MAX_WORD_LENGTH:
        return _get_break_tokens(chunk, [])
    form = to_written_form(match[0]).replace(" ", "")
    return [form or PHRASE_BREAK, *_get_break_tokens(chunk[match.end() :], [form])]


def _get_break_tokens(separator: str, previous_forms: list[str]) -> list[str]:
    """Return 0 or 1 break tokens for the `separator` that follows `previous_forms`."""
    if separator in ("", "-", "_", "#"):
        return []
    if (
        separator == "."
        and previous_forms
        and (previous_forms[-1] in _ABBREVIATIONS or len(previous_forms[-1]) == 1)
    ):
        return []
    return [
        SENTENCE_BREAK if len(separator) < 9 and _SENTENCE_END.search(separator) else PHRASE_BREAK
    ]
