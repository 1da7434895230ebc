"""Annealing schedules, with which a chain converges several times faster than by plain sweeps.

Small priors make tokens stay in their initial topics. LDA's schedule raises the priors, so that
tokens move freely, and raises p(word | topic) to an inverse temperature, mostly just over 1, so
that topics still separate. Beta starts largest for frequent words, whose counts constrain their
tokens most, and ends largest for rare words, which then follow their documents. Alpha ends
small in short documents, so that their few words agree. Stronger settings gain training likelihood
at the cost of held-out likelihood; these improve both. Only sweeps after the annealing are
averaged.

`density` is the mean count of a row in a topic: tokens / (rows · topics).
"""

from math import ceil, exp, fsum, log
from typing import NamedTuple

import numpy as np

from siyaq.kernels.special_functions import raise_to_power
from siyaq.samplers.settings import SamplerSettings

MIN_TOKENS = 1000  # a smaller corpus mixes immediately
MIN_PLAIN_SWEEPS = 8
MAX_INITIALIZATION_SWEEPS = 60  # per stage
COOLING_FRACTION = 0.1  # the last part of the schedule has the true beta
MAX_BETA_OVER_DENSITY, MAX_FREQUENCY_EXPONENT, MAX_BETA_TOTAL_FACTOR = 2.0, 1.2, 1.5
# With estimated priors, a topic that the schedule empties never recovers, as its alpha vanishes.
MAX_BETA_TOTAL_FACTOR_WITH_ESTIMATION = 0.7

# The schedule of `concept` and `tree`: the initial and final beta, as multiples of the density.
# A large beta lets only broad topics form, which the languages share; finer ones then split off.
INITIAL_BETA_FACTOR, FINAL_BETA_FACTOR = 4.0, 0.5
LOW_DENSITY = 2.0  # below this, beta starts smaller, or topics would end empty


class AnnealingParameters(NamedTuple):
    """The adjustments to one sweep. With the defaults and the true beta, the sweep is plain."""

    beta: float  # the mean over the words
    alpha_factor: float = 1.0
    inverse_temperature: float = 1.0
    frequency_exponent: float = 0.0  # a word's beta is proportional to its frequency to this power
    beta_total_factor: float = 1.0  # on the sum of the betas; below 1, small topics survive


class ChainShape(NamedTuple):
    """What LDA's schedule depends on."""

    density: float
    mean_length: float  # of a document, in tokens
    topic_count: int
    annealing_sweeps: int  # a long schedule has spare training likelihood to trade for held-out

    def compute_features(self) -> np.ndarray:
        """Return 1 and the 4 scaled logarithms, limited to about the range that was tuned on."""
        logarithms = [
            log(max(self.density, 1e-9) / 0.3) / 1.5,
            log(max(self.mean_length, 1) / 20) / 1.5,
            log(self.topic_count / 100) / 1.6,
            log(max(self.annealing_sweeps, 1) / 50) / 0.6,
        ]
        clipped = np.clip(logarithms, [-1.7, -1, -1, -1.2], [2, 1.7, 1, 2])
        # Rounded, as the last digits of a logarithm differ between processors.
        return np.array([1, *clipped.round(2)])


class _Coefficients(NamedTuple):
    """Each parameter of a sweep, as a linear function of `ChainShape.compute_features`."""

    log_beta: tuple[float, ...]
    log_alpha_factor: tuple[float, ...]
    inverse_temperature: tuple[float, ...]
    frequency_exponent: tuple[float, ...]
    log_beta_total_factor: tuple[float, ...]


# A stochastic search found these. docs/methods/models.md has its objective and its corpora.
_INITIALIZATION = _Coefficients(
    log_beta=(-2.33, -0.06, -0.16, 0.07, 0.00),
    log_alpha_factor=(-0.19, -0.21, 0.34, 0.02, 0.02),
    inverse_temperature=(1.07, -0.08, -0.07, 0.00, -0.01),
    frequency_exponent=(-0.19, 0.35, 0.10, -0.01, 0.02),
    log_beta_total_factor=(-1.83, 0.09, 0.53, -0.01, -0.09),
)
_FIRST_SWEEP = _Coefficients(
    log_beta=(-2.54, 1.03, -0.14, -0.23, -0.11),
    log_alpha_factor=(0.48, -0.35, 0.66, -0.04, 0.13),
    inverse_temperature=(0.94, 0.02, 0.03, 0.03, 0.01),
    frequency_exponent=(0.79, 0.13, 0.23, -0.05, 0.02),
    log_beta_total_factor=(0.01, 0.43, 0.56, -0.03, 0.17),
)
_LAST_SWEEP = _Coefficients(
    log_beta=(-2.34, 0.54, 0.33, -0.03, -0.02),
    log_alpha_factor=(-1.31, 0.37, 0.25, 0.00, 0.05),
    inverse_temperature=(1.24, 0.00, -0.04, 0.02, -0.06),
    frequency_exponent=(-0.32, -0.06, 0.15, 0.03, -0.03),
    log_beta_total_factor=(-0.15, 0.52, 0.48, -0.13, 0.01),
)
_LOG_INITIALIZATION_FRACTION = (-2.25, 0.29, -0.11, 0.13, 0.00)  # of the sweeps, for each stage


