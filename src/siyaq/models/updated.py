"""A fitted model that keeps its topics, and gains topics for a later corpus's new subjects."""

import time
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from siyaq.clustering.mixture import (
    MixtureParameters,
    assign_topics,
    compute_odds,
    compute_posteriors,
    predict_topics,
)
from siyaq.clustering.update import extend_mixture, find_kept_topics
from siyaq.corpus import Corpus
from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath
from siyaq.lexicon.links import Links
from siyaq.models import get_model_class
from siyaq.models.base import BaseTopicModel, check_training_corpus
from siyaq.models.limits import check_model_size
from siyaq.models.links import resolve_links
from siyaq.models.mixture import Mixture
from siyaq.models.results import count_modelled_tokens
from siyaq.models.serialization import StoredModel, compute_model_id
from siyaq.models.themes import extend_themes
from siyaq.samplers.trace import TracePoint
from siyaq.text.batches import remap_word_ids

DOCUMENTS_PER_BATCH = 20_000


class Updated(Mixture):
    """A base model's topics, with their ids and curation, followed by topics for new subjects.

    The old topics are not estimated again, so their words stay the same. If the first model of the
    chain is sampled, it gives the proportions of the documents that belong to no added topic.

    Args:
        base: Any fitted model, including an updated one. It is not modified.
        links: Groups of words that can mean the same. The default is the shipped dictionaries'.
        seed: Accepted as by every model. It has no effect.
        threads: The number of threads.

    Attributes:
        root: The first model of the chain if it is sampled, or else None.
    """

    name = "updated"

    def __init__(
        self,
        base: BaseTopicModel | None = None,
        *,
        links: Links | None = None,
        seed: int = 1,
        threads: int = 1,
    ) -> None:
        super().__init__(links=links, seed=seed, threads=threads)
        self.base, self.root = base, _find_root(base)

    @property
    def document_prior(self) -> np.ndarray | None:
        if self.root is None:
            return None
        return np.pad(self.root.alphas, (0, self.topics - self.root.topics))

    def fit(
        self,
        corpus: Corpus,
        iterations: int | None = None,
        *,
        progress: bool = False,
        checkpoint: StrPath | None = None,
    ) -> Self:
        """Find the new subjects of `corpus`, which is from `preprocess(texts, base=base)`.

        The model then releases `base`, so that a chain of updates does not accumulate in memory.
        """
        start_time, base = time.perf_counter(), self.base
        check_training_corpus(corpus)
        if not isinstance(base, BaseTopicModel):
            raise SiyaqError("`base` must be a fitted model: use `Updated(model).fit(corpus)`")
        base_topics = base.topic_set
        word_ids = corpus.vocabulary.find_word_ids(base.vocabulary)
        if corpus.preprocessing is None or word_ids.min() < 0:
            raise SiyaqError("`corpus` must come from `preprocess(texts, base=model)`")
        check_model_size(corpus.words.size, len(corpus), len(corpus.vocabulary), base.topics)
        old, old_counts, is_deferred = _expand_base(base, corpus, word_ids)
        links = resolve_links(self.links, corpus)
        parameters, is_added, score = extend_mixture(old, old_counts, corpus, links, self.threads)
        kept = find_kept_topics(predict_topics(parameters, corpus, self.threads), base.topics)
        parameters = parameters.select_topics(kept)

        # The topics that were estimated without being added only stand for the root's.
        is_added, padding = is_added[:, kept], ((0, 0), (0, kept.size - base.topics))
        was_present = np.pad(np.isfinite(old.priors), padding)
        is_deferred = (np.pad(is_deferred, padding) | ~was_present) & ~is_added
        counts = self._store_fit(parameters, corpus)
        word_languages = np.unique(corpus.vocabulary.languages, return_inverse=True)[1]
        self.word_topic = np.pad(old_counts[:, :-1], padding) + counts * is_added[word_languages]
        self.parameters["themes"] = extend_themes(self.vocabulary, self.word_topic, base.themes)
        self.parameters["background"] = old_counts[:, -1]
        sizes = self.word_topic.sum(axis=0) + 1
        self.alphas, self.iterations, self.base = sizes / sizes.sum(), 1, None
        model_id = compute_model_id(
            self.name, self.vocabulary, self.word_topic, base_topics.model_id
        )
        self.topic_set = base_topics.append_topics(model_id, self.topics)
        if self.root is not None:
            self.parameters["deferred"], self._corpus = is_deferred, corpus
            self.token_topics = self._find_main_topics().repeat(corpus.lengths)
        self.trace = [TracePoint(1, time.perf_counter() - start_time, round(score, 6))]
        return self

    def transform(self, corpus: Corpus) -> np.ndarray:
        """Return proportions, float32 of shape (documents, topics), or zeros if no topic fits."""
        self._check_vocabulary(corpus)
        return self._compute_proportions(compute_odds(self._get_parameters(), corpus), corpus)

    def get_topic_proportions(self, documents: np.ndarray) -> np.ndarray:
        if self.root is None:
            return super().get_topic_proportions(documents)
        self._check_has_documents()
        return self._compute_proportions(self._odds[documents], self._corpus.take(documents))

    def to_stored(self) -> StoredModel:
        return replace(super().to_stored(), root=self.root.to_stored() if self.root else None)

    @classmethod
    def from_stored(cls, stored: StoredModel) -> Self:
        model = super().from_stored(stored)
        if stored.root is not None:
            model.root = get_model_class(stored.root.name).from_stored(stored.root)
            is_deferred, shape = model.parameters["deferred"], model.parameters["priors"].shape
            if (is_deferred.dtype, is_deferred.shape) != (bool, shape):
                raise ValueError("`deferred` must be a mask of shape (languages, topics)")
            if model.root.topics > model.topics:
                raise ValueError("`root` has more topics than the model")
        return model

    @cached_property
    def _root_word_ids(self) -> np.ndarray:
        assert self.root is not None
        return self.root.vocabulary.find_word_ids(self.vocabulary)

    def _compute_proportions(self, odds: csr_array, corpus: Corpus) -> np.ndarray:
        proportions = compute_posteriors(odds)
        if self.root is None:
            return proportions
        topics, codes = assign_topics(odds), np.unique(self.vocabulary.languages)
        languages = codes.searchsorted(corpus.languages).clip(max=codes.size - 1)
        documents = np.flatnonzero((topics < 0) | self.parameters["deferred"][languages, topics])
        encoded = remap_word_ids(corpus.take(documents), self._root_word_ids, self.root.vocabulary)
        known = np.flatnonzero(count_modelled_tokens(self.root, encoded))
        proportions[documents] = 0
        proportions[documents[known], : self.root.topics] = self.root.transform(encoded.take(known))
        return proportions

    def _find_main_topics(self) -> np.ndarray:
        documents = np.arange(len(self._corpus))
        batches = np.split(documents, documents[DOCUMENTS_PER_BATCH::DOCUMENTS_PER_BATCH])
        topics = [self.get_topic_proportions(batch).argmax(axis=1) for batch in batches]
        return np.concatenate(topics).astype(np.uint16)


