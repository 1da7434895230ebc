"""Conversion of language names and tags to ISO 639 codes."""

import re
from functools import lru_cache

_ALIASES = {
    "en": "eng english anglais الإنجليزية الانجليزية إنجليزي انجليزي 英语 英文 英語",
    "ar": "ara arb arz ary apc acm afb ajp aeb arabic arabe العربية عربي عربية 阿拉伯语 阿拉伯語",
    "zh": "zho chi cmn yue wuu cn chs cht chinese mandarin cantonese simplified traditional "
    "الصينية 中文 汉语 漢語 简体中文 繁體中文 繁体中文",
    "de": "deu ger german deutsch",
    "el": "ell gre greek",
    "es": "spa spanish español",
    "fa": "fas per pes prs persian farsi dari فارسی",
    "fr": "fra fre french français",
    "he": "heb iw hebrew",
    "hi": "hin hindi",
    "id": "ind in indonesian",
    "it": "ita italian italiano",
    "ja": "jpn jp japanese 日本語",
    "ko": "kor korean 한국어",
    "ku": "kur ckb kmr kurdish",
    "ms": "msa may malay",
    "nl": "nld dut dutch",
    "no": "nor nob nb norwegian",
    "pl": "pol polish",
    "ps": "pus pashto",
    "pt": "por portuguese português",
    "ru": "rus russian русский",
    "sv": "swe swedish",
    "sw": "swa swahili",
    "tr": "tur turkish türkçe",
    "uk": "ukr ukrainian",
    "ur": "urd urdu اردو",
    "vi": "vie vietnamese",
}
_CODES = {alias: code for code, aliases in _ALIASES.items() for alias in aliases.split()}
# ISO 639 reserves qaa to qtz for private use. Twitter uses them for posts without words.
_NO_LANGUAGE = re.compile("und|unk|un|mul|mis|mix|zxx|art|na|nan|nil|xx+|q[a-t][a-z]")


@lru_cache(maxsize=4096)
def parse_language_code(name: str) -> str | None:
    """Return the ISO 639 code for a name such as `EN`, `ar-SA` or `Arabic`, or None if invalid."""
    primary_tag = re.split(r"[-_\s(,;]", name.strip().lower())[0]
    if primary_tag in _CODES:
        return _CODES[primary_tag]
    return (
        primary_tag
        if re.fullmatch("[a-z]{2,3}", primary_tag) and not _NO_LANGUAGE.fullmatch(primary_tag)
        else None
    )