def count_lda_annealing_sweeps(
    settings: SamplerSettings, sweep_count: int, token_count: int
) -> int:
    """Return the schedule's length. Priors are optimised only after it, and need more sweeps."""
    if token_count < MIN_TOKENS:
        return 0
    length = sweep_count * (3 if settings.optimize_interval else 9) // 10
    return settings.limit_to_burn_in(max(0, min(length, sweep_count - MIN_PLAIN_SWEEPS)))


def count_initialization_sweeps(sweep_count: int, shape: ChainShape) -> int:
    """Return the sweeps of each stage of the initialization, for a chain of `sweep_count`."""
    fraction = exp(fsum(shape.compute_features() * _LOG_INITIALIZATION_FRACTION))
    return min(MAX_INITIALIZATION_SWEEPS, ceil(round(fraction * sweep_count, 3)))


def compute_initialization_parameters(beta: float, shape: ChainShape) -> AnnealingParameters:
    """Return smooth parameters for sweeps over a sample, so that no topic freezes or empties."""
    return _evaluate_coefficients(np.array(_INITIALIZATION), beta, shape)


def compute_lda_parameters(sweep_index: int, beta: float, shape: ChainShape) -> AnnealingParameters:
    """Return LDA's parameters for a sweep, during or after the annealing."""
    if sweep_index >= shape.annealing_sweeps:
        return AnnealingParameters(beta)
    smoothed_sweeps = ceil(shape.annealing_sweeps * (1 - COOLING_FRACTION))
    progress = min(1, sweep_index / max(1, smoothed_sweeps - 1))
    coefficients = (1 - progress) * np.array(_FIRST_SWEEP) + progress * np.array(_LAST_SWEEP)
    parameters = _evaluate_coefficients(coefficients, beta, shape)
    if sweep_index < smoothed_sweeps:
        return parameters
    return AnnealingParameters(beta, parameters.alpha_factor, parameters.inverse_temperature)


def preserve_small_topics(parameters: AnnealingParameters, beta: float) -> AnnealingParameters:
    """Limit `beta_total_factor` in a sweep whose beta is raised above `beta`."""
    if parameters.beta == beta:
        return parameters
    factor = min(parameters.beta_total_factor, MAX_BETA_TOTAL_FACTOR_WITH_ESTIMATION)
    return parameters._replace(beta_total_factor=factor)


def _evaluate_coefficients(
    coefficients: np.ndarray, beta: float, shape: ChainShape
) -> AnnealingParameters:
    values = (coefficients * shape.compute_features()).sum(axis=1)
    log_beta, log_alpha_factor, inverse_temperature, exponent, log_total_factor = values.tolist()
    # A beta that outweighed the counts would leave topics empty.
    raised_beta = min(round(exp(log_beta), 4), MAX_BETA_OVER_DENSITY * shape.density, 1)
    return AnnealingParameters(
        beta=max(beta, raised_beta),
        alpha_factor=round(exp(log_alpha_factor), 3),
        inverse_temperature=inverse_temperature,
        frequency_exponent=min(exponent, MAX_FREQUENCY_EXPONENT),
        beta_total_factor=min(round(exp(log_total_factor), 3), MAX_BETA_TOTAL_FACTOR),
    )


def compute_multilingual_beta(
    sweep_index: int, annealing_sweeps: int, beta: float, density: float
) -> float:
    """Return the beta of `concept` or `tree` for a sweep, during or after `annealing_sweeps`."""
    if sweep_index >= annealing_sweeps:
        return beta
    initial_beta = INITIAL_BETA_FACTOR * density * min(1, density / LOW_DENSITY)
    decay = (FINAL_BETA_FACTOR / INITIAL_BETA_FACTOR) ** (sweep_index / annealing_sweeps)
    return max(beta, float(np.float32(initial_beta * decay)))


def compute_beta_factors(frequencies: np.ndarray, exponent: float) -> np.ndarray:
    """Return a factor for each word's beta: ∝ (frequency + 1) ** `exponent`, with mean 1."""
    factors = raise_to_power((frequencies + 1).astype(np.float32), exponent)
    return factors / np.float32(factors.mean(dtype=np.float64))
