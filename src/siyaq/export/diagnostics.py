"""MALLET's diagnostics of each topic and its top words."""

import re
from collections.abc import Iterator
from xml.sax.saxutils import escape

import numpy as np

from siyaq.export.training_state import DocumentBatch, TrainingState

_INVALID_XML_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_PROPORTION_THRESHOLDS = (0.02, 0.3, 0.5)


def escape_xml(text: str) -> str:
    return escape(_INVALID_XML_CHARACTERS.sub("\ufffd", text))


class Diagnostics:
    """`top_words` has the ids of at most `max_words` words for each topic."""

    def __init__(self, state: TrainingState, top_words: list[np.ndarray], max_words: int) -> None:
        self._word_topic, self._word_labels = state.word_topic, state.word_labels
        self._top_words, self._max_words = top_words, max_words
        self._alphas, self._beta = state.alphas, state.model.fitted_beta
        self._word_totals = self._word_topic.sum(axis=1)
        self._topic_totals = self._word_topic.sum(axis=0)
        topic_count = self._alphas.size

        self._rank_bits = np.zeros(self._word_topic.shape, np.uint32)
        for topic, words in enumerate(top_words):
            self._rank_bits[words, topic] = 1 << np.arange(words.size)
        # For each topic, counts of the documents in which it has: both of two top words; any
        # token; the most tokens; and at least each of the `_PROPORTION_THRESHOLDS`.
        self._cooccurrences = np.zeros((topic_count, max_words, max_words))
        self._document_counts, self._rank_1_counts = np.zeros((2, topic_count))
        self._threshold_counts = np.zeros((len(_PROPORTION_THRESHOLDS), topic_count))
        self._count_log_sums = np.zeros(topic_count)  # of n log n, for the document entropy
        for batch in state.iter_batches():
            self._count_documents(batch)
            self._count_cooccurrences(batch)

    def format_xml(self) -> Iterator[str]:
        yield '<?xml version="1.0" encoding="UTF-8"?>\n<model>\n'
        for topic, words in enumerate(self._top_words):
            topic_scores, word_scores = self._compute_scores(topic)
            attributes = " ".join(f"{name}='{score:.4f}'" for name, score in topic_scores.items())
            yield f"<topic id='{topic}' {attributes}>\n"
            counts = self._word_topic[words, topic]
            probabilities = counts / max(self._topic_totals[topic], 1)
            for rank, word_id in enumerate(words):
                attributes = " ".join(f"{name}='{s[rank]:.4f}'" for name, s in word_scores.items())
                yield (
                    f"<word rank='{rank + 1}' count='{counts[rank]}' "
                    f"prob='{probabilities[rank]:.5f}' "
                    f"cumulative='{probabilities[: rank + 1].sum():.5f}' "
                    f"docs='{self._cooccurrences[topic, rank, rank]:.0f}' {attributes}>"
                    f"{escape_xml(self._word_labels[word_id])}</word>\n"
                )
            yield "</topic>\n"
        yield "</model>\n\n"

    def _count_documents(self, batch: DocumentBatch) -> None:
        counts = batch.count_document_topics()
        self._document_counts += np.count_nonzero(counts, axis=0)
        self._rank_1_counts += np.bincount(counts.argmax(axis=1), minlength=self._alphas.size)
        self._count_log_sums += (counts * np.log(np.maximum(counts, 1))).sum(axis=0)
        proportions = (counts + self._alphas) / (batch.lengths + self._alphas.sum())[:, None]
        self._threshold_counts += [
            ((proportions >= threshold) & (counts > 0)).sum(axis=0)
            for threshold in _PROPORTION_THRESHOLDS
        ]

    def _count_cooccurrences(self, batch: DocumentBatch) -> None:
        bitmasks = np.zeros((self._alphas.size, len(batch.ids)), np.uint32)
        token_bits = self._rank_bits[batch.token_words, batch.token_topics]
        np.bitwise_or.at(bitmasks, (batch.token_topics, batch.token_documents), token_bits)
        for cooccurrences, masks in zip(self._cooccurrences, bitmasks, strict=True):
            indicators = (masks[masks > 0, None] >> np.arange(self._max_words) & 1).astype(float)
            cooccurrences += indicators.T @ indicators

    def _compute_scores(self, topic: int) -> tuple[dict[str, float], dict[str, np.ndarray]]:
        """Return the topic's and its words' scores. An empty topic scores 0, not MALLET's NaN."""
        words, counts, beta = self._top_words[topic], self._word_topic[:, topic], self._beta
        token_count = max(self._topic_totals[topic], 1)
        vocabulary_size = np.count_nonzero(self._word_totals)
        probabilities = counts / token_count
        corpus_probabilities = self._word_totals / self._topic_totals.sum()

        cooccurrences = self._cooccurrences[topic, : words.size, : words.size]
        frequencies = cooccurrences.diagonal()
        pair_scores = np.tril(np.log((cooccurrences + beta) / (frequencies + beta)), -1)
        by_token, by_document = counts[words] / counts[words].sum(), frequencies / frequencies.sum()
        mixture = (by_token + by_document) / 2
        js_terms = _compute_kl_terms(by_token, mixture) + _compute_kl_terms(by_document, mixture)
        smoothed = (self._word_topic[words] + beta) / (self._topic_totals + vocabulary_size * beta)
        uniform_terms = _compute_kl_terms(probabilities, 1 / vocabulary_size)
        corpus_terms = _compute_kl_terms(probabilities, corpus_probabilities)
        word_scores = {
            "word-length": np.array([len(self._word_labels[word]) for word in words], float),
            "coherence": pair_scores.min(axis=1, initial=0),
            "uniform_dist": uniform_terms[words],
            "corpus_dist": corpus_terms[words],
            "token-doc-diff": js_terms / 2,
            "exclusivity": smoothed[:, topic] / smoothed.sum(axis=1),
        }
        document_count = max(self._document_counts[topic], 1)
        above_2_percent, above_30_percent, above_50_percent = self._threshold_counts[:, topic]
        topic_scores = {
            "tokens": self._topic_totals[topic],
            "document_entropy": np.log(token_count) - self._count_log_sums[topic] / token_count,
            "word-length": word_scores["word-length"].sum() / self._max_words,
            "coherence": pair_scores.sum(),
            "uniform_dist": uniform_terms.sum(),
            "corpus_dist": corpus_terms.sum(),
            "eff_num_words": 1 / np.square(probabilities).sum() if words.size else 0,
            "token-doc-diff": word_scores["token-doc-diff"].sum(),
            "rank_1_docs": self._rank_1_counts[topic] / document_count,
            "allocation_ratio": above_50_percent / max(above_2_percent, 1),
            "allocation_count": above_30_percent / document_count,
            "exclusivity": word_scores["exclusivity"].sum() / self._max_words,
        }
        return topic_scores, word_scores


def _compute_kl_terms(p: np.ndarray, q: np.ndarray | float) -> np.ndarray:
    """Return the summands of the Kullback-Leibler divergence."""
    return p * np.log(np.divide(p, q, out=np.ones(p.size), where=p > 0))
