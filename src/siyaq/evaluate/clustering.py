"""Scores of a clustering against labels, and the consensus clustering of several seeds."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from siyaq.evaluate.arrays import encode_labels, normalize_rows, sample_rows

MAX_LINKAGE_DOCUMENTS = 2_000
CELLS_PER_BATCH = 200_000


def clustering_scores(labels: ArrayLike, clusters: ArrayLike) -> dict[str, float]:
    """Score a clustering against class labels.

    Each class is matched with the cluster that maximises its F measure (Larsen and Aone, 1999).

    Args:
        labels: Classes, of shape (documents,). Rows with None, NaN or blank text are ignored.
        clusters: Clusters, of shape (documents,), with the same missing values.

    Returns:
        `precision`, `recall` and `f_measure`, weighted by class size; `macro_f`, unweighted; and
        `nmi`, the normalised mutual information. Empty if no row has a label and a cluster.
    """
    class_ids, cluster_ids = encode_labels(labels), encode_labels(clusters)
    is_valid = (class_ids >= 0) & (cluster_ids >= 0)
    if not is_valid.any():
        return {}
    from sklearn.metrics import normalized_mutual_info_score

    class_ids, cluster_ids = class_ids[is_valid], cluster_ids[is_valid]
    # The contingency table is sparse, because there may be as many labels as rows.
    cluster_count = cluster_ids.max() + 1
    cells, overlaps = np.unique(class_ids * cluster_count + cluster_ids, return_counts=True)
    cell_classes, cell_clusters = np.divmod(cells, cluster_count)
    class_sizes = np.bincount(class_ids)[cell_classes]
    cluster_sizes = np.bincount(cluster_ids)[cell_clusters]
    f_measures = 2 * overlaps / (class_sizes + cluster_sizes)
    order = np.lexsort((-overlaps, -f_measures, cell_classes))
    best = order[np.unique(cell_classes[order], return_index=True)[1]]
    weights = class_sizes[best]
    return {
        "precision": float(np.average((overlaps / cluster_sizes)[best], weights=weights)),
        "recall": float(np.average((overlaps / class_sizes)[best], weights=weights)),
        "f_measure": float(np.average(f_measures[best], weights=weights)),
        "macro_f": float(f_measures[best].mean()),
        "nmi": float(normalized_mutual_info_score(class_ids, cluster_ids)),
    }


def consensus(shares: Sequence[np.ndarray], clusters: int) -> np.ndarray:
    """Cluster documents by their topic proportions under several seeds.

    The square roots of the proportions are concatenated, a sample is clustered by average linkage
    on cosine distance, and each document joins the cluster with the highest mean similarity.

    Args:
        shares: For each seed, topic proportions of shape (documents, topics).
        clusters: The maximum number of clusters.

    Returns:
        Cluster ids of shape (documents,), numbered by decreasing size. With one seed, each
        document's largest topic.
    """
    if len(shares) == 1:
        return shares[0].argmax(axis=1)
    from scipy.cluster.hierarchy import fcluster, linkage

    def get_features(rows: np.ndarray | slice) -> np.ndarray:
        return np.sqrt(np.hstack([proportions[rows] for proportions in shares]), dtype=np.float64)

    sample = normalize_rows(get_features(sample_rows(MAX_LINKAGE_DOCUMENTS, *shares)))
    if len(sample) < 2:
        return np.zeros(len(sample), np.int64)
    sample_clusters = fcluster(linkage(sample, "average", "cosine"), clusters, "maxclust")
    means = [sample[sample_clusters == c].mean(axis=0) for c in np.unique(sample_clusters)]
    centroids = _quantize_vectors(np.stack(means))
    batch_size = 1 + CELLS_PER_BATCH // sample.shape[1]
    batches = (slice(start, start + batch_size) for start in range(0, len(shares[0]), batch_size))
    nearest = np.concatenate(
        [(_quantize_vectors(get_features(rows)) @ centroids.T).argmax(axis=1) for rows in batches]
    )
    size_order = np.argsort(-np.bincount(nearest), kind="stable")
    return np.argsort(size_order)[nearest]


def _quantize_vectors(vectors: np.ndarray) -> np.ndarray:
    """Round to integers, which BLAS sums exactly, so that a row's index cannot affect it."""
    return np.rint(vectors * 2**24)
