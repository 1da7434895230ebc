"""Fitting the mixture to a corpus, and scoring documents with it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from siyaq.clustering.alignment import align_topics
from siyaq.clustering.features import (
    MAX_DOCUMENTS,
    LanguageFeatures,
    count_words,
    extract_features,
    select_keywords,
)
from siyaq.clustering.labels import build_membership, count_members, relabel
from siyaq.clustering.scoring import (
    DOCUMENTS_PER_BATCH,
    WEIGHT_SCALE,
    compute_margins,
    estimate_weights,
)
from siyaq.clustering.themes import group_into_themes
from siyaq.clustering.topics import find_themes, find_topics
from siyaq.corpus import Corpus
from siyaq.lexicon.links import Links
from siyaq.utils.parallel import map_in_threads
from siyaq.utils.ragged import compute_offsets, expand_segment_ids

MIN_LANGUAGE_DOCUMENTS = 10  # a rarer language gets no topic, unless it is the largest
MIN_PROBABILITY = 1e-3  # smaller ones become 0, so that the tables compress


class MixtureParameters(NamedTuple):
    """A fitted mixture. Weights are in units of 1 / `WEIGHT_SCALE` nat.

    Attributes:
        word_weights: int16 of shape (words, topics).
        priors: float32 of shape (languages, topics), with the languages in sorted order. It is
            -inf where a language lacks the topic.
        salience: Each word's weight in the selection of keywords; 0 for an unused word.
        themes: Each topic's theme.
    """

    word_weights: np.ndarray
    priors: np.ndarray
    salience: np.ndarray
    themes: np.ndarray

    def select_topics(self, topics: np.ndarray) -> MixtureParameters:
        themes = np.unique(self.themes[topics], return_inverse=True)[1].astype(np.int32)
        weights = np.ascontiguousarray(self.word_weights[:, topics])
        return MixtureParameters(weights, self.priors[:, topics], self.salience, themes)


def fit_mixture(
    corpus: Corpus, links: Links, thread_count: int
) -> tuple[MixtureParameters, np.ndarray]:
    """Return the parameters, and the mean score per keyword after each round."""
    codes = sorted(set(corpus.vocabulary.languages))
    order = corpus.get_content_order()
    order = order[corpus.lengths[order] > 0]
    documents = {code: order[corpus.languages[order] == code] for code in codes}
    largest, *others = sorted(codes, key=lambda code: -documents[code].size)
    modelled = [largest, *(c for c in others if documents[c].size >= MIN_LANGUAGE_DOCUMENTS)]

    def fit_language(code: str) -> tuple[LanguageFeatures, np.ndarray, np.ndarray]:
        features = extract_features(corpus.take(documents[code][:MAX_DOCUMENTS]))
        labels, mean_scores = find_topics(features)
        return features, labels, np.array(mean_scores) * labels.size

    fits = map_in_threads(fit_language, modelled, thread_count)
    global_ids = align_topics([fit[:2] for fit in fits], len(corpus.vocabulary), links)
    topic_count = max(ids.max() for ids in global_ids) + 1
    word_weights = np.zeros((len(corpus.vocabulary), topic_count), np.int16)
    priors = np.full((len(codes), topic_count), -np.inf, np.float32)
    salience = np.zeros(len(corpus.vocabulary), np.float32)
    vector_sums = np.zeros((topic_count, fits[0][0].document_vectors.shape[1]))
    sizes = np.zeros(topic_count)
    for code, (features, local_labels, _), ids in zip(modelled, fits, global_ids, strict=True):
        topics, merged_labels = np.unique(ids, return_inverse=True)
        labels = relabel(local_labels, merged_labels)
        weights = estimate_weights(features, labels, find_themes(features, labels))
        # With the corrections, a training document is scored as a new one would be.
        corrected = weights.words + weights.corrections.toarray()
        word_weights[np.ix_(features.word_ids, topics)] = corrected
        priors[codes.index(code), topics] = weights.priors
        salience[features.word_ids] = features.salience
        sampling_factor = documents[code].size / labels.size
        vector_sums[topics] += sampling_factor * (
            build_membership(labels) @ features.document_vectors
        )
        sizes[topics] += sampling_factor * count_members(labels)
    themes = group_into_themes(vector_sums, sizes)
    keyword_count = sum(features.keywords.nnz for features, _, _ in fits)
    trace = np.sum([scores for _, _, scores in fits], axis=0) / keyword_count
    return MixtureParameters(word_weights, priors, salience, themes), trace


def compute_odds(parameters: MixtureParameters, corpus: Corpus, thread_count: int = 1) -> csr_array:
    """Return p(topic | document) / p(best topic | document). A row is empty if no topic fits."""

    def compute_batch_odds(scores: np.ndarray, labels: np.ndarray) -> csr_array:
        best = np.where(labels >= 0, scores.max(axis=1), np.inf)
        thresholds = best + WEIGHT_SCALE * np.log(MIN_PROBABILITY)
        rows, topics = np.divmod(np.flatnonzero(scores >= thresholds[:, None]), scores.shape[1])
        odds = np.exp((scores[rows, topics] - best[rows]).astype(float) / WEIGHT_SCALE)
        offsets = compute_offsets(np.bincount(rows, minlength=len(scores)))
        arrays = odds.astype(np.float32), topics.astype(np.int32), offsets.astype(np.int32)
        return csr_array(arrays, scores.shape)

    batches = _map_scores(compute_batch_odds, parameters, corpus, thread_count)
    return vstack([csr_array((0, parameters.themes.size), dtype=np.float32), *batches], "csr")


def predict_topics(parameters: MixtureParameters, corpus: Corpus, thread_count: int) -> np.ndarray:
    """Return `assign_topics` of the documents' odds, without storing them."""
    batches = _map_scores(lambda _, labels: labels, parameters, corpus, thread_count)
    return np.concatenate([np.zeros(0, int), *batches])


