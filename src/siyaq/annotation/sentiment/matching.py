"""Lookup of a word in the sentiment lexicon, allowing for clitics and inflection."""

import re
from functools import cached_property, lru_cache
from itertools import product

from siyaq.lexicon.sentiment import (
    CORRECTION_ORIGIN,
    TRANSLATED_ORIGINS,
    USER_LIST_ORIGIN,
    SentimentEntry,
    SentimentLexicon,
    fold_words,
)
from siyaq.text import arabic

AFFIX_PATTERN_CACHE_SIZE = 5000

_CONJUNCTIONS = ("", "و", "ف")
_PRONOUNS = ("ه", "ها", "هم", "ك", "كم", "نا", "ي")
_ARTICLES = frozenset(map("".join, product(_CONJUNCTIONS, ("ال", "بال", "كال", "لل", "هال"))))
_PROCLITICS = _ARTICLES | {*map("".join, product(_CONJUNCTIONS, ("", "ب", "ل"))), "يا"}
_INFLECTIONS = frozenset({"", "ه", "ات", "ين", "ون"})
_ADJECTIVE_ENDINGS = _INFLECTIONS | {"ا"}
_NOUN_ENDINGS = _ADJECTIVE_ENDINGS | set(_PRONOUNS)
_FEMININE_POSSESSED = frozenset("ت" + pronoun for pronoun in _PRONOUNS)
_IMPERFECT_PREFIXES = frozenset(map("".join, product(_CONJUNCTIONS, ("", "س", "ب", "ل"), "يتن")))
_VERB_ENDINGS = frozenset(
    map("".join, product(("", "ت", "و", "وا", "ون", "نا", "ين"), ("", "ني", *_PRONOUNS)))
)
_PREFIXES = _PROCLITICS | _IMPERFECT_PREFIXES
_ENDINGS = _NOUN_ENDINGS | _FEMININE_POSSESSED | _VERB_ENDINGS
_LONGEST_PREFIX = re.compile("|".join(sorted(_PREFIXES, key=len, reverse=True)))
_LONGEST_ENDING = re.compile("|".join(e[::-1] for e in sorted(_ENDINGS, key=len, reverse=True)))
_ENGLISH_ENDINGS = (("'s", ""), ("s", ""), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e"))
_CONJUNCTION_AND_ARTICLE = re.compile("[وف]?(?:ب?ال(?=..))?(?=..)")
_ELONGATION = re.compile(r"(\D)\1\1|اا|وو|يي")
_REPEATED_LETTER = re.compile(r"(\D)\1+")
_LONG_VOWEL = re.compile(r"([اوي])\1+")


def _derive_imperfect_stems(past_form: str) -> set[str]:
    """Return the stems that can follow a person prefix in the imperfect of a folded verb."""
    stem = (
        past_form[1:] if past_form[0] == "ا" and len(past_form) > 3 else past_form
    )  # forms IV, VII, VIII and X
    stems = {stem}
    if len(stem) > 2 and stem[-2] == "ا":  # hollow: فاز يفوز, أدان يدين
        stems |= {stem[:-2] + vowel + stem[-1] for vowel in ("وي" if len(past_form) == 3 else "ي")}
    if stem[-1] == "ا":  # defective: نجا ينجو
        stems.add(stem[:-1] + "و")
    return {stem for stem in stems if len(stem) > 2}


def make_phrase_key(folded: str, language: str) -> str:
    """Return a word's key in a phrase, without an Arabic conjunction or article, or apostrophe."""
    leading = _CONJUNCTION_AND_ARTICLE.match(folded) if language == "ar" else None
    return folded[leading.end() :] if leading else folded.replace("n't", "nt")


class LexiconMatcher:
    """One language's lexicon entries, indexed by folded word or phrase."""

    def __init__(self, lexicon: SentimentLexicon, language: str) -> None:
        self.language = language
        self._lexicon = lexicon
        self.entries: dict[str, SentimentEntry] = {}
        self._user_entries: dict[str, SentimentEntry] = {}
        self._past_verbs: dict[str, SentimentEntry] = {}
        self._imperfect_verbs: dict[str, SentimentEntry] = {}
        layers = list(lexicon.iterate_entries(language))
        keys = fold_words([entry.word for entry in layers], language)
        for key, entry in zip(keys, layers, strict=True):
            self.entries[key] = entry
            if entry.origin in (USER_LIST_ORIGIN, CORRECTION_ORIGIN):
                self._user_entries[key] = entry
            previous_entry = self._past_verbs.get(key)
            replaces_verb = previous_entry and (
                entry.origin == CORRECTION_ORIGIN or previous_entry.origin in TRANSLATED_ORIGINS
            )
            if language == "ar" and (entry.pos == "v" or replaces_verb) and " " not in key:
                self._past_verbs[key] = entry
                self._imperfect_verbs.update(dict.fromkeys(_derive_imperfect_stems(key), entry))

    @cached_property
    def dictionary(self) -> frozenset[str]:
        return frozenset(self._lexicon.arabic_words)

    def find_entry(self, folded: str) -> SentimentEntry | None:
        """Return the entry for a folded word, even if it is elongated, like `goooood`."""
        entry = self._find_inflected(folded)
        if entry is None and _ELONGATION.search(folded):
            doubled = _REPEATED_LETTER.sub(r"\1\1", folded)
            single = _REPEATED_LETTER.sub(r"\1", folded)
            doubled_initial = (
                doubled[:2] + single[1:] if doubled[0] == doubled[1] else single
            )  # ممتاز
            spellings = (doubled, _LONG_VOWEL.sub(r"\1", doubled), single, doubled_initial)
            return next(filter(None, map(self._find_inflected, spellings)), None)
        return entry

    def find_verb(self, folded: str) -> SentimentEntry | None:
        """Return the entry of the Arabic verb that `folded` is a form of."""
        return self._find_verb(folded, _make_affix_pattern(folded))

    def _find_verb(self, folded: str, affix_pattern: str) -> SentimentEntry | None:
        for stem, is_past in _segment_verb(affix_pattern):
            if entry := (self._past_verbs if is_past else self._imperfect_verbs).get(folded[stem]):
                return entry
        return None

    def _find_inflected(self, folded: str) -> SentimentEntry | None:
        if self._user_entries and (entry := self._find_user_entry(folded)):
            return entry
        entry = self.entries.get(folded)
        if self.language != "ar" or (entry and entry.origin not in TRANSLATED_ORIGINS):
            return entry
        return entry if arabic.is_stop_word(folded) else self._find_arabic_entry(folded)

    def _find_user_entry(self, folded: str) -> SentimentEntry | None:
        """Match a user's entries with their inflections, even those that other layers list."""
        bases = [folded]
        if self.language == "ar" and not arabic.is_stop_word(folded):
            bases += [
                folded[stem] + restored
                for prefix, stem, restored, ending in _segment_noun(_make_affix_pattern(folded))
                if not prefix and ending in _ADJECTIVE_ENDINGS
            ]
        elif self.language == "en":
            stripped = (folded.removesuffix(ending) + base for ending, base in _ENGLISH_ENDINGS)
            bases += [base for base in stripped if len(base) > 3 and base[:-1] != folded]
        return next(filter(None, map(self._user_entries.get, bases)), None)

    def _find_arabic_entry(self, folded: str) -> SentimentEntry | None:
        """Prefer the segmentation with the longest stem, so that a dictionary word is not split.

        Dictionaries list many feminine adjectives as nouns, so an entry that is not a translation
        still matches its own inflections.
        """
        word_prefix, translation, affix_pattern = None, None, _make_affix_pattern(folded)
        for prefix, stem_slice, restored, suffix in _segment_noun(affix_pattern):
            stem = folded[stem_slice] + restored
            entry = self.entries.get(stem)
            if entry and entry.origin not in TRANSLATED_ORIGINS:
                if word_prefix is None or (prefix == word_prefix and suffix in _ADJECTIVE_ENDINGS):
                    return entry
            elif word_prefix is None and (entry or stem in self.dictionary):
                word_prefix, translation = prefix, entry
        if word_prefix is None:
            return self._find_verb(folded, affix_pattern)
        verb = translation and self._find_verb(folded, affix_pattern)
        return verb if verb and verb.origin not in TRANSLATED_ORIGINS else translation


def _make_affix_pattern(word: str) -> str:
    """Mask the characters that cannot be in an affix. Words with equal patterns segment alike."""
    prefix, ending = _LONGEST_PREFIX.match(word), _LONGEST_ENDING.match(word[::-1])
    assert prefix and ending  # both patterns match the empty string
    start, end = prefix.end(), len(word) - ending.end()
    return word if end <= start else f"{prefix[0]:_<{end}}{word[end:]}"


@lru_cache(maxsize=AFFIX_PATTERN_CACHE_SIZE)
def _segment_noun(affix_pattern: str) -> list[tuple[str, slice, str, str]]:
    """Return each analysis as (proclitics, stem slice, letter to restore, ending)."""
    segmentations = []
    for prefix, stem, suffix in _split_affixes(affix_pattern, 2):
        is_definite, is_short = prefix in _ARTICLES, stem.stop - stem.start == 2
        if prefix not in _PROCLITICS or (is_short and (suffix or not is_definite)):
            continue
        if suffix in (_INFLECTIONS if is_definite else _NOUN_ENDINGS):
            segmentations.append((prefix, stem, "", suffix))
        if suffix == "ات" or (suffix in _FEMININE_POSSESSED and not is_definite):
            segmentations.append((prefix, stem, "ه", suffix))
    return segmentations


@lru_cache(maxsize=AFFIX_PATTERN_CACHE_SIZE)
def _segment_verb(affix_pattern: str) -> list[tuple[slice, bool]]:
    """Return each analysis as (stem slice, whether the tense is past)."""
    return [
        (stem, prefix in _CONJUNCTIONS)
        for prefix, stem, suffix in _split_affixes(affix_pattern, 3)
        if suffix in _VERB_ENDINGS and (prefix in _CONJUNCTIONS or prefix in _IMPERFECT_PREFIXES)
    ]


def _split_affixes(word: str, min_stem_length: int) -> list[tuple[str, slice, str]]:
    """Return each split into a known prefix, a stem and a known ending, longest stem first."""
    length = len(word)
    starts = [start for start in range(5) if word[:start] in _PREFIXES]
    ends = [end for end in range(length, max(length - 6, 1), -1) if word[end:] in _ENDINGS]
    splits = [
        (word[:i], slice(i, j), word[j:]) for j in ends for i in starts if j - i >= min_stem_length
    ]
    return sorted(splits, key=lambda split: split[1].start - split[1].stop)
