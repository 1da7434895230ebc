"""The default model: one topic for each document, with the number of topics found from the data."""

import time
from functools import cached_property
from typing import Any, Self

import numpy as np

from siyaq.clustering.features import MAX_DOCUMENTS
from siyaq.clustering.labels import count_members
from siyaq.clustering.mixture import (
    MixtureParameters,
    assign_topics,
    compute_odds,
    compute_posteriors,
    fit_mixture,
    predict_topics,
)
from siyaq.clustering.update import extend_mixture, find_kept_topics
from siyaq.corpus import Corpus
from siyaq.io.files import StrPath
from siyaq.lexicon.links import Links
from siyaq.models.base import BaseTopicModel, check_training_corpus
from siyaq.models.limits import check_model_size
from siyaq.models.links import resolve_links
from siyaq.models.themes import extend_themes
from siyaq.samplers.trace import TracePoint
from siyaq.utils.validation import validate_integer

MAX_MISSED_SUBJECTS = 50
SMOOTHING = 0.01  # of `emissions`; the assignment of documents does not use it


class Mixture(BaseTopicModel):
    """Narrow topics grouped into broad themes, in one language or several.

    Each document has one topic or none, and its other words come from a background distribution
    (Nigam et al., 2000; Chemudugunta et al., 2006). Each language is clustered by itself, and
    topics are joined across languages only where linked words show the same subject. Topics are
    numbered by decreasing document count. The row of a document that fits no topic is zero in
    `doc_topics` and in the result of `transform`.

    Args:
        links: Groups of words that can mean the same. The default is the shipped dictionaries'.
        seed: Accepted as by every model. The fit draws no random number, so it has no effect.
        threads: The number of languages that are clustered at once.

    Attributes:
        topics: The number of topics that `fit` found.
    """

    name = "mixture"

    def __init__(self, *, links: Links | None = None, seed: int = 1, threads: int = 1) -> None:
        self.links = links
        self.seed = validate_integer("seed", seed, 0, 2**63 - 1)
        self.threads = validate_integer("threads", threads, 1)

    @property
    def settings(self) -> dict[str, Any]:
        return {"seed": self.seed}

    @property
    def document_prior(self) -> np.ndarray | None:
        return None

    @cached_property
    def themes(self) -> np.ndarray:
        """Each topic's theme, of shape (topics,)."""
        self._check_fitted()
        return self.parameters["themes"]

    def fit(
        self,
        corpus: Corpus,
        iterations: int | None = None,
        *,
        progress: bool = False,
        checkpoint: StrPath | None = None,
    ) -> Self:
        """Find the topics of `corpus`. The fit takes seconds, so it ignores the other arguments."""
        start_time = time.perf_counter()
        check_training_corpus(corpus)
        check_model_size(corpus.words.size, len(corpus), len(corpus.vocabulary), 1)
        self._clear_cached_properties()
        links = resolve_links(self.links, corpus)
        parameters, scores = fit_mixture(corpus, links, self.threads)
        labels = predict_topics(parameters, corpus, self.threads)
        if labels.max() < 0:  # the documents share too few words, so they form a single topic
            parameters = parameters.select_topics(np.zeros(1, int))
            parameters.priors[np.isfinite(parameters.priors)] = 0
            labels = predict_topics(parameters, corpus, self.threads)
        elif np.unique_counts(corpus.languages).counts.max() > MAX_DOCUMENTS:
            parameters, labels = self._add_missed_subjects(parameters, labels, corpus, links)
        sizes = count_members(labels)
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        self.word_topic = self._store_fit(parameters.select_topics(order), corpus)
        totals = np.bincount(corpus.words, minlength=len(corpus.vocabulary))
        self.parameters["background"] = (totals - self.word_topic.sum(axis=1)).astype(np.int32)
        self.alphas, self.iterations = sizes[order] / sizes.sum(), scores.size
        seconds = time.perf_counter() - start_time
        self.trace = [TracePoint(i, seconds, round(s, 6)) for i, s in enumerate(scores.tolist(), 1)]
        return self

    def transform(self, corpus: Corpus) -> np.ndarray:
        """Return p(topic | document), float32 of shape (documents, topics), or zeros for none."""
        self._check_vocabulary(corpus)
        return compute_posteriors(compute_odds(self._get_parameters(), corpus))

    def get_topic_proportions(self, documents: np.ndarray) -> np.ndarray:
        self._check_has_documents()
        return compute_posteriors(self._odds[documents])

    def _add_missed_subjects(
        self, parameters: MixtureParameters, labels: np.ndarray, corpus: Corpus, links: Links
    ) -> tuple[MixtureParameters, np.ndarray]:
        """Cluster the documents that fit no topic: the first clustering saw only a sample."""
        themes, unassigned = parameters.themes, corpus.take(np.flatnonzero(labels < 0))
        # The last column stays empty, or the missed subjects' words would count as known.
        counts = _count_topic_words(corpus, labels, themes.size + 1)
        parameters, _, _ = extend_mixture(parameters, counts, unassigned, links, self.threads)
        labels = predict_topics(parameters, corpus, self.threads)
        kept = find_kept_topics(labels, themes.size, MAX_MISSED_SUBJECTS)
        parameters = parameters.select_topics(kept)
        labels = predict_topics(parameters, corpus, self.threads)
        counts = _count_topic_words(corpus, labels, kept.size)
        return parameters._replace(themes=extend_themes(corpus.vocabulary, counts, themes)), labels

    def _store_fit(self, parameters: MixtureParameters, corpus: Corpus) -> np.ndarray:
        """Keep the parameters and the documents' topics. Return counts of shape (words, topics)."""
        self.topics, self.fitted_beta = parameters.themes.size, SMOOTHING
        self.vocabulary, self.preprocessing = corpus.vocabulary, corpus.preprocessing
        self.parameters = parameters._asdict()
        self._odds = compute_odds(parameters, corpus, self.threads)
        self._document_starts, labels = corpus.starts, assign_topics(self._odds)
        self.token_topics = np.maximum(labels, 0).astype(np.uint16).repeat(corpus.lengths)
        return _count_topic_words(corpus, labels, self.topics)

    def _get_parameters(self) -> MixtureParameters:
        stored = self.parameters
        return MixtureParameters(
            stored["word_weights"], stored["priors"], stored["salience"], stored["themes"]
        )

    def _validate_parameters(self) -> None:
        weights, priors, salience, themes = self._get_parameters()
        word_count, language_count = len(self.vocabulary), len(set(self.vocabulary.languages))
        if (weights.shape, weights.dtype) != ((word_count, self.topics), np.int16):
            raise ValueError("`word_weights` must be int16 of shape (words, topics)")
        if priors.shape != (language_count, self.topics) or not np.all(priors <= 0):
            raise ValueError("`priors` must be log probabilities of shape (languages, topics)")
        if salience.shape != (word_count,) or not np.all(np.isfinite(salience)):
            raise ValueError("`salience` must have one finite value for each word")
        background = self.parameters.get("background", np.zeros(word_count, np.int32))
        if (background.shape, background.dtype) != (
            (word_count,),
            np.int32,
        ) or background.min() < 0:
            raise ValueError("`background` must have one int32 count for each word")
        if themes.shape != (self.topics,) or not np.isin(themes, np.arange(self.topics)).all():
            raise ValueError("`themes` must have one theme for each topic")


def _count_topic_words(corpus: Corpus, labels: np.ndarray, topic_count: int) -> np.ndarray:
    """Return counts of shape (words, topics), without the documents whose label is -1."""
    token_topics = labels.astype(np.int16).repeat(corpus.lengths)
    has_topic = token_topics >= 0
    word_topic = np.zeros((len(corpus.vocabulary), topic_count), np.int32)
    cells = corpus.words[has_topic] * np.int64(topic_count) + token_topics[has_topic]
    np.add.at(word_topic.reshape(-1), cells, np.int32(1))  # only this form of `at` is fast
    return word_topic
