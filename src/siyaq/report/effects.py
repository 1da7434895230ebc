"""The run's regressions, grouped by formula as the page shows them."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from siyaq.outputs import paths
from siyaq.outputs.statistics import read_statistics
from siyaq.report.blocks import round_numbers

ESTIMATE_COLUMNS = ("estimate", "std_error", "ci_low", "ci_high", "q_value")
SHARE_COLUMNS = ("share", "ci_low", "ci_high")


def read_effects(results_directory: Path) -> list[dict[str, Any]]:
    """Return each formula's estimates by term and topic, and its curves by variable and topic.

    An estimate is [verdict, *ESTIMATE_COLUMNS], and a point is [by_value, value, *SHARE_COLUMNS].
    """
    formulas: dict[str, dict[str, Any]] = defaultdict(
        lambda: {"terms": defaultdict(dict), "curves": {}}
    )
    keys = ["formula", "topic", "term", "post_count", "clustered_by", "verdict"]
    rows = _iter_rows(results_directory / paths.EFFECTS, keys, ESTIMATE_COLUMNS)
    for formula, topic, term, post_count, clustered_by, verdict, estimate in rows:
        formulas[formula] |= {"postCount": post_count, "clusteredBy": clustered_by}
        formulas[formula]["terms"][term][topic] = [verdict, *estimate]
    keys = ["formula", "topic", "variable", "kind", "by", "by_value", "value"]
    rows = _iter_rows(results_directory / paths.EFFECT_CURVES, keys, SHARE_COLUMNS)
    for formula, topic, variable, kind, by, by_value, value, shares in rows:
        curve = formulas[formula]["curves"].setdefault(
            (variable, by), {"variable": variable, "kind": kind, "by": by, "points": {}}
        )
        curve["points"].setdefault(topic, []).append([by_value, value, *shares])
    return [
        content | {"formula": formula, "curves": list(content["curves"].values())}
        for formula, content in formulas.items()
    ]


def _iter_rows(path: Path, keys: list[str], number_columns: tuple[str, ...]) -> Iterator[tuple]:
    """Yield each row's values of `keys`, followed by the list of its rounded numbers."""
    table = read_statistics(path)
    numbers = round_numbers(np.stack([table[name].to_numpy() for name in number_columns], axis=1))
    return zip(*(table[key].to_pylist() for key in keys), numbers, strict=True)
