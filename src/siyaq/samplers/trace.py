"""One measurement of a fit's progress. This module loads no kernel."""

from typing import NamedTuple


class TracePoint(NamedTuple):
    sweep: int
    seconds: float
    log_likelihood: float  # per token
