"""Logistic regression for the sentiment classifier, with an L2 penalty toward a prior model."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special
from threadpoolctl import threadpool_limits

from siyaq.annotation.arrays import to_code_points
from siyaq.annotation.sentiment.classifier import SentimentClassifier
from siyaq.annotation.sentiment.features import (
    MATCH_KIND_COUNT,
    NEGATION_MARKER,
    MatchColumns,
    compute_word_scales,
    extract_ngrams,
    find_pairs,
    find_symbols,
)
from siyaq.annotation.sentiment.scoring import BatchScorer, WordScorer
from siyaq.annotation.sentiment.tagger import TaggedWords
from siyaq.utils.factorize import factorize

LABELS = ("negative", "neutral", "positive")
NEUTRAL = LABELS.index("neutral")
MAX_NGRAMS, MAX_PAIRS = 120_000, 40_000
# Factors on the feature values. A larger one weakens the penalty on those features.
PAIR_SCALE, SYMBOL_SCALE, MATCH_SCALE, BIAS_SCALE = 0.6, 2.0, 5.0, 5.0
MAX_ITERATIONS = 60


class TrainingTexts(NamedTuple):
    """Labelled texts.

    Attributes:
        tagged: The texts' tagged words.
        labels: Each text's index in `LABELS`.
        weights: Each text's weight in the loss.
        groups: Each text's group. A group has its own bias, which absorbs its class proportions.
    """

    tagged: TaggedWords
    labels: np.ndarray
    weights: np.ndarray
    groups: list[str]

    def count_matches(self) -> sparse.csr_array:
        """Return the total weight of each kind of lexicon match, of shape (texts, kinds)."""
        matches = MatchColumns.from_matches(self.tagged.matches)
        coordinates = self.tagged.batch.find_posts(matches.starts), matches.kinds
        shape = len(self.labels), MATCH_KIND_COUNT
        return sparse.csr_array((abs(matches.weights), coordinates), shape)

    def count_words(self) -> tuple[list[str], sparse.csr_array]:
        """Return the folded words, with negated ones marked, and their counts in each text."""
        words = self.tagged.get_property("folded")
        for index in self.tagged.negated_words:
            words[index] = NEGATION_MARKER + words[index]
        indices = np.flatnonzero(~self.tagged.is_ignored)
        posts = self.tagged.batch.word_posts[indices]
        return _count_features(
            [words[index] for index in indices.tolist()], posts, len(self.labels)
        )


def compute_class_weights(labels: np.ndarray) -> np.ndarray:
    """Return text weights under which a rare class is predicted at about its true share."""
    counts = np.bincount(labels)
    weights = 1 / np.sqrt(counts[labels])
    return weights / weights.mean()


def to_log_odds(coefficients: np.ndarray) -> np.ndarray:
    """Return the complex log-odds for coefficients whose last axis follows `LABELS`."""
    negative, neutral, positive = np.moveaxis(coefficients.astype(float), -1, 0)
    return (positive - neutral) + 1j * (negative - neutral)


def fit_classifier(
    texts: TrainingTexts, prior: SentimentClassifier, l2_penalty: float
) -> SentimentClassifier:
    """Return `prior` plus the fitted corrections to its weights, with 1 bias per group of texts."""
    batch, text_count = texts.tagged.batch, len(texts.labels)
    scales = prior.length_norm.compute_scales(np.diff(batch.word_offsets))[:, None]
    # The n-gram counts are the product of 2 matrices, which is much larger and is not built.
    words, word_counts = texts.count_words()
    ngrams = extract_ngrams(words)
    ngram_words = np.arange(len(words)).repeat(ngrams.counts)
    ngram_names, ngram_counts = _count_features(ngrams.get_names(), ngram_words, len(words))
    ngram_block = _select_features(texts, ngram_names, ngram_counts, MAX_NGRAMS, word_counts)
    ngram_matrix = (ngram_block.matrix * compute_word_scales(words)[:, None]).tocsr()
    word_matrix = (word_counts * scales).tocsr()
    pair_block, symbol_block = _count_pairs_and_symbols(texts)
    other_blocks = [
        pair_block.matrix * PAIR_SCALE,
        symbol_block.matrix * SYMBOL_SCALE,
        texts.count_matches() * MATCH_SCALE,
    ]
    groups, group_counts = _count_features(texts.groups, np.arange(text_count), text_count)
    other_matrix = sparse.hstack(
        [sparse.hstack(other_blocks) * scales, group_counts * BIAS_SCALE], format="csr"
    )
    sizes = [matrix.shape[1] for matrix in (ngram_matrix, *other_blocks)]
    ngram_count = sizes[0]

    unbiased_prior = {"": WordScorer(replace(prior, biases={"": 0j}))}
    offsets = BatchScorer(texts.tagged, unbiased_prior, [""] * text_count).compute_post_logits()
    coefficients = _minimize_loss(
        texts,
        np.column_stack([offsets.imag, np.zeros(text_count), offsets.real]),
        np.repeat([l2_penalty, 0], [sum(sizes), len(groups)])[:, None],
        lambda x: word_matrix @ (ngram_matrix @ x[:ngram_count]) + other_matrix @ x[ngram_count:],
        lambda y: np.vstack([ngram_matrix.T @ (word_matrix.T @ y), other_matrix.T @ y]),
    )
    ngram_terms, pair_terms, symbol_terms, match_terms, biases = np.split(
        to_log_odds(coefficients), np.cumsum(sizes)
    )
    return replace(
        prior,
        biases=dict(zip(groups, (biases * BIAS_SCALE).tolist(), strict=True)),
        match_log_odds=prior.match_log_odds + match_terms * MATCH_SCALE,
        ngrams=prior.ngrams.add_weights(
            ngram_block.names + symbol_block.names,
            np.append(
                ngram_terms * ngram_block.scales, symbol_terms * symbol_block.scales * SYMBOL_SCALE
            ),
        ),
        pairs=prior.pairs.add_weights(
            pair_block.names, pair_terms * pair_block.scales * PAIR_SCALE
        ),
        has_neutral=NEUTRAL in texts.labels,
    )


def _minimize_loss(
    texts: TrainingTexts,
    offsets: np.ndarray,
    penalties: np.ndarray,
    multiply: Callable[[np.ndarray], np.ndarray],
    multiply_transposed: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """Return the coefficients of shape (features, 3). scikit-learn supports no `offsets`."""
    targets, weights = np.eye(len(LABELS))[texts.labels], texts.weights[:, None]
    if NEUTRAL not in texts.labels:
        offsets[:, NEUTRAL] = -1e9

    def compute_loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = parameters.reshape(-1, len(LABELS))
        log_probabilities = special.log_softmax(offsets + multiply(coefficients), axis=1)
        loss = (penalties * coefficients**2).sum() / 2 - (
            weights * targets * log_probabilities
        ).sum()
        gradient = multiply_transposed(weights * (np.exp(log_probabilities) - targets))
        return loss, (gradient + penalties * coefficients).ravel()

    initial, options = (
        np.zeros(len(penalties) * len(LABELS)),
        {"maxiter": MAX_ITERATIONS, "maxcor": 5},
    )
    with threadpool_limits(1):  # the same weights on any number of cores
        result = optimize.minimize(
            compute_loss, initial, jac=True, method="L-BFGS-B", options=options
        )
    return result.x.reshape(-1, len(LABELS))


class _FeatureBlock(NamedTuple):
    names: list[str]
    matrix: sparse.csr_array  # the counts, multiplied by `scales`
    scales: np.ndarray


def _count_features(
    names: list[str], rows: np.ndarray, row_count: int
) -> tuple[list[str], sparse.csr_array]:
    """Return the distinct `names` and their counts, given the row of each occurrence."""
    distinct_names, columns = factorize(names)
    shape = row_count, len(distinct_names)
    return distinct_names, sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)


def _count_pairs_and_symbols(texts: TrainingTexts) -> tuple[_FeatureBlock, _FeatureBlock]:
    batch, words = texts.tagged.batch, texts.tagged.get_property("folded")
    codes = to_code_points(batch.text)
    first_words, positions = find_pairs(batch, codes, texts.tagged.is_ignored), find_symbols(codes)
    pairs = [f"{words[index]}\n{words[index + 1]}" for index in first_words.tolist()]
    symbols = [batch.text[position] for position in positions.tolist()]
    pair_counts = _count_features(pairs, batch.word_posts[first_words], len(texts.labels))
    symbol_counts = _count_features(symbols, batch.find_posts(positions), len(texts.labels))
    return (
        _select_features(texts, *pair_counts, MAX_PAIRS),
        _select_features(texts, *symbol_counts, len(symbols)),
    )


def _select_features(
    texts: TrainingTexts,
    names: list[str],
    counts: sparse.csr_array,
    max_count: int,
    word_counts: sparse.csr_array | None = None,
) -> _FeatureBlock:
    """Keep the frequent features. A row of `counts` is a text, or a column of `word_counts`."""
    row_labels = (texts.labels[:, None] == np.unique(texts.labels)) * texts.weights[:, None]
    if word_counts is not None:
        row_labels = word_counts.T @ row_labels
    label_frequencies = counts.T @ row_labels
    frequencies = label_frequencies.sum(axis=1)
    feature_count = min(max_count, (frequencies > 1.5).sum())
    selected = np.sort(np.argsort(-frequencies, kind="stable")[:feature_count])
    # Scale by inverse frequency, and by how much the rate differs between labels.
    smoothed = label_frequencies[selected] + 2
    rates = np.log(smoothed / smoothed.sum(axis=0))
    inverse_frequencies = np.log(np.e + len(texts.labels) / frequencies[selected])
    scales = inverse_frequencies * np.sqrt(np.ptp(rates, axis=1))
    matrix = (counts[:, selected] * scales).tocsr()
    return _FeatureBlock([names[index] for index in selected.tolist()], matrix, scales)
