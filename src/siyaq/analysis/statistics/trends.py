"""Each topic's share by period, and whether it rose or fell."""

import numpy as np
import pyarrow as pa

from siyaq.analysis.statistics.comparisons import compare_groups, estimate_shares
from siyaq.analysis.statistics.facets import Facet
from siyaq.analysis.statistics.prevalence import Prevalence
from siyaq.outputs.statistics import TREND_SCHEMA, build_table


def estimate_trends(
    prevalence: Prevalence, calendar: Facet | None, among: np.ndarray | None = None
) -> pa.Table:
    """Return the rows of trends.csv for the periods of `calendar`, or none without it.

    A topic's change is its share in the later periods minus that in the earlier ones, split
    where the posts are most nearly halved.
    """
    if calendar is None:
        return TREND_SCHEMA.empty_table()
    shares = estimate_shares(prevalence, calendar.codes, len(calendar.values), among)
    counts = shares.post_counts
    imbalances = np.abs(2 * (counts.cumsum() - counts) - counts.sum())
    split = int(np.where(counts > 0, imbalances, np.inf).argmin())
    halves = np.where(calendar.codes < 0, -1, calendar.codes >= split)
    change = compare_groups(prevalence, halves, 2, among)
    columns = {
        "unit": calendar.name,
        "period": np.array(calendar.values, object),
        "topic": prevalence.topic_ids[:, None],
        "post_count": counts,
        "share": shares.share.T,
        "ci_low": shares.ci_low.T,
        "ci_high": shares.ci_high.T,
        "split_period": calendar.values[split],
        "change": change.difference[1, :, None],
        "change_ci_low": change.ci_low[1, :, None],
        "change_ci_high": change.ci_high[1, :, None],
        "q_value": change.q_value[1, :, None],
        "verdict": change.get_verdicts("falling", "no clear change", "rising")[1, :, None],
    }
    return build_table(TREND_SCHEMA, columns, ~np.isnan(shares.share.T))
