"""Surrogate documents, which stand for the training documents that a stored model lacks."""

import numpy as np

from siyaq.utils.ragged import compute_offsets

MAX_TOKENS = 2_000_000  # of a language
MIN_TOPIC_SURROGATES = 30  # so that sampling leaves a small topic recognisable


def build_surrogates(
    word_topic: np.ndarray, mean_length: float, max_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Distribute each topic's tokens round-robin over documents of about `mean_length` tokens.

    The documents have the topic's word counts, or a systematic sample of them that makes about
    `max_count` documents. A word occurs in as many documents as it can.

    Returns:
        The tokens as row indices of `word_topic`, the documents' offsets, and their topics.
    """
    totals = np.maximum(word_topic.sum(axis=0, dtype=np.int64), 1)
    rate = min(max_count * mean_length, MAX_TOKENS) / totals.sum()
    rates = np.maximum(rate, MIN_TOPIC_SURROGATES * mean_length / totals).clip(max=1)
    words, lengths, topics = [], [], []
    for topic, counts in enumerate(word_topic.T):
        sampled_counts = np.diff((counts.cumsum() * rates[topic]).astype(np.int64), prepend=0)
        tokens = np.arange(counts.size).repeat(sampled_counts)
        documents = np.arange(tokens.size) % max(round(tokens.size / mean_length), 1)
        words.append(tokens[np.argsort(documents, kind="stable")])
        lengths.append(np.bincount(documents))
        topics.append(np.full(lengths[-1].size, topic))
    return np.concatenate(words), compute_offsets(np.concatenate(lengths)), np.concatenate(topics)
