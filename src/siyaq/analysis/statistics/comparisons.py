"""Each topic's share in groups of posts, and its difference from the share in the other posts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import ndtr

from siyaq.analysis.statistics import inference
from siyaq.analysis.statistics.clusters import (
    build_clusterings,
    has_few_authors,
    identifies_authors,
    varies_between_authors,
)
from siyaq.analysis.statistics.facets import MIN_GROUP_POSTS, Facet
from siyaq.analysis.statistics.inference import CRITICAL_VALUE
from siyaq.analysis.statistics.moments import GroupMoments
from siyaq.analysis.statistics.prevalence import Prevalence, build_indicator
from siyaq.outputs.statistics import COMPARISON_SCHEMA, build_table


class Shares(NamedTuple):
    """Arrays of shape (groups, topics), which are NaN for an empty group."""

    post_counts: np.ndarray  # of shape (groups,)
    share: np.ndarray
    ci_low: np.ndarray
    ci_high: np.ndarray


@dataclass(frozen=True, eq=False)
class Comparison:
    """Arrays of shape (groups, topics). The interval is that of `difference`."""

    post_counts: np.ndarray  # of shape (groups,)
    share: np.ndarray
    other_share: np.ndarray
    difference: np.ndarray
    ci_low: np.ndarray
    ci_high: np.ndarray
    p_value: np.ndarray
    is_testable: np.ndarray

    @property
    def q_value(self) -> np.ndarray:
        return inference.compute_q_values(self.p_value, self.is_testable)

    @property
    def direction(self) -> np.ndarray:
        """The sign of each significant difference, and 0 for the others."""
        return inference.find_directions(self.difference, self.q_value)

    def get_verdicts(self, negative: str, zero: str, positive: str) -> np.ndarray:
        return inference.name_verdicts(self.direction, self.is_testable, (negative, zero, positive))


def estimate_shares(
    prevalence: Prevalence, codes: np.ndarray, group_count: int, among: np.ndarray | None = None
) -> Shares:
    """Return each topic's mean prevalence in each group, with its 95% interval.

    Args:
        prevalence: The posts. Those without a topic are left out.
        codes: Each post's group, or -1 to leave it out.
        group_count: The number of groups.
        among: A mask of the posts to use. The default is all.
    """
    sample, codes = _select_sample(prevalence, codes, among)
    moments = _compute_moments(sample, codes, group_count)
    counts = moments.inside.counts
    seed_means = _sum_seeds(sample, codes, group_count) / np.maximum(counts, 1)
    variances = inference.estimate_seed_variances(sample, seed_means, 1 / np.maximum(counts, 1))
    below, above = (
        _widen_margins(inference.compute_share_margins(moments, sign), variances)
        for sign in (-1, 1)
    )
    shares = np.where(counts > 0, moments.inside.means, np.nan)
    bounds = np.maximum(shares - below, 0), np.minimum(shares + above, 1)
    return Shares(counts[:, 0].astype(np.int64), shares, *bounds)


def compare_groups(
    prevalence: Prevalence, codes: np.ndarray, group_count: int, among: np.ndarray | None = None
) -> Comparison:
    """Compare each group with the posts of all the others. See `estimate_shares` for arguments.

    A topic that some languages lack may only have failed to join its counterparts. Its difference
    must therefore also hold among the posts in the languages that have it.
    """
    sample, codes = _select_sample(prevalence, codes, among)
    result = _compare_sample(sample, codes, group_count)
    for rows, columns in prevalence.iter_language_subsets(sample):
        subset = sample.select_topics(columns).select_rows(rows)
        restricted = _compare_sample(subset, codes[rows], group_count)
        agrees = restricted.difference * result.difference[:, columns] > 0
        inference.require_confirmation(result.p_value, columns, restricted.p_value, agrees)
        result.is_testable[:, columns] &= restricted.is_testable
    return replace(result, p_value=np.where(result.is_testable, result.p_value, 1))


def build_comparison_table(
    prevalence: Prevalence, facets: Sequence[Facet], among: np.ndarray | None = None
) -> pa.Table:
    """Return the rows of comparisons.csv for the `facets` other than calendar units."""
    tables = [COMPARISON_SCHEMA.empty_table()]
    for facet in facets:
        if facet.kind == "time":
            continue
        result = compare_groups(prevalence, facet.codes, len(facet.values), among)
        columns = vars(result) | {
            "column": facet.name,
            "group": np.array(facet.values, object)[:, None],
            "topic": prevalence.topic_ids,
            "q_value": result.q_value,
            "post_count": result.post_counts[:, None],
            "verdict": result.get_verdicts("less", "no clear difference", "more"),
        }
        tables.append(build_table(COMPARISON_SCHEMA, columns, ~np.isnan(result.difference)))
    return pa.concat_tables(tables)


def _select_sample(
    prevalence: Prevalence, codes: np.ndarray, among: np.ndarray | None
) -> tuple[Prevalence, np.ndarray]:
    rows = np.flatnonzero(prevalence.has_topic & (codes >= 0) & (True if among is None else among))
    return prevalence.select_rows(rows), codes[rows].astype(np.int64)


def _compare_sample(sample: Prevalence, codes: np.ndarray, group_count: int) -> Comparison:
    moments = _compute_moments(sample, codes, group_count)
    inside, outside = moments.inside, moments.outside
    weights, other_weights = 1 / np.maximum(inside.counts, 1), 1 / np.maximum(outside.counts, 1)
    sums = _sum_seeds(sample, codes, group_count)
    estimates = sums * weights - (sums.sum(axis=1, keepdims=True) - sums) * other_weights
    variances = inference.estimate_seed_variances(sample, estimates, weights + other_weights)
    below, above = (
        _widen_margins(inference.compute_difference_margins(moments, sign), variances)
        for sign in (-1, 1)
    )
    shares = np.where(inside.counts > 0, inside.means, np.nan)
    other_shares = np.where(outside.counts > 0, outside.means, np.nan)
    differences = shares - other_shares
    # The second test is the interval's, which has the groups' own variances and the seeds'.
    margins = np.maximum(np.where(differences > 0, below, above), 1e-18)
    p_values = np.fmax(
        inference.compute_tail_p_values(moments),
        2 * ndtr(-CRITICAL_VALUE * np.abs(differences) / margins),
    )
    has_enough_posts = np.minimum(inside.counts, outside.counts) >= MIN_GROUP_POSTS
    return Comparison(
        post_counts=inside.counts[:, 0].astype(np.int64),
        share=shares,
        other_share=other_shares,
        difference=differences,
        ci_low=np.maximum(differences - below, -1),
        ci_high=np.minimum(differences + above, 1),
        p_value=np.where(inference.find_sign_changes(estimates), 1, p_values),
        is_testable=has_enough_posts & (moments.pooled.sums > 0),
    )


def _compute_moments(sample: Prevalence, codes: np.ndarray, group_count: int) -> GroupMoments:
    authors = sample.authors
    if authors is not None and not _needs_author_clusters(codes, group_count, authors):
        authors = None
    clusterings = build_clusterings(sample.documents, authors)
    return GroupMoments(sample.values, codes, group_count, clusterings)


def _needs_author_clusters(codes: np.ndarray, group_count: int, authors: np.ndarray) -> bool:
    if identifies_authors(codes, authors):
        return False
    if not has_few_authors(authors):
        return True
    known, indices = np.unique(authors[authors >= 0], return_inverse=True)
    cells = indices * group_count + codes[authors >= 0]
    table = np.bincount(cells, minlength=len(known) * group_count).reshape(-1, group_count)
    sizes, fractions = table.sum(axis=1, keepdims=True), table.sum(axis=0) / len(cells)
    sum_of_squares = len(cells) * np.sum(fractions * (1 - fractions))
    return varies_between_authors(table - sizes * fractions, sizes, sum_of_squares)


def _sum_seeds(sample: Prevalence, codes: np.ndarray, group_count: int) -> np.ndarray:
    """Return the sums of the values, of shape (seeds, groups, topics)."""
    indicator = build_indicator(codes, group_count)
    return np.array([(indicator @ seed).toarray() for seed in (sample.values, *sample.replicates)])


def _widen_margins(margins: np.ndarray, seed_variances: np.ndarray) -> np.ndarray:
    return np.sqrt(margins**2 + CRITICAL_VALUE**2 * seed_variances)