def _find_root(base: BaseTopicModel | None) -> BaseTopicModel | None:
    if isinstance(base, Updated):
        return base.root
    return None if isinstance(base, Mixture) else base


def _expand_base(
    base: BaseTopicModel, corpus: Corpus, word_ids: np.ndarray
) -> tuple[MixtureParameters, np.ndarray, np.ndarray]:
    """Return the first 2 arguments of `extend_mixture`, and the mask `deferred`."""
    codes, word_count = np.unique(corpus.vocabulary.languages), len(corpus.vocabulary)
    weights = np.zeros((word_count, base.topics), np.int16)
    priors = np.full((codes.size, base.topics), -np.inf, np.float32)
    salience, is_deferred = np.zeros(word_count, np.float32), np.zeros(priors.shape, bool)
    counts = np.zeros((word_count, base.topics + 1), np.int32)
    counts[word_ids, :-1] = base.word_topic
    if isinstance(base, Mixture):
        stored, languages = base.parameters, np.isin(codes, base.vocabulary.languages)
        weights[word_ids], salience[word_ids] = stored["word_weights"], stored["salience"]
        priors[languages], is_deferred[languages] = stored["priors"], stored.get("deferred", False)
        counts[word_ids, -1] = stored.get("background", 0)
    return MixtureParameters(weights, priors, salience, base.themes), counts, is_deferred
