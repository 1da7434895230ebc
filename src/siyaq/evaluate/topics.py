"""Each topic's top words in each language, their scores, and their stability across seeds."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from siyaq.corpus import Corpus, Vocabulary
from siyaq.evaluate.coherence import SCORED_WORD_COUNT, npmi
from siyaq.utils.factorize import factorize
from siyaq.utils.ragged import compute_offsets

TOP_WORD_COUNT = 20


@dataclass(frozen=True, eq=False)
class TopicPart:
    """A topic restricted to one language.

    Attributes:
        topic: The topic's index.
        language: An ISO 639 code.
        tokens: The number of the topic's tokens in this language.
        share: `tokens` as a fraction of all the topic's tokens.
        words: The ids of at most 20 words, by decreasing count.
        weights: Each of these words' fraction of all the topic's tokens.
        coherence: The mean NPMI of the first 10 words.
        exclusivity: The mean exclusivity of the first 10 words.
    """

    topic: int
    language: str
    tokens: float
    share: float
    words: np.ndarray
    weights: np.ndarray
    coherence: float
    exclusivity: float


def topic_parts(
    word_topic: np.ndarray, corpus: Corpus, copies: np.ndarray | None = None
) -> list[TopicPart]:
    """Describe each topic in each language in which it has a token.

    A word's exclusivity is its weight in the topic divided by the sum of its weights in all
    topics (Bischof and Airoldi, 2012).

    Args:
        word_topic: Token counts, of shape (words, topics).
        corpus: The reference documents for coherence, with the same vocabulary.
        copies: The weight of each document, of shape (documents,). The default is 1.

    Returns:
        The parts, sorted by topic and language.
    """
    words_by_language = group_words_by_language(corpus.vocabulary)
    topic_totals = word_topic.sum(axis=0, dtype=np.float64)
    topic_totals[topic_totals == 0] = 1
    entries = []
    for topic in range(word_topic.shape[1]):
        counts = np.ascontiguousarray(word_topic[:, topic])
        for language, word_ids in words_by_language.items():
            used = word_ids[counts[word_ids] > 0]
            if len(used):
                order = np.argsort(-counts[used].astype(float), kind="stable")
                token_count = float(counts[used].sum(dtype=np.float64))
                entries.append((topic, language, token_count, used[order[:TOP_WORD_COUNT]]))
    parts = []
    coherences = npmi(corpus, [top_words for *_, top_words in entries], copies).tolist()
    for entry, coherence in zip(entries, coherences, strict=True):
        topic, language, token_count, top_words = entry
        weights = word_topic[top_words] / topic_totals
        exclusivities = weights[:, topic] / weights.sum(axis=1)
        parts.append(
            TopicPart(
                topic=topic,
                language=language,
                tokens=token_count,
                share=float(token_count / topic_totals[topic]),
                words=top_words,
                weights=weights[:, topic],
                coherence=coherence,
                exclusivity=float(exclusivities[:SCORED_WORD_COUNT].mean()),
            )
        )
    return parts


def group_words_by_language(vocabulary: Vocabulary) -> dict[str, np.ndarray]:
    """Return the word ids of each language, sorted by language code."""
    languages = np.array(vocabulary.languages)
    return {code: np.flatnonzero(languages == code) for code in np.unique(languages).tolist()}


def stability(seeds: Sequence[Sequence[Mapping[Hashable, float]]]) -> np.ndarray:
    """Measure how closely other seeds reproduce each topic.

    Args:
        seeds: `seeds[s][k]` maps the top words of topic `k` under seed `s` to their weights.
            At least 2 seeds are required.

    Returns:
        Each topic's cosine with its most similar topic under another seed, averaged over the
        other seeds, of shape (seeds, topics).
    """
    from scipy.sparse import csr_array

    topics = [topic for seed in seeds for topic in seed]
    words, word_ids = factorize(word for topic in topics for word in topic)
    weights = [w / math.hypot(*topic.values()) for topic in topics for w in topic.values()]
    offsets = compute_offsets(map(len, topics))
    vectors = csr_array((weights, word_ids, offsets), (len(topics), len(words)))
    vectors.sort_indices()
    topic_count = len(seeds[0])
    matrices = [
        vectors[start : start + topic_count] for start in range(0, len(topics), topic_count)
    ]

    def score_seed(matrix: csr_array) -> np.ndarray:
        others = (other for other in matrices if other is not matrix)
        return np.mean([(matrix @ other.T).max(axis=1).toarray() for other in others], axis=0)

    return np.array([score_seed(matrix) for matrix in matrices]).reshape(len(seeds), -1)
