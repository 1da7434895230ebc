"""Each post's topic prevalence without the prior, and what makes posts dependent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from scipy.sparse import csr_array, diags_array

if TYPE_CHECKING:
    from siyaq.models.base import BaseTopicModel

MIN_TOPIC_TOKENS = 0.01  # a smaller count is the rounding error of a float32 proportion
# A language lacks a topic if it is below both limits. A sampled topic has a few stray tokens in
# every language, so the limits are not 0.
ABSENT_SHARE_RATIO = 0.02  # the topic's share in the language, over its share in the others
ABSENT_FRACTION = 0.1  # the language's fraction of the topic


@dataclass(frozen=True, eq=False)
class Prevalence:
    """The input of every statistic. Each array has a row for each post.

    Attributes:
        values: Sparse, of shape (posts, topics). A row sums to 1, or to 0 if it has no topic.
        topics: The id of each column. The default is its index.
        documents: Integers that are equal for the copies of a post, and negative if unknown.
        authors: Integers that are equal for the posts of an author, and negative if unknown.
        languages: Each post's language, as an integer that is negative if unknown.
        replicates: `values` under each other seed, as `align_seed` returns them.
    """

    values: csr_array
    topics: np.ndarray | None = None
    documents: np.ndarray | None = None
    authors: np.ndarray | None = None
    languages: np.ndarray | None = None
    replicates: Sequence[csr_array] = ()

    @property
    def topic_ids(self) -> np.ndarray:
        return np.arange(self.values.shape[1]) if self.topics is None else np.asarray(self.topics)

    @cached_property
    def has_topic(self) -> np.ndarray:
        return self.values.sum(axis=1) > 0

    @cached_property
    def topic_languages(self) -> np.ndarray | None:
        """Whether each language has each topic, of shape (languages, topics)."""
        if self.languages is None:
            return None
        indicator = build_indicator(self.languages, int(self.languages.max(initial=0)) + 1)
        sums, counts = (indicator @ self.values).toarray(), (indicator @ self.has_topic)[:, None]
        other_sums, other_counts = sums.sum(axis=0) - sums, counts.sum() - counts
        is_rare = sums * other_counts <= ABSENT_SHARE_RATIO * other_sums * counts
        return ~(is_rare & (sums < ABSENT_FRACTION * sums.sum(axis=0)))

    def iter_language_subsets(self, sample: Self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the rows of `sample` in some languages, and the topics that only those have."""
        if self.topic_languages is None or sample.languages is None:
            return
        language_sets, set_ids = np.unique(self.topic_languages, axis=1, return_inverse=True)
        for set_id, has_language in enumerate(language_sets.T):
            is_included = np.append(has_language, True)[sample.languages]
            if not is_included.all():
                yield np.flatnonzero(is_included), np.flatnonzero(set_ids == set_id)

    def select_rows(self, rows: np.ndarray) -> Self:
        """Return the posts at the indices `rows`, with float64 values."""
        arrays = {name: getattr(self, name) for name in ("documents", "authors", "languages")}
        return replace(
            self,
            values=self.values[rows].astype(float, copy=False),
            replicates=[values[rows].astype(float, copy=False) for values in self.replicates],
            **{name: array[rows] for name, array in arrays.items() if array is not None},
        )

    def select_topics(self, columns: np.ndarray) -> Self:
        return replace(
            self,
            values=self.values[:, columns],
            topics=self.topic_ids[columns],
            replicates=[values[:, columns] for values in self.replicates],
        )


def build_indicator(codes: np.ndarray, code_count: int) -> csr_array:
    """Return the matrix that sums rows by their code. A negative code is in no sum."""
    rows = np.flatnonzero(codes >= 0)
    return csr_array((np.ones(len(rows)), (codes[rows], rows)), (code_count, len(codes)))


def encode_main_topics(columns: np.ndarray, topic_count: int) -> csr_array:
    """Return a 1 in each row's column, and no value in a row whose column is negative."""
    return build_indicator(columns, topic_count).T.tocsr()


def compute_prevalence(
    model: BaseTopicModel, proportions: np.ndarray, token_counts: np.ndarray
) -> csr_array:
    """Return the prevalence of the curated topics of `model`, of shape (posts, topics).

    Where a post has one topic, that topic has prevalence 1. Otherwise it is the fraction of the
    post's tokens: its proportions include the prior, which weighs more in a short post.

    Args:
        model: The fitted model.
        proportions: Of shape (posts, fitted topics). A post without a topic has NaN or zeros.
        token_counts: The number of tokens that the model used in each post.
    """
    proportions, topic_set = np.nan_to_num(proportions), model.topic_set
    curated = topic_set.curate_proportions(proportions)
    has_topic = curated.any(axis=1)
    if (prior := model.document_prior) is None:
        return encode_main_topics(np.where(has_topic, curated.argmax(axis=1), -1), curated.shape[1])
    totals = np.where(has_topic, token_counts + prior.sum(), 0).astype(np.float32)
    counts = proportions * totals[:, None] - prior.astype(np.float32)
    counts *= counts >= MIN_TOPIC_TOKENS
    values = csr_array(topic_set.sum_members(counts))
    values.data /= values.sum(axis=1).repeat(np.diff(values.indptr))
    return values


def align_seed(values: csr_array, other: csr_array) -> csr_array:
    """Express another seed's prevalence in the topics of `values`, with the same totals.

    Each topic of either seed is paired with its most correlated topic of the other, so a topic
    that the other seed splits gets the sum of its parts, and merged topics get the whole.
    """
    has_topic = values.sum(axis=1) > 0  # the posts of a dropped topic have none
    other = diags_array(has_topic.astype(float)) @ other
    post_count = max(has_topic.sum(), 1)
    totals, other_totals = values.sum(axis=0, dtype=float), other.sum(axis=0)
    covariances = (other.T @ values).toarray() - np.outer(other_totals, totals) / post_count
    variances = values.power(2).sum(axis=0, dtype=float) - totals**2 / post_count
    other_variances = other.power(2).sum(axis=0) - other_totals**2 / post_count
    correlations = covariances / np.sqrt(np.maximum(np.outer(other_variances, variances), 1e-12))
    is_paired = np.zeros(correlations.shape, bool)
    np.put_along_axis(is_paired, correlations.argmax(axis=0, keepdims=True), True, axis=0)
    np.put_along_axis(is_paired, correlations.argmax(axis=1, keepdims=True), True, axis=1)
    weights = is_paired * np.maximum(covariances, 1e-12)
    weights /= weights.sum(axis=1, keepdims=True)
    weights *= totals / np.maximum(other_totals @ weights, 1e-12)
    return (other @ csr_array(weights)).astype(np.float32)
