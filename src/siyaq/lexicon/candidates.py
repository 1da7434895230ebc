"""The candidate English translations of a corpus's words, scored with the corpus as context."""

from math import log

import numpy as np

from siyaq.corpus import Corpus
from siyaq.lexicon.cooccurrence import WordContexts
from siyaq.lexicon.curated import find_curated_senses
from siyaq.lexicon.embeddings import look_up_terms
from siyaq.lexicon.translations import CONFIDENT_SCORE, Translation, find_translations
from siyaq.lexicon.transliteration import NameIndex
from siyaq.text.terms import compute_term

# Scores and penalties are log odds, on the scale of the shipped table.
CURATED_SCORE, LATER_SENSE_PENALTY, UNCURATED_PENALTY = 3.0, 1.5, 1.0
# The encoder puts names of one kind close together, so a weak neighbour is rarely the same name.
MAX_NEIGHBOUR_SCORE, NEIGHBOUR_NAME_PENALTY = 1.0, 1.5
MIN_SOUND_SCORE, CLEAR_SOUND_SCORE = 0.0, 1.5
LOWER_CASE_PENALTY, FREQUENCY_GAP_PENALTY = 1.5, 0.5
# A word's lift is the log of its frequency in the corpus over that in general text.
LIFT_WEIGHT, NEUTRAL_LIFT, MAX_LIFT, MIN_LOWER_CASE_LIFT = 0.7, 2.0, 4.5, 3.0
UNKNOWN_FREQUENCY = 3e-7
# Per unit by which the cosine of 2 words' contexts exceeds `NEUTRAL_COSINE`.
SOUND_CONTEXT_WEIGHT, TABLE_CONTEXT_WEIGHT, NEUTRAL_COSINE = 7.0, 2.0, 0.08

type Candidates = dict[int, list[Translation]]  # by word id


