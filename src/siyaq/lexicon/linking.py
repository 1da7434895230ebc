"""Construction of a corpus's cross-lingual links.

An entry groups the words that translate 1 English term, which need not occur in the corpus.
Entries that share a word are never merged, which would create chains of loosely related meanings.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import exp, sqrt

import numpy as np

from siyaq.corpus import Corpus
from siyaq.io.files import StrPath
from siyaq.lexicon.candidates import CandidateFinder, Candidates
from siyaq.lexicon.dictionaries import read_dictionary
from siyaq.lexicon.links import Links
from siyaq.lexicon.translations import TRANSLATED_LANGUAGES, Translation
from siyaq.text.characters import LATIN, detect_script
from siyaq.text.terms import LANGUAGES, compute_term
from siyaq.utils.garbage_collection import disable_gc
from siyaq.utils.logging import logger

# Log odds, on the scale of the shipped table.
IDENTICAL_SCORE = 8.0
MAX_BUILTIN_ENTRIES = 4  # per word, from the shipped table
MAX_USER_ENTRIES = 8  # per word, from the user's dictionaries
MIN_ODDS, MIN_FRACTION_OF_BEST_ODDS = 0.15, 0.1
ABSENT_PIVOT_FACTOR = 0.3  # scales the odds of an English term that is not in the corpus
MIN_SYNONYM_ODDS = 0.4

type OddsByWordId = dict[int, float]  # the odds that each word belongs to an entry


@disable_gc()
def find_links(corpus: Corpus, dictionaries: Sequence[StrPath] = (), builtin: bool = True) -> Links:
    """Link the words of `corpus` across languages.

    Args:
        corpus: The corpus whose word ids the links refer to.
        dictionaries: Paths of user dictionaries. A non-English word that they link gets no other
            link.
        builtin: Whether also to link by the shipped translations, identical spelling and
            transliteration.

    Returns:
        The entries, each of which spans at least 2 languages.
    """
    languages = corpus.vocabulary.languages
    entries = [(members, "") for members in _match_user_entries(corpus, dictionaries)]
    if builtin and len(set(languages)) > 1:
        excluded_ids = {word_id for members, _ in entries for word_id in members}
        entries += _BuiltinLinker(corpus).build_entries(excluded_ids)
    links = Links.from_entries(
        [members for members, _ in entries], [synset for _, synset in entries]
    )
    weights = [members[word_id] for members, _ in entries for word_id in sorted(members)]
    return replace(links, weights=np.array(weights, np.float32))


def _spans_languages(word_ids: Iterable[int], languages: list[str]) -> bool:
    return len({languages[word_id] for word_id in word_ids}) > 1


def _match_user_entries(corpus: Corpus, dictionaries: Sequence[StrPath]) -> list[OddsByWordId]:
    word_index, entry_counts = corpus.vocabulary.build_word_index(), Counter[int]()
    entries: dict[frozenset[int], OddsByWordId] = {}
    for path in dictionaries:
        previous_count, dictionary = len(entries), read_dictionary(path)
        for entry in dictionary:
            known_ids = (word_index[key] for key in entry if key in word_index)
            word_ids = frozenset(
                word_id for word_id in known_ids if entry_counts[word_id] < MAX_USER_ENTRIES
            )
            if word_ids not in entries and _spans_languages(word_ids, corpus.vocabulary.languages):
                entries[word_ids] = dict.fromkeys(word_ids, exp(IDENTICAL_SCORE))
                entry_counts.update(word_ids)
        added_count = len(entries) - previous_count
        log = logger.info if added_count else logger.warning
        log("%s: %d of its %d entries link words of the corpus", path, added_count, len(dictionary))
    return list(entries.values())


class _BuiltinLinker:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.vocabulary = vocabulary = corpus.vocabulary
        # Keyed by language, then by term.
        self.word_ids_by_language: dict[str, dict[str, int]] = defaultdict(dict)
        for (language, term), word_id in vocabulary.build_word_index().items():
            self.word_ids_by_language[language][term] = word_id
        self.english_ids = self.word_ids_by_language.pop("en", {})
        counts = np.bincount(corpus.words, minlength=len(vocabulary)) + 1
        language_ids = np.unique(vocabulary.languages, return_inverse=True)[1]
        self.frequencies = (counts / np.bincount(language_ids, counts)[language_ids]).tolist()

    def build_entries(self, excluded_ids: set[int]) -> list[tuple[OddsByWordId, str]]:
        """Return each entry with its synset. Words in `excluded_ids` get no translations."""
        candidates = {
            word_id: translations
            for word_id, translations in self._find_candidates().items()
            if translations and word_id not in excluded_ids
        }
        members: dict[str, OddsByWordId] = defaultdict(dict)
        synsets: dict[str, tuple[float, str]] = {}
        best_pivots: dict[int, str] = {}  # the English term of each word's best entry
        for word_id, translations in candidates.items():
            for odds, (english, _, synset) in self._rank_translations(word_id, translations):
                members[english][word_id] = odds
                best_pivots.setdefault(word_id, english)
                if synset:
                    synsets[english] = max(synsets.get(english, (0, "")), (odds, synset))
        for english, entry in members.items():
            if english in self.english_ids:
                entry[self.english_ids[english]] = exp(IDENTICAL_SCORE)

        # An English word without an entry joins that of its best translation, as a synonym.
        synonym_candidates: dict[int, tuple[float, str]] = {}
        for word_id, pivot in best_pivots.items():
            for english, score, _ in candidates[word_id]:
                if english in self.english_ids and english not in members:
                    synonym_id = self.english_ids[english]
                    odds = exp(score) * self._compute_frequency_penalty(synonym_id, word_id)
                    synonym_candidates[synonym_id] = max(
                        synonym_candidates.get(synonym_id, (0, "")), (odds, pivot)
                    )
        for synonym_id, (odds, pivot) in synonym_candidates.items():
            if odds >= MIN_SYNONYM_ODDS:
                members[pivot][synonym_id] = odds
        return [
            (entry, synsets.get(english, (0, ""))[1])
            for english, entry in sorted(members.items())
            if _spans_languages(entry, self.vocabulary.languages)
        ]

    def _compute_frequency_penalty(self, word_id: int, translation_id: int) -> float:
        """Penalise a much rarer translation: it covers few of the word's uses, so is suspect."""
        return sqrt(min(1, self.frequencies[translation_id] / self.frequencies[word_id]))

    def _rank_translations(
        self, word_id: int, translations: list[Translation]
    ) -> list[tuple[float, Translation]]:
        """Return a word's most probable translations in this corpus with their odds, best first."""
        best: dict[str, tuple[float, Translation]] = {}
        for translation in sorted(translations, key=lambda translation: translation.score):
            english_id = self.english_ids.get(translation.english)
            penalty = (
                ABSENT_PIVOT_FACTOR
                if english_id is None
                else self._compute_frequency_penalty(word_id, english_id)
            )
            best[translation.english] = exp(translation.score) * penalty, translation
        ranked = sorted(best.values(), reverse=True)[:MAX_BUILTIN_ENTRIES]
        best_odds = ranked[0][0] if ranked else 0
        threshold = max(MIN_ODDS, MIN_FRACTION_OF_BEST_ODDS * best_odds)
        return [(odds, translation) for odds, translation in ranked if odds >= threshold]

    def _find_candidates(self) -> Candidates:
        forms = self.vocabulary.forms
        candidates: Candidates = defaultdict(list)
        if languages := [
            code for code in self.word_ids_by_language if code in TRANSLATED_LANGUAGES
        ]:
            finder = CandidateFinder(self.corpus, self.english_ids, self.frequencies)
            for language in languages:
                word_ids = self.word_ids_by_language[language]
                native_ids = [word_id for term, word_id in word_ids.items() if not term.isascii()]
                candidates.update(finder.find_candidates(native_ids, language))
        for language, word_ids in self.word_ids_by_language.items():
            for term, word_id in word_ids.items():
                if _is_language_independent(forms[word_id], language):
                    english = term if language in LANGUAGES else compute_term(term)
                    candidates[word_id].append(Translation(english, IDENTICAL_SCORE))
        return candidates


def _is_language_independent(form: str, language: str) -> bool:
    """Return whether `form` has 1 meaning in all languages, like `Paris` but not French `pain`."""
    if language in TRANSLATED_LANGUAGES:
        return detect_script(form) in (LATIN, None)
    return not form.islower() or any(character.isdigit() for character in form)
