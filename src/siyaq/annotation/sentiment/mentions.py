"""Sentiment toward a mention: the evidence around it, weighted by distance and boundaries."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from siyaq.annotation.arrays import to_code_points
from siyaq.annotation.batch import BatchSentences
from siyaq.annotation.ngrams import NGrams
from siyaq.annotation.sentiment.classifier import LogOdds, from_real_pairs, to_real_pairs
from siyaq.annotation.sentiment.features import FeatureTable, sum_by_group
from siyaq.annotation.sentiment.negation import Role
from siyaq.annotation.sentiment.scoring import BatchScorer, compute_signs, get_labels
from siyaq.annotation.sentiment.word_properties import fold_forms
from siyaq.io.archive import read_archive, write_archive
from siyaq.io.files import StrPath
from siyaq.paths import RESOURCES
from siyaq.utils.ragged import concatenate_ranges

KIND, VERSION = "mention-sentiment", 1
WINDOW_WORDS = 20  # on each side of the mention
HALF_WEIGHT_DISTANCE = 4  # words
# A word's weight is multiplied by `BOUNDARY_FACTOR` ** the total cost of the boundaries between it
# and the mention.
BOUNDARY_FACTOR, MAX_COST = 0.6, 10
COMMA_COST, CONJUNCTION_COST, SENTENCE_COST, CONTRAST_COST = 1, 1, 3, 4
TYPICAL_WORD_COUNT = 15  # at which classifiers with different length normalizations are compared

_BOUNDARY_WEIGHTS = np.cumprod([1, *[BOUNDARY_FACTOR] * MAX_COST])
_COMMAS = to_code_points(",;—،؛，；")
_CONJUNCTIONS = frozenset({"and", "while", "whereas", "unlike", "و", "بينما", "اما", "而"})


class MentionContexts(NamedTuple):
    """The words around mentions, as arrays with 1 row per mention and word."""

    mentions: np.ndarray  # the mention's index
    words: np.ndarray  # the word's index in the batch
    sides: np.ndarray  # 0 before the mention, and 1 after it
    weights: np.ndarray
    log_odds: np.ndarray  # the word's terms in the post's classifier
    is_plain: np.ndarray  # false if the word is negated, corrected or part of the mention

    @classmethod
    def from_bounds(
        cls, scorer: BatchScorer, sentences: BatchSentences, starts: np.ndarray, ends: np.ndarray
    ) -> Self:
        """Return the contexts of the mentions at `starts` and `ends` in the batch's text."""
        tagged, batch = scorer.tagged, scorer.tagged.batch
        posts = batch.find_posts(starts)
        first_words = batch.word_ends.searchsorted(starts, "right")
        last_words = np.maximum(first_words, batch.word_starts.searchsorted(ends)) - 1
        window_starts = np.maximum(batch.word_offsets[posts], first_words - WINDOW_WORDS)
        window_ends = np.minimum(batch.word_offsets[posts + 1], last_words + 1 + WINDOW_WORDS)
        mentions = np.arange(len(starts)).repeat(window_ends - window_starts)
        words = concatenate_ranges(window_starts, window_ends - window_starts)
        sides = (words >= first_words[mentions]).astype(np.intp)
        # The nearest word of the mention. A handle has no words, and gets the adjacent one.
        anchors = np.where(sides, np.minimum(words, last_words[mentions]), first_words[mentions])
        distances = abs(words - anchors)
        anchors = anchors.clip(window_starts[mentions], window_ends[mentions] - 1)
        total_costs = _compute_boundary_costs(scorer, sentences).cumsum()
        costs = np.minimum(MAX_COST, abs(total_costs[words] - total_costs[anchors]))
        weights = _BOUNDARY_WEIGHTS[costs] / (1 + distances / HALF_WEIGHT_DISTANCE)
        norms = np.sqrt(1 + np.bincount(mentions, weights**2 * (distances > 0), len(starts)))

        own_terms, trailing_terms = _sum_terms_by_word(scorer)
        scales = scorer.compute_scales(posts, np.full(len(posts), TYPICAL_WORD_COUNT))
        log_odds = (own_terms[words] * (distances > 0) + trailing_terms[words]) * scales[mentions]
        is_plain = ~tagged.is_ignored
        is_plain[list(tagged.negated_words)] = False
        is_plain = is_plain[words] & (distances > 0)
        return cls(mentions, words, sides, weights / norms[mentions], log_odds, is_plain)


