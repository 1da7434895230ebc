"""Matching of a corpus's Arabic and Chinese names to its English names, word by word."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product

from anyascii import anyascii

from siyaq.annotation.linking.known_names import translate_word
from siyaq.annotation.linking.spelling import ParsedName, parse_name
from siyaq.lexicon.transliteration import MAX_SCORE, NameIndex

MAX_WORDS, MAX_CANDIDATES_PER_WORD = 4, 6
# In log odds. One word matches by chance far more often than 2 or more do.
MIN_SINGLE_WORD_SCORE, MIN_TOTAL_SCORE, MIN_MARGIN = 2.5, 1.0, 1.0
TYPE_MISMATCH_COST = 1.5  # if only one of the 2 names is a person's

type TypedName = tuple[ParsedName, bool]  # with whether it is a person's
type _EnglishNames = set[tuple[tuple[str, ...], bool]]


def match_translations(
    names: Iterable[TypedName], english_names: Iterable[TypedName]
) -> Iterator[tuple[str, str]]:
    """Yield the key of each foreign name that has one clear match, and the key of that match."""
    english = {(name.words, is_person) for name, is_person in english_names}
    # A person may be named by the surname alone in one language only.
    english |= {(words[-1:], True) for words, is_person in english if is_person}
    words = sorted({word for name_words, _ in english for word in name_words if word.isascii()})
    names_by_language = defaultdict(list)
    for name, is_person in names:
        if words and len(name.words) <= MAX_WORDS:
            names_by_language[name.language].append((name, is_person))
    for language, foreign_names in names_by_language.items():
        yield from _match_transliterations(foreign_names, english, words, language)
    yield from _match_pinyin(names_by_language["zh"], english)


def _match_transliterations(
    names: list[TypedName], english: _EnglishNames, english_words: list[str], language: str
) -> Iterator[tuple[str, str]]:
    index, word_set = NameIndex(english_words, language), set(english_words)

    @cache
    def find_candidates(word: str) -> list[tuple[str, float]]:
        matches = index.find_matches(word)
        if word.endswith("森"):  # which writes "son" as well as "sen"
            matches = index.find_matches(f"{word[:-1]}逊") | matches
        scores = {english_words[word_id]: score for word_id, score in matches.items()}
        if translation := translate_word(word):
            scores[parse_name(translation).key] = MAX_SCORE + MIN_MARGIN
        ranked = sorted(scores.items(), key=lambda item: (-item[1], item[0]))
        return ranked[:MAX_CANDIDATES_PER_WORD]

    for name, is_person in names:
        if language == "zh" and anyascii(name.key).lower() in word_set:
            continue  # left to `_match_pinyin`
        candidates = list(map(find_candidates, name.words))
        if language == "ar" and len(candidates) > 1:
            # The recognizer may have taken the first letter for a clitic: بريت is Brett.
            candidates[0] = candidates[0] + find_candidates(f"ب{name.words[0]}")[:1]
        scores: dict[str, float] = {}
        for choices in product(*candidates):
            words, word_scores = zip(*choices, strict=True)
            is_same_type = (words, is_person) in english
            if is_same_type or (words, not is_person) in english:
                cost = 0 if is_same_type else TYPE_MISMATCH_COST
                scores.setdefault("".join(words), sum(word_scores) - cost)
        best, *others = sorted(scores, key=scores.__getitem__, reverse=True) or [""]
        min_score = MIN_SINGLE_WORD_SCORE if len(name.words) == 1 else MIN_TOTAL_SCORE
        if best and scores[best] >= max([min_score, *(scores[key] + MIN_MARGIN for key in others)]):
            yield name.key, best


def _match_pinyin(names: list[TypedName], english: _EnglishNames) -> Iterator[tuple[str, str]]:
    """Match 钟南山 to Zhong Nanshan, unless another Chinese name has the same pinyin."""
    english_keys = {("".join(words), is_person) for words, is_person in english}
    spellings = [(anyascii(name.key).lower(), is_person) for name, is_person in names]
    counts = Counter(spellings)
    for (name, _), spelling in zip(names, spellings, strict=True):
        if len(name.key) > 1 and counts[spelling] == 1 and spelling in english_keys:
            yield name.key, spelling[0]
