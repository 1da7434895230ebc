"""Valence shifters: negators, contrastive conjunctions and intensifiers."""

import re
from enum import Enum, auto
from functools import cache

from siyaq.annotation.sentiment.matching import LexiconMatcher
from siyaq.lexicon.sentiment import STRONG_WEIGHT, SentimentEntry, fold_word, read_word_table
from siyaq.text import arabic


class Role(Enum):
    """The way in which a word modifies the sentiment of its neighbours."""

    NEGATOR = auto()
    NEGATED = auto()  # contains its own negation, like لامسؤول and 不满意
    MA = auto()  # ما: a negator or a pronoun, depending on context
    EXCEPTIVE = auto()
    CONTRAST = auto()
    INTENSIFIER = auto()


_ROLE_BY_LIST = {
    "intensifiers": Role.INTENSIFIER,
    "exceptives": Role.EXCEPTIVE,
    "contrasts": Role.CONTRAST,
    "ma": Role.MA,
    "negators": Role.NEGATOR,
}
_POSSIBLE_NEGATION_PREFIX = re.compile("لا|^[وف]?م|غير")
_LA_PREFIX = re.compile("[وف]?(?:[بك]?ال|لل|ب)?لا(?![ءأإآ]$)(.{3,})")
_MA_PREFIX = re.compile("[وف]?(?:ما?(.{3,})ش|ما(.{4,}))")
_OTHER_NEGATION_PREFIX = re.compile("و?(?:مو|مش|غير)(.{3,})")
# An imperfect, or a past tense with its subject's ending.
_VERB_SHAPE = re.compile("ب?[يتن].{2,}|(?!ال).{2,}(?:[^ا]ت|وا|ني|تش)")
_PARTICLES = "的了啊呀啦哦吧"


@cache
def get_modifier_words(language: str, list_name: str) -> frozenset[str]:
    """Return the folded words of one list in modifiers.toml."""
    return frozenset(
        fold_word(word, language)
        for word in read_word_table("modifiers")[language].get(list_name, ())
    )


@cache
def get_roles(language: str) -> dict[str, Role]:
    """Return the role of each folded modifier, with and without an Arabic conjunction."""
    clitics = ("", "و", "ف") if language == "ar" else ("",)
    role_by_word = {
        clitic + word: role
        for clitic in clitics
        for name, role in _ROLE_BY_LIST.items()
        for word in get_modifier_words(language, name)
    }
    return {
        word: role
        for word, role in role_by_word.items()
        if word not in get_modifier_words(language, "no_role")
    }


def is_negating_ma(previous_word: str, next_word: str) -> bool:
    """Return whether ما negates between these folded words, as it does before a verb in dialect."""
    if previous_word in get_modifier_words("ar", "before_ma") or previous_word[
        1:
    ] in get_modifier_words("ar", "before_ma"):
        return False
    return next_word in get_modifier_words("ar", "after_ma") or bool(
        _VERB_SHAPE.fullmatch(next_word)
    )


def split_negation(
    form: str, folded: str, matcher: LexiconMatcher
) -> tuple[Role | None, SentimentEntry | None]:
    """Return the role of a negation affixed to a word, and the entry of the remainder."""
    if matcher.language == "ar" and _POSSIBLE_NEGATION_PREFIX.search(folded, 0, 7):
        return _split_arabic_negation(form, matcher) or (None, None)
    if matcher.language == "zh":
        return _split_chinese_modifier(folded, matcher) or (None, None)
    return None, None


def _split_arabic_negation(
    word: str, matcher: LexiconMatcher
) -> tuple[Role, SentimentEntry | None] | None:
    """Return the role of a negation prefix and the entry of the remainder, or None.

    The remainder must itself be a word, or لاعب and موجود would match.
    """
    spelled = arabic.normalize_spelling(word)  # keeps hamzas: لأن and لإعادة do not start with لا
    if match := _LA_PREFIX.fullmatch(spelled):
        remainder = fold_word(match[1], "ar")
        stems = {
            remainder,
            *(remainder.removesuffix(ending) for ending in ("ه", "يه", "ين", "ون", "ا", "ات")),
        }
        entry = matcher.find_entry(remainder)
        if stems & get_modifier_words("ar", "after_la"):
            return Role.NEGATED, entry
        if remainder in get_modifier_words("ar", "verbs_after_la") or (
            remainder[0] == "ي" and matcher.find_verb(remainder)
        ):
            return Role.NEGATOR, entry
        # Without its hamza, لإصلاح (to reform) would be split into لا and صلاح.
        if not any(
            f"{prefix}{stem}" in matcher.dictionary for stem in stems for prefix in ("ا", "لا")
        ):
            is_word = any(len(stem) > 4 and stem in matcher.dictionary for stem in stems)
            if is_word or (entry and abs(entry.weight) >= STRONG_WEIGHT and len(remainder) > 3):
                return Role.NEGATED, entry
        return None
    folded = fold_word(word, "ar")
    if folded in matcher.dictionary:
        return None
    if match := _MA_PREFIX.fullmatch(folded):
        remainder = match[1] or match[2]
        entry = matcher.find_entry(remainder)
        if remainder in get_modifier_words("ar", "verbs_after_la") or (
            entry and abs(entry.weight) >= STRONG_WEIGHT
        ):
            return Role.NEGATOR, entry
    if match := _OTHER_NEGATION_PREFIX.fullmatch(folded):
        entry = matcher.find_entry(match[1])
        if entry and abs(entry.weight) >= STRONG_WEIGHT:
            return Role.NEGATED, entry
    return None


def _split_chinese_modifier(
    folded: str, matcher: LexiconMatcher
) -> tuple[Role | None, SentimentEntry] | None:
    """Return the entry inside a word that the segmenter left joined to a modifier or particle."""
    core = folded.rstrip(_PARTICLES)
    for prefix_length in range(1, min(len(core), 4)):
        role = get_roles("zh").get(core[:prefix_length])
        entry = matcher.entries.get(core[prefix_length:])
        if entry and role is Role.NEGATOR:
            return Role.NEGATED, entry
        if entry and role is Role.INTENSIFIER:
            return None, entry
    return (None, matcher.entries[core]) if core in matcher.entries else None
