"""Seed words, and the random initial topics that they override."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from siyaq.corpus import Corpus
from siyaq.errors import SiyaqError
from siyaq.samplers.settings import SamplerSettings
from siyaq.samplers.word_lookup import WordLookup
from siyaq.utils.logging import logger


class SeedWords(NamedTuple):
    """The word with id `words[i]` is a seed word of topic `topics[i]`."""

    words: np.ndarray
    topics: np.ndarray


def resolve_seed_words(corpus: Corpus, seed_words: Sequence[Sequence[str]]) -> SeedWords:
    """Look up each topic's list of words. Raises `SiyaqError` if a list has no known word."""
    lookup, pairs = WordLookup(corpus), set()
    for topic, words in enumerate(seed_words):
        ids_by_word = {word: lookup.find_ids(word).values() for word in words}
        missing = ", ".join(word for word in words if not ids_by_word[word])
        if words and not any(ids_by_word.values()):
            raise SiyaqError(f"No seed word of topic {topic} is in the vocabulary: {missing}")
        if missing:
            logger.warning("Seed words that are not in the vocabulary: %s", missing)
        pairs |= {(word_id, topic) for ids in ids_by_word.values() for word_id in ids}
    word_ids, topics = np.array(sorted(pairs), np.int64).reshape(-1, 2).T
    return SeedWords(word_ids, topics)


def draw_random_topics(corpus: Corpus, settings: SamplerSettings, seeds: SeedWords) -> np.ndarray:
    """Return a uniformly random topic for each token, except in documents with seed words."""
    rng = np.random.default_rng(settings.seed)
    token_topics = rng.integers(settings.topic_count, size=corpus.words.size, dtype=np.uint16)
    return apply_seed_words(corpus, token_topics, seeds)


def apply_seed_words(corpus: Corpus, token_topics: np.ndarray, seeds: SeedWords) -> np.ndarray:
    """Move each document with seed words, in place, to the topic that has most of those tokens."""
    if seeds.words.size:
        counts = np.zeros((len(corpus), seeds.topics.max() + 1), np.int32)
        for word_id, topic in zip(seeds.words, seeds.topics, strict=True):
            tokens = np.flatnonzero(corpus.words == word_id)
            np.add.at(counts[:, topic], corpus.starts.searchsorted(tokens, "right") - 1, 1)
        is_seeded = counts.any(axis=1).repeat(corpus.lengths)
        majority_topics = counts.argmax(axis=1).astype(np.uint16).repeat(corpus.lengths)
        token_topics[is_seeded] = majority_topics[is_seeded]
    return token_topics
