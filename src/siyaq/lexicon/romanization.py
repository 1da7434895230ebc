"""Readable Latin spellings of Arabic and Chinese words that no table lists."""

import re

from anyascii import anyascii

from siyaq.lexicon.transliteration import is_chinese_transcription
from siyaq.text.arabic import normalize_spelling

_SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭"
    "陆汪范金石廖贾夏韦傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严戴莫孔汤温易章倪柯朴"
)
_SURNAME_READINGS = {"曾": "Zeng", "朴": "Piao"}  # which differ from the character's usual reading
_ARABIC_LETTERS = str.maketrans({
    "ا": "a", "أ": "a", "إ": "i", "آ": "a", "ى": "a", "ة": "a", "ع": "a", "ء": "", "ؤ": "u",
    "ئ": "i", "ي": "i", "و": "o", "خ": "K", "ش": "S", "ث": "T", "ذ": "D", "غ": "G", "ظ": "z",
})  # fmt: skip
# Arabic script omits short vowels, so an `a` separates the consonants that English cannot join.
_CONSONANT = "[^aiou]"
_ARABIC_RULES = {
    "^i(?=[aiou])": "y", "^i(?!$)(?<!^i)": "", "(?<=[aiou])i(?=[aou])": "y",
    "(?<=[aou])o|o(?=a)": "w", "aa+": "a", "ii": "i",
    f"^(?!s[tk]|[bfkt]r[aiou]|[bfk]l[aiou])({_CONSONANT})(?={_CONSONANT})": r"\1a",
    f"(?<={_CONSONANT})({_CONSONANT})(?={_CONSONANT})": r"\1a",
    f"([^aiounrlsw])(?={_CONSONANT}$)": r"\1a",
    "K": "kh", "S": "sh", "T": "th", "D": "dh", "G": "gh",
}  # fmt: skip


def is_chinese_name(word: str) -> bool:
    """Return whether `word` has the form of a Chinese name, or of a transcribed foreign one."""
    return len(word) > 1 and (_has_surname(word) or is_chinese_transcription(word))


def romanize_chinese(word: str) -> str:
    """Return `word` in pinyin without tones, with a surname as a word of its own."""
    if _has_surname(word):
        surname = _SURNAME_READINGS.get(word[0], anyascii(word[0]))
        return f"{surname} {anyascii(word[1:]).capitalize()}"
    return anyascii(word).capitalize()


def romanize_arabic(word: str) -> str:
    """Return an approximate, pronounceable spelling of `word`."""
    word = normalize_spelling(word)
    if word.startswith("ال") and len(word) > 4:
        return f"Al-{romanize_arabic(word[2:])}"
    word = re.sub("^ي", "y", re.sub("^و", "w", re.sub("^[اإ]ي", "i", word)))
    spelling = "".join(
        letter if letter.isascii() else anyascii(letter).lower()
        for letter in word.translate(_ARABIC_LETTERS)
    )
    for pattern, replacement in _ARABIC_RULES.items():
        spelling = re.sub(pattern, replacement, spelling)
    return spelling.capitalize()


def _has_surname(word: str) -> bool:
    return 2 <= len(word) <= 3 and word[0] in _SURNAMES
