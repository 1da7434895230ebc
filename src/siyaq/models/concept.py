"""The language-conditioned model: topics over concepts that the languages share."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from siyaq.corpus import Corpus
from siyaq.errors import SiyaqError
from siyaq.models.inference import infer_topic_proportions
from siyaq.models.lda import LDA
from siyaq.models.limits import check_model_size
from siyaq.models.linked import LinkedModel
from siyaq.samplers.base import Sampler
from siyaq.samplers.concept import ConceptSampler, SparseConceptSampler
from siyaq.samplers.concept_paths import build_concept_paths, compute_default_lean_ratio
from siyaq.samplers.concept_priors import (
    compute_language_alphas,
    index_document_languages,
    index_word_languages,
)

# The default alpha, per token of the mean document. If optimised, alpha shrinks, and each document
# then concentrates in one topic, often not that of its counterparts in other languages.
ALPHA_PER_TOKEN = 0.15
MAX_DEFAULT_ALPHA = 50.0


class Concept(LinkedModel, LDA):
    """A multilingual model: a topic generates a concept, and the document's language its word.

    A topic is withdrawn from a language whose documents do not share its subject, and its
    proportion there is 0. With one language and no links, the model is LDA.

    Args:
        topics: The number of topics, K.
        alpha: The sum of the document prior. By default it is proportional to the mean document
            length, and only its proportions are estimated. A number is treated as in `LDA`.
        lean_ratio: A concept that is this many times more frequent in one language than in another
            competes only with concepts that have the same skew. Smaller values mix the languages
            more. The default depends on the mean document length.
        **settings: `links`, the concepts, which default to `find_links(corpus)`; and the other
            arguments of `LDA`.
    """

    name = "concept"
    default_iterations = 600

    def __init__(
        self,
        topics: int = 20,
        *,
        alpha: float | None = None,
        lean_ratio: float | None = None,
        **settings: Any,
    ) -> None:
        if alpha is not None:
            settings["alpha"] = alpha
        super().__init__(topics, **settings)
        if lean_ratio is not None and not (isinstance(lean_ratio, int | float) and lean_ratio >= 1):
            raise SiyaqError(f"`lean_ratio` must be a number of 1 or more, not {lean_ratio!r}")
        self.lean_ratio, self._has_default_alpha = lean_ratio, alpha is None

    @property
    def settings(self) -> dict[str, Any]:
        alpha = None if self._has_default_alpha else self.alpha
        return {**super().settings, "alpha": alpha, "lean_ratio": self.lean_ratio}

    @cached_property
    def emissions(self) -> np.ndarray:
        """p(word | topic, the word's language), as float32 of shape (words, topics)."""
        self._check_fitted()
        (path_words, path_rows), row_groups = self.parameters["paths"], self.parameters["groups"]
        rows, topics, counts = self.parameters["counts"]
        row_probabilities = np.full((row_groups.size, self.topics), self.fitted_beta, np.float32)
        row_probabilities[rows, topics] += counts
        for group in np.unique(row_groups):
            in_group = row_groups == group
            row_probabilities[in_group] /= row_probabilities[in_group].sum(axis=0, dtype=np.float64)
        path_probabilities = row_probabilities[path_rows]
        path_probabilities *= self.parameters["weights"][:, None]
        word_starts = path_words.searchsorted(np.arange(len(self.vocabulary)))
        return np.add.reduceat(path_probabilities, word_starts)

    def get_topic_proportions(self, documents: np.ndarray) -> np.ndarray:
        self._check_has_documents()
        if "presence" not in self.parameters:
            return super().get_topic_proportions(documents)
        ranks, posterior = self._document_ranks[documents], self._posterior_mean

        def average_counts(
            indices: np.ndarray, topics: np.ndarray, alphas: np.ndarray
        ) -> np.ndarray:
            counts = posterior.summed_counts[np.ix_(ranks[indices], topics)]
            restricted = posterior._replace(summed_counts=counts, alphas=alphas)
            return restricted.get_topic_proportions(np.arange(indices.size))

        return self._compute_by_language(self._document_languages[documents], average_counts)

    def transform(self, corpus: Corpus) -> np.ndarray:
        self._check_vocabulary(corpus)
        if "presence" not in self.parameters:
            return super().transform(corpus)

        def infer_documents(
            indices: np.ndarray, topics: np.ndarray, alphas: np.ndarray
        ) -> np.ndarray:
            part = corpus.take(indices)
            words, rows = np.unique(part.words, return_inverse=True)
            likelihoods = self.emissions[np.ix_(words, topics)]
            return infer_topic_proportions(rows, part.starts, likelihoods, alphas, self.threads)

        languages = index_document_languages(corpus, self._word_languages)
        return self._compute_by_language(languages, infer_documents)

    @cached_property
    def _word_languages(self) -> np.ndarray:
        return index_word_languages(self.vocabulary)

    def _compute_by_language(
        self,
        languages: np.ndarray,
        compute: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray],
    ) -> np.ndarray:
        """Merge `compute(document indices, present topics, their alphas)` over the `languages`."""
        language_alphas = compute_language_alphas(self.alphas, self.parameters["presence"])
        proportions = np.zeros((languages.size, self.topics), np.float32)
        proportions[languages < 0] = self.alphas / self.alphas.sum()
        for language, alphas in enumerate(language_alphas):
            indices, topics = np.flatnonzero(languages == language), np.flatnonzero(alphas)
            if indices.size:
                proportions[np.ix_(indices, topics)] = compute(indices, topics, alphas[topics])
        return proportions

    def _create_sampler(self, corpus: Corpus, document_order: np.ndarray) -> Sampler:
        word_languages = index_word_languages(corpus.vocabulary)
        self._document_languages = index_document_languages(corpus, word_languages)
        corpus = corpus.take(document_order)
        links = self._resolve_links(corpus)
        lean_ratio = self.lean_ratio or compute_default_lean_ratio(corpus)
        paths = build_concept_paths(corpus, links, lean_ratio)
        check_model_size(corpus.words.size, len(corpus), paths.row_groups.size, self.topics)
        fixed_alpha_sum = None
        if self._has_default_alpha and len(links):
            fixed_alpha_sum = min(MAX_DEFAULT_ALPHA, ALPHA_PER_TOKEN * corpus.lengths.mean())
        sampler_class = SparseConceptSampler if self._is_sparse(corpus) else ConceptSampler
        return sampler_class(self._get_sampler_settings(), corpus, paths, fixed_alpha_sum)

    def _validate_parameters(self) -> None:
        (words, rows), weights = self.parameters["paths"], self.parameters["weights"]
        groups, counts = self.parameters["groups"], self.parameters["counts"]
        if any(array.dtype.kind != "i" or array.min() < 0 for array in (words, rows, counts)):
            raise ValueError("`paths` and `counts` must be non-negative integers")
        word_ids = np.arange(len(self.vocabulary))
        if np.any(np.diff(words) < 0) or not np.array_equal(np.unique(words), word_ids):
            raise ValueError("`paths` must cover every word, in ascending order")
        if weights.shape != words.shape or not np.all((weights > 0) & (weights <= 1 + 1e-9)):
            raise ValueError("`weights` must have a probability for each path")
        counted_rows, topics, _ = counts
        max_row = max(rows.max(), counted_rows.max())
        if groups.ndim != 1 or max_row >= groups.size or topics.max() >= self.topics:
            raise ValueError("a row or a topic is out of range")
        if (presence := self.parameters.get("presence")) is not None:
            shape = self._word_languages.max() + 1, self.topics
            if (presence.dtype, presence.shape) != (bool, shape) or not presence.any(axis=1).all():
                raise ValueError("`presence` must be a boolean mask with a topic for each language")
        check_model_size(1, 0, words.size + groups.size, self.topics)
