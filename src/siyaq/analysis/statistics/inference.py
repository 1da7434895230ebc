"""Confidence bounds, tests and the false discovery rate, for arrays of shape (groups, topics)."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr, ndtri, xlogy

from siyaq.analysis.statistics.moments import GroupMoments
from siyaq.analysis.statistics.prevalence import Prevalence
from siyaq.outputs.statistics import UNTESTABLE

SIGNIFICANCE_LEVEL = 0.05
CRITICAL_VALUE = float(ndtri(1 - SIGNIFICANCE_LEVEL / 2))
DESIGN_EFFECT_ITERATIONS = 10
# Wilson's bound on the side of 0 or 1 is too tight after 1 or 2 posts (Brown, Cai and DasGupta,
# 2001). Moving the count by this much makes it about that of Jeffreys' interval.
BOUNDARY_CORRECTION = 0.2


def compute_share_margins(moments: GroupMoments, sign: int) -> np.ndarray:
    """Return the distance from each group's mean to its lower (-1) or upper (1) bound."""
    means, counts = moments.inside.means, moments.compute_effective_counts(moments.inside)

    def update_margins(design_effects: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        margins = _compute_wilson_margins(means, counts / design_effects, sign)
        return margins, moments.compute_design_effects(means + sign * margins)

    return _solve_margins(moments, update_margins)


def compute_difference_margins(moments: GroupMoments, sign: int) -> np.ndarray:
    """Return the like for a group's mean minus that of the other posts (Newcombe, 1998)."""
    means, other_means = moments.inside.means, moments.outside.means
    counts, other_counts = map(moments.compute_effective_counts, (moments.inside, moments.outside))

    def update_margins(design_effects: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own = _compute_wilson_margins(means, counts / design_effects, sign)
        other = _compute_wilson_margins(other_means, other_counts / design_effects, -sign)
        margins = np.hypot(own, other)
        step = sign / np.maximum(margins, 1e-18)
        centres = means + step * own**2, other_means - step * other**2
        return margins, moments.compute_design_effects(*centres)

    return _solve_margins(moments, update_margins)


def compute_tail_p_values(moments: GroupMoments) -> np.ndarray:
    """Return two-sided p-values for equal means, which hold far into a rare topic's tail.

    Each topic is replaced by the two-valued variable with its mean, variance and skewness, which
    for `mixture` is the topic itself. The test is the likelihood ratio test of the 2 by 2 table
    with a continuity correction, which is close to Fisher's and accepts fractional counts.
    """
    inside, outside, pooled = moments.inside, moments.outside, moments.pooled
    post_count, means = np.maximum(pooled.counts, 1), pooled.means
    variances = np.maximum(pooled.sum_squared_deviations(means) / post_count, 1e-18)
    third_moments = moments.pooled_cubes / post_count - 3 * means * variances - means**3
    skewness = np.clip(third_moments / variances**1.5, -1e5, 1e5)
    rates = (1 - skewness / np.sqrt(skewness**2 + 4)) / 2
    design_effects = moments.compute_design_effects(means, means)
    counts, other_counts = inside.counts / design_effects, outside.counts / design_effects
    excess = counts * (inside.means - means) * np.sqrt(rates * (1 - rates) / variances)
    excess = np.sign(excess) * np.maximum(np.abs(excess) - 0.5, 0)
    expected = np.maximum(
        [counts * rates, counts * (1 - rates), other_counts * rates, other_counts * (1 - rates)],
        1e-18,
    )
    excess = np.clip(excess, -expected[[0, 3]].min(axis=0), expected[[1, 2]].min(axis=0))
    observed = expected + np.multiply.outer([1, -1, -1, 1], excess)
    deviances = 2 * xlogy(observed, observed / expected).sum(axis=0)
    return 2 * ndtr(-np.sqrt(np.maximum(deviances, 0)))


def estimate_seed_variances(
    prevalence: Prevalence, estimates: np.ndarray, squared_weights: np.ndarray
) -> np.ndarray:
    """Return the variance between seeds, less the part that the sampling error already has.

    Args:
        prevalence: The posts of the estimates.
        estimates: Weighted sums of the posts' values, of shape (seeds, sums, topics).
        squared_weights: The sum of the squared weights in each, of shape (sums, 1).
    """
    seeds = [prevalence.values, *prevalence.replicates]
    if len(seeds) == 1:
        return np.zeros(estimates.shape[1:])
    squares = sum(values.power(2).sum(axis=0) for values in seeds)
    deviations = squares - sum(seeds[1:], seeds[0]).power(2).sum(axis=0) / len(seeds)
    post_variances = deviations / (len(seeds) - 1) / max(seeds[0].shape[0], 1)
    return np.maximum(estimates.var(axis=0, ddof=1) - squared_weights * post_variances, 0)


def find_sign_changes(estimates: np.ndarray) -> np.ndarray:
    """Return where the seeds along the first axis of `estimates` disagree on the sign."""
    return (estimates.min(axis=0) < 0) & (estimates.max(axis=0) > 0)


def compute_q_values(p_values: np.ndarray, is_testable: np.ndarray) -> np.ndarray:
    """Adjust each row's testable p-values (Benjamini and Hochberg, 1995). The others get 1."""
    p_values = np.where(is_testable, p_values, np.inf)
    order = np.argsort(-p_values, axis=1, kind="stable")
    ranks = np.arange(p_values.shape[1], 0, -1)
    test_counts = np.maximum(is_testable.sum(axis=1, keepdims=True), 1)
    scaled = np.take_along_axis(p_values, order, axis=1) * test_counts / ranks
    q_values = np.empty_like(scaled)
    np.put_along_axis(q_values, order, np.minimum.accumulate(scaled, axis=1), axis=1)
    return np.minimum(q_values, 1)


def require_confirmation(
    p_values: np.ndarray, columns: np.ndarray, other_p_values: np.ndarray, agrees: np.ndarray
) -> None:
    """Raise the `columns` of `p_values` to those of a second test, or to 1 unless it `agrees`."""
    p_values[:, columns] = np.where(agrees, np.maximum(p_values[:, columns], other_p_values), 1)


def find_directions(estimates: np.ndarray, q_values: np.ndarray) -> np.ndarray:
    """Return the sign of each significant estimate, and 0 for the others."""
    return np.where(q_values <= SIGNIFICANCE_LEVEL, np.sign(estimates), 0).astype(np.int8)


def name_verdicts(
    directions: np.ndarray, is_testable: np.ndarray, names: tuple[str, str, str]
) -> np.ndarray:
    """Return the `names` of the directions -1, 0 and 1, or `UNTESTABLE`."""
    return np.array([*names, UNTESTABLE], object)[np.where(is_testable, directions + 1, 3)]


def _compute_wilson_margins(means: np.ndarray, counts: np.ndarray, sign: int) -> np.ndarray:
    shifts = sign * BOUNDARY_CORRECTION / counts * np.maximum(sign * (2 * means - 1), 0)
    shifted, ratio = np.clip(means + shifts, 0, 1), CRITICAL_VALUE**2 / counts
    radius = np.sqrt(ratio * shifted * (1 - shifted) + ratio**2 / 4)
    bounds = (shifted + ratio / 2 + sign * radius) / (1 + ratio)
    return np.maximum(sign * (bounds - means), 0)


def _solve_margins(
    moments: GroupMoments, update_margins: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """Iterate to the margins at whose ends the design effects are those that produce them."""
    if not moments.is_clustered:
        return update_margins(np.ones(1))[0]
    design_effects = np.maximum(moments.inside.counts, 1)
    for _ in range(DESIGN_EFFECT_ITERATIONS):  # from the widest interval inwards
        margins, design_effects = update_margins(design_effects)
    return margins