def _compute_boundary_costs(scorer: BatchScorer, sentences: BatchSentences) -> np.ndarray:
    """Return the cost of the boundary before each word."""
    batch = scorer.tagged.batch
    costs = batch.get_properties(_compute_conjunction_costs)[batch.form_ids]
    costs[scorer.tagged.find_role(Role.CONTRAST)] = CONTRAST_COST
    next_words = batch.word_starts.searchsorted(np.flatnonzero(np.isin(scorer.codes, _COMMAS)))
    costs[next_words[next_words < len(costs)]] += COMMA_COST
    costs[1:] += SENTENCE_COST * (np.diff(sentences.word_sentences) > 0)
    return costs


def _compute_conjunction_costs(forms: list[str]) -> np.ndarray:
    is_conjunction = [
        form.lower() in _CONJUNCTIONS or (form[:1] == "و" and len(form) > 3) for form in forms
    ]
    return CONJUNCTION_COST * np.array(is_conjunction, np.intp)


def _sum_terms_by_word(scorer: BatchScorer) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's own terms, and those of the emoji and punctuation that follow it."""
    batch, word_count = scorer.tagged.batch, len(scorer.tagged.is_ignored)
    starts, log_odds = scorer.starts[word_count:], scorer.log_odds[word_count:]
    posts = batch.find_posts(starts)
    # A symbol at the start of a post belongs to the first word.
    words = np.maximum(
        batch.word_starts.searchsorted(starts, "right") - 1, batch.word_offsets[posts]
    )
    has_word = words < batch.word_offsets[posts + 1]
    starts, log_odds, words = starts[has_word], log_odds[has_word], words[has_word]
    is_own = batch.word_starts[words] == starts
    own_terms = scorer.log_odds[:word_count] + sum_by_group(words, log_odds * is_own, word_count)
    return own_terms, sum_by_group(words, log_odds * ~is_own, word_count)


@dataclass(frozen=True, eq=False)
class MentionClassifier:
    """The parameters of the model of sentiment toward a mention.

    Attributes:
        bias: The intercept.
        gains: Of shape (2 sides, 2). The log-odds per unit of a word's positive and negative
            log-odds in the post's classifier.
        words: Each folded word's additional log-odds before and after a mention. They distinguish
            "X attacked" from "attacked X".
    """

    bias: LogOdds
    gains: np.ndarray
    words: FeatureTable

    def predict_labels(
        self, scorer: BatchScorer, sentences: BatchSentences, starts: np.ndarray, ends: np.ndarray
    ) -> list[str | None]:
        """Return the sentiment toward each mention, or None in a post that was not judged."""
        if not len(starts):
            return []
        batch = scorer.tagged.batch
        contexts = MentionContexts.from_bounds(scorer, sentences, starts, ends)
        form_ids, gains = batch.form_ids[contexts.words], self.gains[contexts.sides]
        word_terms = batch.vocabulary.get_properties(self._score_forms, form_ids)
        terms = word_terms[form_ids, contexts.sides] * contexts.is_plain
        terms += gains[:, 0] * contexts.log_odds.real + gains[:, 1] * contexts.log_odds.imag
        logits = self.bias + sum_by_group(contexts.mentions, terms * contexts.weights, len(starts))
        return get_labels(compute_signs(logits), scorer.is_judged[batch.find_posts(starts)])

    def _score_forms(self, forms: list[str]) -> np.ndarray:
        return self.words.look_up(NGrams.from_words(fold_forms(forms)).compute_hashes())

    def save(self, path: StrPath) -> None:
        """Write the model to an archive at `path`."""
        arrays = {
            "coefficients": to_real_pairs(np.append(self.bias, self.gains), np.float32),
            "weights": to_real_pairs(self.words.weights, np.float16),
        }
        write_archive(path, KIND, VERSION, {"words": self.words.lines}, arrays, compress=True)


@cache
def load_mention_classifier() -> MentionClassifier:
    """Return the shipped model."""
    header, arrays = read_archive(RESOURCES / "sentiment" / "mention_classifier", KIND, VERSION)
    coefficients = from_real_pairs(arrays["coefficients"])
    words = FeatureTable(header["words"], from_real_pairs(arrays["weights"]).reshape(-1, 2))
    return MentionClassifier(coefficients[0], coefficients[1:].reshape(2, 2), words)
