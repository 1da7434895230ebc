"""The settings that an estimator passes to its sampler."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SamplerSettings:
    """Validated settings. `siyaq.models.base.BaseTopicModel` documents their meanings."""

    topic_count: int
    alpha: float
    beta: float
    iterations: int
    optimize_interval: int
    optimize_burn_in: int | None
    seed_words: Sequence[Sequence[str]]
    seed: int
    thread_count: int
    show_progress: bool

    def limit_to_burn_in(self, annealing_sweeps: int) -> int:
        """Cap `annealing_sweeps`, since priors estimated from annealed counts would be biased."""
        if self.optimize_burn_in is None or not self.optimize_interval:
            return annealing_sweeps
        return min(annealing_sweeps, self.optimize_burn_in)


@dataclass(frozen=True, kw_only=True)
class SenseStepSettings:
    """The sense step of COI and COX. `siyaq.models.sense_models.CoInference` documents it."""

    kappa: float
    eta: float
    sweeps_per_round: int
