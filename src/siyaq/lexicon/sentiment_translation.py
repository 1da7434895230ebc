"""Translation of English sentiment lists into Arabic and Chinese, through WordNet first senses."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from math import copysign
from statistics import fmean

from siyaq.lexicon import wordnet
from siyaq.lexicon.sentiment import (
    DERIVED_ORIGIN,
    FIRST_SENSE_ORIGIN,
    OPINION_LEXICON_ORIGIN,
    SIMILAR_ORIGIN,
    STRONG_WEIGHT,
    USER_LIST_ORIGIN,
    SentimentEntry,
    SentimentLexicon,
    fold_word,
    fold_words,
)
from siyaq.text.terms import is_stop_word
from siyaq.utils.garbage_collection import disable_gc

CONFIDENCE_BY_ORIGIN = {FIRST_SENSE_ORIGIN: 1.0, SIMILAR_ORIGIN: 0.5, DERIVED_ORIGIN: 0.5}
TRANSLATED_WEIGHT, FACTUAL_WEIGHT, EVALUATIVE_WEIGHT = 0.5, 0.6, 1.25
MIN_MEAN_SUPPORT = 0.3  # net support for a polarity, averaged over all senses of a word
USER_TRANSLATION_WEIGHT = 1.5  # for a well-supported translation of a user's word

type SynsetMatch = tuple[str, str, str, float]  # English word, synset, origin, signed support


@disable_gc()
def translate_lexicon(signs: Mapping[str, int], is_user_list: bool = False) -> SentimentLexicon:
    """Build the lexicon for English words mapped to their signs, 1 or -1.

    With `is_user_list`, every word is assumed to express an opinion, and gets a higher weight.
    """
    synset_matches = [match for word in sorted(signs) for match in _match_synsets(word, signs)]
    english_entries = [
        SentimentEntry(
            word,
            sign * _get_english_weight(word, is_user_list),
            USER_LIST_ORIGIN if is_user_list else OPINION_LEXICON_ORIGIN,
        )
        for word, sign in sorted(signs.items())
    ]
    senses = {language: _group_senses_by_word(language) for language in ("ar", "zh")}
    matches = {
        code: _translate_matches(synset_matches, code, senses[code], is_user_list)
        for code in senses
    }
    return SentimentLexicon(
        {**matches, "en": english_entries}, sorted(word for word in senses["ar"] if " " not in word)
    )


def _get_english_weight(word: str, is_user_list: bool) -> float:
    """Weight adjectives and adverbs higher: nouns and verbs are as often factual as evaluative."""
    if is_user_list:
        return STRONG_WEIGHT
    is_modifier = any(wordnet.get_senses(word, pos) for pos in "ar")
    is_noun_or_verb = any(
        wordnet.get_senses(word, pos) for pos in ("n" if word.endswith("ing") else "nv")
    )
    return EVALUATIVE_WEIGHT if is_modifier and not is_noun_or_verb else FACTUAL_WEIGHT


def _match_synsets(word: str, signs: Mapping[str, int]) -> Iterator[SynsetMatch]:
    """Yield the word's first sense in each part of speech, and the synsets related to those."""
    first_senses = {
        pos: senses[0]
        for pos in wordnet.PARTS_OF_SPEECH
        if (senses := wordnet.get_senses(word, pos))
    }
    for pos, synset in first_senses.items():
        synonyms = set(wordnet.get_lemmas(synset, "en"))
        same_sign = {other for other in synonyms if signs.get(other) == signs[word]}
        # `crude` is listed as an adjective: none of the noun's synonyms is negative.
        if pos == "n" and "a" in first_senses and len(synonyms) > 1 and same_sign <= {word}:
            continue
        support = signs[word] * (1 + len(same_sign) / len(synonyms)) / 2
        yield word, synset, FIRST_SENSE_ORIGIN, support
        # Few adjectives have Arabic lemmas, but their heads and their nouns do.
        for origin, get_related in (
            (SIMILAR_ORIGIN, wordnet.get_similar_synsets),
            (DERIVED_ORIGIN, wordnet.get_derived_synsets),
        ):
            for other in get_related(synset):
                yield word, other, origin, support * CONFIDENCE_BY_ORIGIN[origin]


def _group_senses_by_word(language: str) -> dict[str, set[str]]:
    senses = defaultdict(set)
    lemmas, synsets = zip(*wordnet.iterate_lemmas(language), strict=True)
    for word, synset in zip(fold_words(list(lemmas), language), synsets, strict=True):
        senses[word].add(synset)
    return senses


def _translate_matches(
    synset_matches: list[SynsetMatch],
    language: str,
    senses: dict[str, set[str]],
    is_user_list: bool,
) -> list[SentimentEntry]:
    support: dict[str, float] = defaultdict(float)
    candidates: dict[str, list[SentimentEntry]] = defaultdict(list)

    @cache
    def get_folded_lemmas(synset: str) -> list[tuple[str, str]]:
        return [
            (lemma, fold_word(lemma, language)) for lemma in wordnet.get_lemmas(synset, language)
        ]

    for english, synset, origin, signed_support in synset_matches:
        support[synset] += signed_support
        offset, pos = synset.split("-")
        weight = copysign(TRANSLATED_WEIGHT * CONFIDENCE_BY_ORIGIN[origin], signed_support)
        for lemma, key in get_folded_lemmas(synset):
            candidates[key].append(SentimentEntry(lemma, weight, origin, pos, english, offset))
    selected = []
    for key, entries in sorted(candidates.items()):
        # A word of 1 Chinese character or 2 Arabic letters is too ambiguous.
        if len(key) < (2 if language == "zh" else 3) or is_stop_word(key, language):
            continue
        mean_support = fmean(max(-1.0, min(1.0, support[synset])) for synset in senses[key])
        consistent = [entry for entry in entries if entry.weight * mean_support > 0]
        direct = sorted({entry for entry in consistent if entry.origin == FIRST_SENSE_ORIGIN})
        if abs(mean_support) >= MIN_MEAN_SUPPORT:
            if is_user_list:
                direct = [
                    entry._replace(weight=copysign(USER_TRANSLATION_WEIGHT, mean_support))
                    for entry in direct
                ]
            selected += direct or [min(consistent)]  # fall back to a related synset
        elif is_user_list and len(consistent) == len(entries):
            # A short list cannot support all senses of a word.
            selected += direct
    return selected
