"""Pruning of the vocabulary by document frequency."""

from dataclasses import dataclass

import numpy as np

# Below either size a language's posts are a small sample, and the default limits keep every word.
_MIN_WORDS_TO_PRUNE = 1000
_MIN_POSTS_TO_PRUNE = 100


@dataclass(frozen=True)
class Pruning:
    """Limits on document frequency. Each applies per language and counts distinct posts.

    Args:
        min_posts: The minimum number of posts that contain a word. The default grows with the
            fourth root of the number of posts.
        max_share: The maximum fraction of posts that contain a word. The default is 0.6, or 1 for
            a small corpus.
        max_words: The maximum vocabulary size. The words in the most posts are kept.
    """

    min_posts: int | None = None
    max_share: float | None = None
    max_words: int = 100_000

    def compute_bounds(self, document_frequencies: np.ndarray, post_count: int) -> tuple[int, int]:
        """Return the minimum and maximum document frequency for 1 language."""
        is_large = (
            post_count >= _MIN_POSTS_TO_PRUNE
            and np.count_nonzero(document_frequencies) >= _MIN_WORDS_TO_PRUNE
        )
        # 1 below 200 posts, 2 for 1,000, 4 for 10,000 and 13 for a million.
        minimum = self.min_posts or (round(post_count**0.25 / 2.5) if is_large else 1)
        maximum = int((self.max_share or (0.6 if is_large else 1)) * post_count)
        return minimum, maximum

    def select_terms(
        self, terms: list[str], document_frequencies: np.ndarray, post_count: int
    ) -> list[int]:
        """Return the indices of the `terms` to keep, sorted by term."""
        minimum, maximum = self.compute_bounds(document_frequencies, post_count)
        indices = np.flatnonzero(
            (document_frequencies >= minimum) & (document_frequencies <= maximum)
        ).tolist()
        indices.sort(key=terms.__getitem__)
        if len(indices) > self.max_words:
            order = np.argsort(-document_frequencies[indices], kind="stable")
            most_frequent = order[: self.max_words]
            indices = [indices[rank] for rank in np.sort(most_frequent).tolist()]
        return indices
