"""The clusters of posts that are not independent: the copies of a post, and an author's posts."""

from typing import NamedTuple

import numpy as np

# With fewer authors, a clustered error is too noisy to show anything. It is then used only where
# authors are compared with each other, and not where they are compared with themselves.
MIN_AUTHORS = 30


class Clustering(NamedTuple):
    """One term of a two-way clustered variance (Cameron, Gelbach and Miller, 2011)."""

    codes: np.ndarray  # each post's cluster, or -1 if it is alone in its cluster
    cluster_count: int
    sign: int
    is_by_author: bool


def build_clusterings(documents: np.ndarray | None, authors: np.ndarray | None) -> list[Clustering]:
    """Return the terms that count each pair of posts with a common document or author once."""
    terms = [(documents, 1, False), (authors, 1, True)]
    if documents is not None and authors is not None:
        pairs = documents.astype(np.int64) * (authors.max(initial=0) + 1) + authors
        terms.append((np.where((documents >= 0) & (authors >= 0), pairs, -1), -1, True))
    clusterings = []
    for keys, sign, is_by_author in terms:
        if keys is None:
            continue
        distinct, codes, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        is_shared = (sizes > 1) & (distinct >= 0)
        if is_shared.any():
            codes = np.where(is_shared, is_shared.cumsum() - 1, -1)[codes]
            clusterings.append(Clustering(codes, int(is_shared.sum()), sign, is_by_author))
    return clusterings


def has_few_authors(authors: np.ndarray) -> bool:
    return bool(np.count_nonzero(np.bincount(authors[authors >= 0])) < MIN_AUTHORS)


def identifies_authors(codes: np.ndarray, authors: np.ndarray) -> bool:
    """Return whether the groups in `codes` are the authors, so that no author has a replicate.

    One group may have several authors, as the group of all the other values does.
    """
    is_known = authors >= 0
    codes, authors = codes[is_known], authors[is_known]
    author_groups = np.zeros(authors.max(initial=0) + 1, np.int64)
    author_groups[authors] = codes
    if not np.array_equal(author_groups[authors], codes):
        return False
    author_counts = np.bincount(author_groups[np.flatnonzero(np.bincount(authors))])
    shared_count = np.count_nonzero(author_counts > 1)
    return bool(shared_count == 0 or (shared_count == 1 and len(author_counts) > MIN_AUTHORS))


def varies_between_authors(
    author_sums: np.ndarray, author_sizes: np.ndarray, sum_of_squares: float
) -> bool:
    """Return whether most of a centred variable's `sum_of_squares` lies between its authors."""
    return bool(np.sum(author_sums**2 / np.maximum(author_sizes, 1)) > sum_of_squares / 2)
