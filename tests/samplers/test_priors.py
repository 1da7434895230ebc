import numpy as np
import pytest

from siyaq.samplers import priors
from siyaq.samplers.annealing import compute_beta_factors


def test_estimates_recover_true_priors():
    rng = np.random.default_rng(0)
    true_alphas, lengths = np.array([0.1, 0.5, 1.2]), np.full(4000, 50)
    doc_topic = rng.multinomial(50, rng.dirichlet(true_alphas, lengths.size)).astype(np.int32)
    word_topic = rng.multinomial(3000, rng.dirichlet([0.05] * 800, 40)).T.astype(np.int32, "C")
    alphas, beta = np.ones(3), 0.5
    tail_counts = priors.compute_column_tail_counts(doc_topic, alphas.size)
    for _ in range(30):
        alphas = priors.estimate_alphas(tail_counts, lengths, alphas)
        beta = priors.estimate_beta(word_topic, np.full((1, 40), 3000), np.array([800]), beta)
    assert alphas == pytest.approx(true_alphas, rel=0.06)
    assert beta == pytest.approx(0.05, rel=0.06)


@pytest.mark.parametrize("exponent", [0.5, -0.4])
def test_beta_factors_follow_frequency_with_mean_1(exponent):
    frequencies = np.array([0, 3, 99, 9999])
    powers = (frequencies + 1.0) ** exponent
    expected = powers / powers.mean()
    assert compute_beta_factors(frequencies, exponent) == pytest.approx(expected, rel=0.1)
