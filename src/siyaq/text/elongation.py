"""Reduction of expressive lengthening, as in goooood, مبرووووك and 哈哈哈哈, to 1 spelling."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import islice, product

from siyaq.paths import RESOURCES
from siyaq.text import chinese, english
from siyaq.text.characters import ARABIC, HAN, LATIN, detect_script

_MAX_SPELLINGS = 16
# No Arabic word has a double alef.
_ELONGATION = re.compile(r"(.)\1\1|اا|h[aei]+h[aeih]|lolo|هاها")
_REPEATED_LETTER = re.compile(r"(?i)(([^\W\d])\2{2,}|اا)")
_LAUGHTER = {
    "haha": r"(?:a|bwa|mua|mwa)?h+a+h[ah]+",
    "hehe": r"e?h+e+h[eh]+",
    "hihi": r"hihi[hi]*",
    "lol": r"l+o+l+o+l[ol]*",
    "ههه": r"ه+ا+ه+ا[ها]*",
}
_match_laughter = re.compile("(?i)" + "|".join(map("({})".format, _LAUGHTER.values()))).fullmatch
_ROMAN_NUMERAL_OR_ACRONYM = re.compile(r"(?i:x{0,3}v?i{0,3}|ieee)|([A-Z])\1\1[A-Z]?s?")
_ENGLISH_ENDINGS = ("", "s", "es", "d", "ed", "ing", "er", "est", "ly")
# The article before a lam, and the first letters of ممتاز and مملكة.
_ARABIC_DOUBLE = re.compile("(?:ال)?(?=م+[تل])|[وفب]?ا+(?=ل)|(?=ل+[^ل]{2})")


def reduce_elongations(forms: Sequence[str]) -> list[str]:
    """Return `reduce_elongation` of each form."""
    return [
        _shorten_form(form) if is_elongated else form
        for form, is_elongated in zip(
            forms, map(_ELONGATION.search, map(str.lower, forms)), strict=True
        )
    ]


def reduce_elongation(form: str) -> str:
    """Return the usual spelling of a written form. A double letter is never an elongation."""
    return _shorten_form(form) if _ELONGATION.search(form.lower()) else form


def _shorten_form(form: str) -> str:
    if not form.isalpha():
        return form
    if laughter := _match_laughter(form):
        return list(_LAUGHTER)[(laughter.lastindex or 1) - 1]
    script = detect_script(form)
    if script == HAN:
        return chinese.reduce_repetition(form)
    if len(set(form.lower())) == 1:  # AAA, www, هههه
        return form[:3]
    if script == ARABIC:
        return _REPEATED_LETTER.sub(_shorten_arabic_run, form)
    return _shorten_latin(form) if script == LATIN else form


def _shorten_arabic_run(run: re.Match[str]) -> str:
    if run[0] == "تتت":  # تتتبع and تشتتت are words
        return run[0]
    prefix = _ARABIC_DOUBLE.match(run.string)
    return run[0][: 2 if prefix and prefix.end() == run.start() else 1]


def _shorten_latin(form: str) -> str:
    """Shorten each run to 2 letters if that gives an English word, and otherwise to 1."""
    if _ROMAN_NUMERAL_OR_ACRONYM.fullmatch(form) or not _REPEATED_LETTER.search(form):
        return form
    pieces = _REPEATED_LETTER.split(form)  # the text before a run, the run, its letter, and so on
    options = [
        (piece[:1], piece[:2]) if index % 3 else (piece,)
        for index, piece in enumerate(pieces)
        if index % 3 < 2
    ]
    spellings = list(map("".join, islice(product(*options), _MAX_SPELLINGS)))
    for is_word in (english.is_stop_word, _is_word_with_double_letter):
        if spelling := next(filter(is_word, spellings), None):
            return spelling.lower()  # or USSS would give the acronym US
    return form if form.isupper() and len(form) <= 4 else spellings[0]  # an acronym


def _is_word_with_double_letter(spelling: str) -> bool:
    word, words = spelling.lower(), _load_words_with_double_letter()
    return any(word.removesuffix(ending) in words for ending in _ENGLISH_ENDINGS)


@cache
def _load_words_with_double_letter() -> frozenset[str]:
    import pyarrow.compute as pc  # most jobs that import this package do not stem
    import pyarrow.parquet as pq

    with pq.ParquetFile(RESOURCES / "wordnet" / "words.parquet") as file:
        words = file.read(["key"], use_threads=False)["key"]
    doubles = "|".join(letter * 2 for letter in "bcdefgklmnoprstz")
    has_double = pc.match_substring_regex(words, f"^[a-z]*(?:{doubles})[a-z]*$")
    return frozenset(words.filter(has_double).to_pylist())