class CandidateFinder:
    """Scores translations by dictionaries, sound, over-representation and co-occurrence.

    Args:
        corpus: The corpus that gives the context.
        english_ids: The word id of each English term.
        frequencies: Each word's relative frequency in its language.
    """

    def __init__(
        self, corpus: Corpus, english_ids: dict[str, int], frequencies: list[float]
    ) -> None:
        self._vocabulary, self._english_ids = corpus.vocabulary, english_ids
        self._frequencies = frequencies
        # An English term that is not in the corpus can only link 2 other languages.
        self._allows_absent_pivots = len(set(self._vocabulary.languages) - {"en"}) > 1
        embeddings = look_up_terms(self._vocabulary.terms, self._vocabulary.languages)
        general_frequencies = np.maximum(embeddings.frequencies, UNKNOWN_FREQUENCY)
        self._lifts = np.log(np.array(frequencies) / general_frequencies).tolist()
        self._contexts = WordContexts(corpus, embeddings)

    def find_candidates(self, word_ids: list[int], language: str) -> Candidates:
        """Return the translations of the `ar` or `zh` words `word_ids`."""
        terms = self._vocabulary.terms
        table = find_translations([terms[word_id] for word_id in word_ids], language)
        listed = {
            word_id: self._add_curated_senses(word_id, language, table[terms[word_id]])
            for word_id in word_ids
        }
        matches = self._add_context_scores(
            self._match_sounds(listed, language), SOUND_CONTEXT_WEIGHT
        )
        if not self._allows_absent_pivots:
            listed = {
                word_id: [found for found in translations if found.english in self._english_ids]
                for word_id, translations in listed.items()
            }
        candidates = self._add_context_scores(listed, TABLE_CONTEXT_WEIGHT)
        for word_id, translations in candidates.items():
            best = max(
                matches.get(word_id, []), key=lambda match: (match.score, match), default=None
            )
            candidates[word_id] = self._merge_sound_match(translations, best)
        return candidates

    def _add_curated_senses(
        self, word_id: int, language: str, translations: list[Translation]
    ) -> list[Translation]:
        vocabulary = self._vocabulary
        senses = find_curated_senses(vocabulary.forms[word_id], vocabulary.terms[word_id], language)
        if not senses:
            return translations
        listed = {translation.english: translation for translation in translations}
        merged = {
            english: Translation(english, score - UNCURATED_PENALTY, synset)
            for english, score, synset in listed.values()
        }
        for rank, sense in enumerate(senses):
            term = compute_term(sense.gloss)
            # A name of several words links to its last, which is usually a surname.
            if term not in self._english_ids and self._is_name(term.split()[-1]):
                term = term.split()[-1]
            _, score, synset = listed.get(term, Translation(term, 0))
            merged[term] = Translation(
                term, max(score, CURATED_SCORE - LATER_SENSE_PENALTY * (rank > 0)), synset
            )
        return list(merged.values())

    def _match_sounds(self, listed: Candidates, language: str) -> Candidates:
        """Return the English words that sound like each word that has no confident translation."""
        forms, terms, lifts = self._vocabulary.forms, self._vocabulary.terms, self._lifts
        name_ids = [
            word_id
            for word_id in self._english_ids.values()
            if not forms[word_id].islower() or lifts[word_id] >= MIN_LOWER_CASE_LIFT
        ]
        names = NameIndex([forms[word_id] for word_id in name_ids], language)
        matches: Candidates = {}
        for word_id, translations in listed.items() if name_ids else ():
            scores = {english: score for english, score, _ in translations}
            best_score = max(scores.values(), default=0)
            if best_score >= CONFIDENT_SCORE:
                continue
            for index, score in names.find_matches(forms[word_id]).items():
                name_id = name_ids[index]
                lift = min(lifts[word_id], lifts[name_id], MAX_LIFT)
                gap = abs(log(self._frequencies[word_id] / self._frequencies[name_id]))
                score += LIFT_WEIGHT * (lift - NEUTRAL_LIFT) - FREQUENCY_GAP_PENALTY * max(
                    gap - 1, 0
                )
                score -= LOWER_CASE_PENALTY * forms[name_id].islower()
                # The table is independent evidence: for the name if it lists it, else against.
                if terms[name_id] in scores:
                    score += 1 + max(scores[terms[name_id]], 0)
                else:
                    score -= max(best_score, 0)
                matches.setdefault(word_id, []).append(Translation(terms[name_id], score))
        return matches

    def _add_context_scores(self, candidates: Candidates, weight: float) -> Candidates:
        """Raise the scores of translations that occur among similar words, and lower the others."""
        pairs = [
            (word_id, self._english_ids[english])
            for word_id, translations in candidates.items()
            for english, _, _ in translations
            if english in self._english_ids
        ]
        cosines, reliabilities = self._contexts.compare_words(
            *np.array(pairs, int).reshape(-1, 2).T
        )
        changes = iter((weight * reliabilities * (cosines - NEUTRAL_COSINE)).tolist())
        return {
            word_id: [
                Translation(
                    english, score + (next(changes) if english in self._english_ids else 0), synset
                )
                for english, score, synset in translations
            ]
            for word_id, translations in candidates.items()
        }

    def _merge_sound_match(
        self, translations: list[Translation], match: Translation | None
    ) -> list[Translation]:
        """Add `match` if it is probable. If it is clear, it replaces the encoder's neighbours."""
        merged = [match] if match and match.score >= MIN_SOUND_SCORE else []
        for translation in translations:
            english, score, synset = translation
            if (
                match
                and match.score >= CLEAR_SOUND_SCORE
                and english != match.english
                and not synset
            ):
                continue
            if score < MAX_NEIGHBOUR_SCORE and not synset and self._is_name(english):
                translation = Translation(english, score - NEIGHBOUR_NAME_PENALTY)
            merged.append(translation)
        return merged

    def _is_name(self, english: str) -> bool:
        word_id = self._english_ids.get(english)
        return word_id is not None and not self._vocabulary.forms[word_id].islower()
