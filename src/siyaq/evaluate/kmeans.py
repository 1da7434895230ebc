"""The clustering baseline: k-means on tf-idf vectors."""

from collections.abc import Iterable, Iterator

import numpy as np

from siyaq.corpus import Corpus
from siyaq.utils.ragged import compute_offsets, split_into_batches

MAX_TRAINING_DOCUMENTS = 20_000
TOKENS_PER_BATCH = 500_000


def kmeans_baseline(corpus: Corpus, clusters: int, seed: int = 1) -> np.ndarray:
    """Cluster documents by k-means on L2-normalised tf-idf vectors.

    Args:
        corpus: The documents. At most 20,000 are used to fit the centroids.
        clusters: The number of clusters.
        seed: The seed of the k-means++ initialisation.

    Returns:
        Cluster ids, of shape (documents,).
    """
    return next(iter_kmeans_baselines(corpus, [(clusters, seed)]))


def iter_kmeans_baselines(corpus: Corpus, runs: Iterable[tuple[int, int]]) -> Iterator[np.ndarray]:
    """Yield `kmeans_baseline` for each (cluster count, seed) in `runs`."""
    from scipy.sparse import csr_matrix
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize
    from threadpoolctl import threadpool_limits

    def count_words(documents: np.ndarray) -> csr_matrix:
        words = corpus.gather_tokens(corpus.words, documents)
        offsets = compute_offsets(corpus.starts[documents + 1] - corpus.starts[documents])
        shape = len(documents), len(corpus.vocabulary)
        matrix = csr_matrix((np.ones(words.size, np.float32), words, offsets), shape)
        matrix.sum_duplicates()
        return matrix

    def compute_tfidf(documents: np.ndarray) -> csr_matrix:
        matrix = count_words(documents)
        matrix.data *= idf[matrix.indices]
        return normalize(matrix, copy=False)

    batches = [np.arange(*bounds) for bounds in split_into_batches(corpus.starts, TOKENS_PER_BATCH)]
    frequencies = np.sum([count_words(batch).getnnz(axis=0) for batch in batches], axis=0)
    idf = np.log(np.float32(len(corpus) + 1) / (frequencies + 1).astype(np.float32)) + 1
    sample = compute_tfidf(corpus.get_content_order()[:MAX_TRAINING_DOCUMENTS])
    for cluster_count, seed in runs:
        kmeans = KMeans(min(cluster_count, len(corpus)), n_init=1, random_state=seed)
        with threadpool_limits(1):  # threads would sum the centroids in a nondeterministic order
            kmeans.fit(sample)
        # Faster than `predict`, whose access to the centroids is strided.
        centroids = np.ascontiguousarray(kmeans.cluster_centers_.T)
        half_norms = np.square(centroids).sum(axis=0) / 2
        yield np.concatenate(
            [(half_norms - compute_tfidf(batch) @ centroids).argmin(axis=1) for batch in batches]
        )