def assign_topics(odds: csr_array) -> np.ndarray:
    """Return each document's most probable topic, the lowest of equals, or -1 if none fits."""
    entries = np.flatnonzero(odds.data == 1)
    topics = np.full(odds.shape[0], odds.shape[1])
    np.minimum.at(topics, odds.indptr.searchsorted(entries, "right") - 1, odds.indices[entries])
    return np.where(topics < odds.shape[1], topics, -1)


def compute_posteriors(odds: csr_array) -> np.ndarray:
    """Return p(topic | document) as float32. The row of a document that fits no topic is zero."""
    posteriors, rows = np.zeros(odds.shape, np.float32), expand_segment_ids(odds.indptr)
    posteriors[rows, odds.indices] = odds.data / np.bincount(rows, odds.data)[rows]
    return posteriors


def _map_scores[Result](
    function: Callable[[np.ndarray, np.ndarray], Result],
    parameters: MixtureParameters,
    corpus: Corpus,
    thread_count: int,
) -> list[Result]:
    """Call `function` with each batch's scores, of shape (documents, topics), and best topics."""
    word_languages = np.unique(corpus.vocabulary.languages, return_inverse=True)[1]
    # The last row is for a document without keywords.
    priors_by_language = np.pad(parameters.priors, ((0, 1), (0, 0)), constant_values=-np.inf)

    def score_batch(start: int) -> Result:
        batch = corpus.take(np.arange(start, min(start + DOCUMENTS_PER_BATCH, len(corpus))))
        keywords = select_keywords(count_words(batch), parameters.salience)
        words = np.flatnonzero(np.bincount(keywords.indices))
        has_keywords = np.diff(keywords.indptr) > 0
        first_words = keywords.indices[keywords.indptr[:-1][has_keywords]]
        scores = keywords[:, words] @ parameters.word_weights[words].astype(np.float32)
        languages = np.full(len(batch), -1)
        languages[has_keywords] = word_languages[first_words]
        priors = priors_by_language[languages]
        scores += priors
        best = np.arange(len(batch)), scores.argmax(axis=1)
        fits = np.isfinite(scores[best])
        margins = compute_margins(
            scores[best][fits] / WEIGHT_SCALE, priors[best][fits] / WEIGHT_SCALE
        )
        fits[fits] = margins >= 0
        return function(scores, np.where(fits, best[1], -1))

    return map_in_threads(score_batch, range(0, len(corpus), DOCUMENTS_PER_BATCH), thread_count)
