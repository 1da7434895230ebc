"""Sentiment predictions for posts and sentences, with the words that contributed most."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from siyaq.annotation.arrays import take_items, to_code_points
from siyaq.annotation.batch import BatchSentences
from siyaq.annotation.ngrams import NGrams
from siyaq.annotation.sentiment.classifier import SentimentClassifier
from siyaq.annotation.sentiment.features import (
    IS_EMOJI,
    NEGATION_MARKER,
    MatchColumns,
    find_pairs,
    find_symbols,
    hash_pairs,
    sum_by_group,
)
from siyaq.annotation.sentiment.tagger import TaggedWords
from siyaq.annotation.sentiment.word_properties import fold_forms
from siyaq.utils.ragged import concatenate_ranges

MAX_EVIDENCE_WORDS = 5
MIN_EVIDENCE_RATIO = 0.25  # relative to the largest contribution
_LABELS = ("neutral", "positive", "negative")  # indexed by sign
_FORM_TERMS = np.dtype([("log_odds", complex), ("hash", np.uint64)])


class SentimentPredictions(NamedTuple):
    """One prediction per text segment. `words` holds the evidence for each, strongest first."""

    labels: list[str | None]
    scores: list[float | None]
    words: list[tuple[str, ...]]


class WordScorer:
    """Applies a classifier to words, and caches each form's log-odds in the batch's vocabulary."""

    def __init__(self, classifier: SentimentClassifier) -> None:
        self.classifier = classifier

    def compute_word_log_odds(
        self, tagged: TaggedWords, codes: np.ndarray, is_selected: np.ndarray
    ) -> np.ndarray:
        """Return each selected word's log-odds in context, and 0 for the other words.

        `codes` are the code points of the batch's text. Each word of a pair gets 50% of its term.
        """
        get_properties, form_ids = tagged.batch.vocabulary.get_properties, tagged.batch.form_ids
        is_ignored = tagged.is_ignored | ~is_selected
        terms = get_properties(self._score_forms, form_ids[is_selected])
        log_odds = terms["log_odds"][form_ids]
        negated = np.fromiter(tagged.negated_words, np.intp)
        negated_ids = form_ids[negated := negated[is_selected[negated]]]
        log_odds[negated] = get_properties(self._score_negated_forms, negated_ids)[negated_ids]
        log_odds[is_ignored] = 0
        first_words, hashes = find_pairs(tagged.batch, codes, is_ignored), terms["hash"][form_ids]
        pair_hashes = hash_pairs(hashes[first_words], hashes[first_words + 1])
        half_terms = self.classifier.pairs.look_up(pair_hashes) / 2
        log_odds[first_words] += half_terms
        log_odds[first_words + 1] += half_terms
        return log_odds

    def _score_forms(self, forms: list[str]) -> np.ndarray:
        words, terms = fold_forms(forms), np.empty(len(forms), _FORM_TERMS)
        terms["log_odds"] = self.classifier.compute_word_log_odds(words)
        terms["hash"] = NGrams.from_words(words).compute_hashes()
        return terms

    def _score_negated_forms(self, forms: list[str]) -> np.ndarray:
        return self.classifier.compute_word_log_odds(
            [NEGATION_MARKER + word for word in fold_forms(forms)]
        )


class BatchScorer:
    """The terms of a batch's log-odds: 1 per word, then 1 per match, then 1 per symbol.

    Args:
        tagged: The batch's tagged words.
        scorers: The scorer of each language that is judged.
        languages: Each post's language.

    Attributes:
        codes: The code points of the batch's text.
        log_odds: Each term's log-odds, before length normalization.
        starts: Each term's position in the batch's text.
        is_judged: Whether each post has a model.
    """

    def __init__(
        self, tagged: TaggedWords, scorers: dict[str, WordScorer], languages: list[str]
    ) -> None:
        self.tagged, batch = tagged, tagged.batch
        self.codes = to_code_points(batch.text)
        self._matches = matches = MatchColumns.from_matches(tagged.matches)
        symbols = find_symbols(self.codes)
        self.starts = np.concatenate([batch.word_starts, matches.starts, symbols])
        self._ends = np.concatenate([batch.word_ends, matches.ends, symbols + 1])
        word_count, first_symbol = len(batch.form_ids), len(self.starts) - len(symbols)
        self._posts = np.append(batch.word_posts, batch.find_posts(self.starts[word_count:]))
        self._is_content = np.append(np.ones(first_symbol, bool), IS_EMOJI[self.codes[symbols]])
        symbol_hashes = NGrams.from_bounds(batch.text, symbols, symbols + 1).compute_hashes()

        self.log_odds = np.zeros(len(self.starts), complex)
        self._biases = np.zeros(len(languages), complex)
        self._model_posts: list[tuple[SentimentClassifier, np.ndarray]] = []
        self.is_judged = np.zeros(len(languages), bool)
        for scorer in dict.fromkeys(map(scorers.get, dict.fromkeys(languages))):
            if scorer is None:
                continue
            model = scorer.classifier
            is_selected = np.array([scorers.get(code) is scorer for code in languages], bool)
            self._biases[is_selected] = [
                model.biases[code] for code in languages if scorers.get(code) is scorer
            ]
            terms = [
                scorer.compute_word_log_odds(tagged, self.codes, is_selected[batch.word_posts]),
                abs(matches.weights) * model.match_log_odds[matches.kinds],
                model.ngrams.look_up(symbol_hashes),
            ]
            np.copyto(self.log_odds, np.concatenate(terms), where=is_selected[self._posts])
            self._model_posts.append((model, is_selected))
            self.is_judged |= is_selected
        # An emoji that the model does not know must not leave the label to the bias.
        self._is_content[first_symbol:] &= self.log_odds[first_symbol:] != 0

    @cached_property
    def post_predictions(self) -> SentimentPredictions:
        """The prediction for each post."""
        return self._predict_segments(np.arange(len(self.is_judged)), self._posts)

    def predict_sentences(self, sentences: BatchSentences) -> SentimentPredictions:
        """Return the prediction for each sentence."""
        # If every post is a single sentence, its prediction can be reused.
        if sentences.posts.tolist() == list(range(len(self.is_judged))):
            return self.post_predictions
        other_segments = sentences.find_sentences(self.starts[len(sentences.word_sentences) :])
        segments = np.append(sentences.word_sentences, other_segments)
        return self._predict_segments(sentences.posts, segments)

    def compute_post_logits(self) -> np.ndarray:
        """Return each post's log-odds, with its language's bias."""
        return self._compute_logits(np.arange(len(self.is_judged)), self._posts)

    def compute_scales(self, posts: np.ndarray, word_counts: np.ndarray) -> np.ndarray:
        """Return the length normalization of segments, given their posts and word counts."""
        scales = np.zeros(len(posts))
        for model, is_selected in self._model_posts:
            np.copyto(
                scales, model.length_norm.compute_scales(word_counts), where=is_selected[posts]
            )
        return scales

    def _compute_logits(self, posts: np.ndarray, segments: np.ndarray) -> np.ndarray:
        word_counts = np.bincount(segments[: len(self.tagged.is_ignored)], minlength=len(posts))
        totals = sum_by_group(segments, self.log_odds, len(posts))
        return self._biases[posts] + totals * self.compute_scales(posts, word_counts)

    def _predict_segments(self, posts: np.ndarray, segments: np.ndarray) -> SentimentPredictions:
        """Predict segments, given each segment's post and each term's segment."""
        logits, neutral = self._compute_logits(posts, segments), np.zeros(len(posts))
        for model, is_selected in self._model_posts:
            neutral[is_selected[posts]] = 0 if model.has_neutral else -np.inf
        max_logit = np.maximum(np.maximum(logits.real, logits.imag), neutral)
        positive, negative = np.exp(logits.real - max_logit), np.exp(logits.imag - max_logit)
        scores = (positive - negative) / (positive + negative + np.exp(neutral - max_logit))
        has_content = np.bincount(segments[self._is_content], minlength=len(posts)) > 0
        is_judged = self.is_judged[posts] & has_content
        signs = compute_signs(logits, neutral) * is_judged
        return SentimentPredictions(
            get_labels(signs, is_judged),
            np.where(is_judged, scores.astype(object), np.array(None)).tolist(),
            self._find_evidence_words(signs, segments),
        )

    def _find_evidence_words(
        self, signs: np.ndarray, segments: np.ndarray
    ) -> list[tuple[str, ...]]:
        """Return the words, matches and emoji that contribute most to each segment's label."""
        batch, matches = self.tagged.batch, self._matches
        contributions = signs[segments] * (self.log_odds.real - self.log_odds.imag)
        contributions[~self._is_content] = 0
        # A match absorbs the contributions of its words.
        match_terms = len(batch.form_ids) + np.arange(len(matches.starts))
        words = concatenate_ranges(matches.first_words, matches.word_counts)
        owners = match_terms.repeat(matches.word_counts)
        in_same_segment = segments[words] == segments[owners]
        np.add.at(contributions, owners[in_same_segment], contributions[words[in_same_segment]])
        contributions[words[in_same_segment]] = 0
        strongest = np.zeros(len(signs))
        np.maximum.at(strongest, segments, contributions)
        selected = np.flatnonzero(contributions > strongest[segments] * MIN_EVIDENCE_RATIO)
        starts = self.starts.copy()
        starts[match_terms] = matches.display_starts
        columns = segments, starts, self._ends, contributions
        totals: dict[int, dict[str, float]] = defaultdict(dict)
        for segment, start, end, contribution in zip(
            *(column[selected].tolist() for column in columns), strict=True
        ):
            total_by_word, word = totals[segment], batch.text[start:end]
            total_by_word[word] = total_by_word.get(word, 0.0) + contribution
        evidence: list[tuple[str, ...]] = [()] * len(signs)
        for segment, total_by_word in totals.items():
            ranked_words = sorted(total_by_word, key=total_by_word.__getitem__, reverse=True)
            evidence[segment] = tuple(ranked_words[:MAX_EVIDENCE_WORDS])
        return evidence


def compute_signs(logits: np.ndarray, neutral_logits: np.ndarray | float = 0) -> np.ndarray:
    """Return the most probable class of complex `logits`: 1, -1, or 0 for neutral."""
    is_polar = np.maximum(logits.real, logits.imag) > neutral_logits
    return np.where(logits.real > logits.imag, 1, -1) * is_polar


def get_labels(signs: np.ndarray, is_judged: np.ndarray) -> list[str | None]:
    """Return the label of each sign, or None where `is_judged` is false."""
    return take_items((*_LABELS, None), np.where(is_judged, signs % len(_LABELS), len(_LABELS)))
