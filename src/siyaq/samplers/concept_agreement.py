"""Whether the languages of a topic agree, measured on the documents whose main topic it is.

A language's *profile* of a topic is the excess of each row's relative frequency in those documents
over its relative frequency in the whole language. Unlinked words count too: they lower agreement.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from siyaq.utils.ragged import gather_segments

PSEUDO_COUNT = 0.3  # added to observed and expected counts, so that rare rows have little weight


@dataclass(frozen=True, eq=False, kw_only=True)
class TopicDocuments:
    """The documents, grouped by language and main topic."""

    token_rows: np.ndarray  # (tokens,), in corpus order
    starts: np.ndarray  # (documents + 1,): offsets into `token_rows`
    languages: np.ndarray  # (documents,): language indices, or -1 for an empty document
    main_topics: np.ndarray  # (documents,)
    language_rows: np.ndarray  # (languages, rows): token counts
    topic_count: int

    @cached_property
    def sizes(self) -> np.ndarray:
        """Document counts, of shape (languages, topics)."""
        return np.array([[part.size for part in parts] for parts in self._documents])

    def get_documents(self, language: int, topic: int) -> np.ndarray:
        """Return the indices of the documents with this language and main topic."""
        return self._documents[language][topic]

    def compare_profiles(self, topic: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the profiles' cosines, of shape (languages, languages), and their L2 norms."""
        counts = self._count_rows(topic)
        totals = np.maximum(counts.sum(axis=1, keepdims=True), 1)
        profiles = np.maximum(counts / totals - self._background, 0)
        products = np.einsum("ar,br->ab", profiles, profiles)  # BLAS would round by thread count
        # Sampling variance inflates the norms, and so would lower the cosines of small samples.
        variances = (counts * (profiles > 0) / totals**2).sum(axis=1)
        norms = np.sqrt(np.maximum(products.diagonal() - variances, 1e-12))
        return np.minimum(products / np.outer(norms, norms), 1), norms

    def find_unsupported_documents(
        self, topic: int, languages: np.ndarray, min_ratio: float
    ) -> np.ndarray:
        """Return the documents of `topic` that none of the other `languages` predicts well.

        A language's gain on a document is the log likelihood ratio of its rows in the topic to its
        rows overall. Another language needs `min_ratio` times the gain of the document's own.
        """
        counts, unsupported = self._count_rows(topic), []
        row_count = counts.shape[1]
        topic_fractions = counts.sum(axis=1) / np.maximum(self.language_rows.sum(axis=1), 1)
        for language in languages:
            documents = self.get_documents(language, topic)
            rows = gather_segments(self.token_rows, self.starts, documents)
            lengths = self.starts[documents + 1] - self.starts[documents]
            indices = np.arange(documents.size).repeat(lengths)
            _, pairs, pair_counts = np.unique(
                indices * row_count + rows, return_inverse=True, return_counts=True
            )
            gains = {}
            for source in languages:
                held_out = pair_counts[pairs] * (source == language)  # the document's own tokens
                observed = counts[source, rows] - held_out
                expected = (self.language_rows[source, rows] - held_out) * topic_fractions[source]
                ratios = (observed + PSEUDO_COUNT) / (expected + PSEUDO_COUNT)
                gains[source] = np.bincount(indices, np.log((ratios + 1) / 2), documents.size)
            min_gains = min_ratio * gains.pop(language)
            unsupported.append(documents[np.max(list(gains.values()), axis=0) < min_gains])
        return np.concatenate(unsupported)

    @cached_property
    def _background(self) -> np.ndarray:
        return self.language_rows / np.maximum(self.language_rows.sum(axis=1, keepdims=True), 1)

    @cached_property
    def _documents(self) -> list[list[np.ndarray]]:
        documents = np.argsort(self.main_topics, kind="stable")
        by_language = (
            documents[self.languages[documents] == language]
            for language in range(len(self.language_rows))
        )
        topics = np.arange(1, self.topic_count)
        return [np.split(part, self.main_topics[part].searchsorted(topics)) for part in by_language]

    def _count_rows(self, topic: int) -> np.ndarray:
        """Return the token counts of the documents of `topic`, of shape (languages, rows)."""
        counts = np.empty_like(self.language_rows)
        for language, row_counts in enumerate(counts):
            documents = self.get_documents(language, topic)
            rows = gather_segments(self.token_rows, self.starts, documents)
            row_counts[:] = np.bincount(rows, minlength=row_counts.size)
        return counts
