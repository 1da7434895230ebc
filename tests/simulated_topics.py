"""Prevalences drawn from known topic shares."""

import numpy as np
from scipy.sparse import csr_array

from siyaq.analysis.statistics.prevalence import encode_main_topics


def build_zipf_shares(topic_count):
    weights = np.arange(1, topic_count + 1) ** -0.8
    return weights / weights.sum()


def draw_single_topics(rng, shares, post_count):
    """Give each post one topic. `shares` has a row for each post, or is the same for all."""
    topics = (np.cumsum(shares, axis=-1)[..., :-1] < rng.random((post_count, 1))).sum(axis=1)
    return encode_main_topics(topics, shares.shape[-1])


def draw_token_fractions(rng, shares, post_count):
    """Draw short posts as LDA generates them."""
    lengths = rng.integers(3, 15, post_count)
    counts = rng.multinomial(lengths, rng.dirichlet(shares, post_count))
    return csr_array(counts / lengths[:, None])
