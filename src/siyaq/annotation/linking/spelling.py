"""Normalization of a name to a key, which its spelling variants and its hashtag share."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from anyascii import anyascii

from siyaq.text import arabic
from siyaq.text.chinese import to_simplified

TITLES = ("the", "mr", "ms", "dr", "prof", "professor", "sir", "president", "senator", "sen", "gov")

_ARABIC = re.compile("[\u0621-\u064a\ufb50-\ufdef\ufe80-\ufefc]")
_HAN = re.compile("[\u3400-\u9fff]")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z])")
_PLAIN_WORD = re.compile("[A-Z]+|[A-Z]?[a-z]+")
_POSSESSIVE = re.compile(r"['’]s?$")
_ELIDED = re.compile(r"['’]|(?<=\b\w)\.(?=\w\b)")  # O'Neill and U.S
_WORD = re.compile(r"[^\W_]+(?:\+*|(?<=\b\w)#)(?![+#])|[^\W_]+")  # C++ and C# are not C
_PREFIX = {
    "en": re.compile(rf"(?:(?:{'|'.join(TITLES)}) |mrs (?=\w+ )){{0,2}}"),
    "ar": re.compile(r"(?:(?:الرييس|الرئيس|الدكتوره?|السيده?|د|شركه) (?=\w{3}))?"),
    "zh": re.compile(""),
}
_SUFFIX = {
    "en": re.compile(
        r"(?<=\w\w)(?: (?:inc|corp|corporation|co|ltd|limited|plc|llc|ag|fc|province))+$"
    ),
    "ar": re.compile("$"),
    "zh": re.compile(r"(?<=\w\w)(?:先生|女士|总统|院士|教授|(?:股份)?(?:有限)?公司|[市省])$"),
}
# These words form one part of a name with the next word.
_PARTICLE = re.compile(r"\b(عبد|ابو|بن|ال|al|el|bin|abu|van|von|de|da|di|le|del) (?=\w)")
# Arabic has no letter for "g", and a final "a" is written in 2 ways.
_ARABIC_VARIANTS = re.compile(r"غ|(?<=\w{3}ي)ا\b")


class ParsedName(NamedTuple):
    key: str
    words: tuple[str, ...]  # joined, they give `key`
    language: str  # "ar" or "zh" by script, or else "en"
    is_upper: bool = False


@lru_cache(maxsize=50_000)
def parse_name(name: str) -> ParsedName:
    """Return the name without case, accents, punctuation, titles and legal forms."""
    if _PLAIN_WORD.fullmatch(name):  # a fast path for most names
        return ParsedName(name.lower(), (name.lower(),), "en", name.isupper())
    text, language = name, "en"
    if not name.isascii():
        text = unicodedata.normalize("NFKC", name)
        if _ARABIC.search(text):
            text, language = _ARABIC_VARIANTS.sub(_fold_variant, arabic.normalize(text)), "ar"
        elif _HAN.search(text):
            text, language = to_simplified(text), "zh"
        elif max(text) < "\u0250" or "’" in text:
            text = anyascii(text)
    if " " not in text:
        text = _CAMEL_CASE_BOUNDARY.sub(" ", text)
    text = " ".join(_WORD.findall(_ELIDED.sub("", _POSSESSIVE.sub("", text)).casefold()))
    prefix = _PREFIX[language].match(text)
    text = _SUFFIX[language].sub("", text[prefix.end() if prefix else 0 :])
    words = tuple(_PARTICLE.sub(r"\1", text).split()) or (name,)
    return ParsedName("".join(words), words, language, name.isupper())


def list_short_forms(name: ParsedName) -> list[str]:
    """Return the keys by which a text may refer to the person `name`, the surname first."""
    words = name.words
    if len(words) < 2 or words[0] == "mrs":  # Mrs Clinton is not the post's Bill Clinton
        return []
    forms = [words[-1]]
    if len(words) > 2:
        forms += [words[0] + words[-1], words[-2] + words[-1]]
    if name.language == "ar":  # a chain of patronymics may be cut short
        forms += ["".join(words[:count]) for count in range(2, len(words))]
    return list(dict.fromkeys(forms))


def list_acronyms(name: ParsedName) -> set[str]:
    """Return the keys of the initials of an English name, with and without its function words."""
    if len(name.words) < 2 or name.language != "en":
        return set()
    content_words = [word for word in name.words if word not in ("of", "for", "and", "the", "on")]
    return {"".join(word[0] for word in words) for words in (name.words, content_words)}


def _fold_variant(match: re.Match[str]) -> str:
    return "ج" if match[0] == "غ" else "ه"
