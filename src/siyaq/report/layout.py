"""A 2D embedding of topics, in which topics with similar word distributions are close."""

import numpy as np

MAX_WORDS = 5_000
MAX_NEIGHBOUR_DISTANCE = 0.95  # Hellinger distance, which is 1 for disjoint vocabularies
MAX_MAPPED_TOPICS = 1_000  # more are illegible, and the cost is quadratic
SMACOF_ITERATIONS = 60


def compute_topic_layout(word_topic: np.ndarray) -> tuple[np.ndarray, list[list[int]]]:
    """Return each topic's position in the unit square, and up to 3 nearest neighbours."""
    topic_count = word_topic.shape[1]
    if topic_count == 1:
        return np.full((1, 2), 0.5), [[]]
    counts = word_topic[np.argsort(-word_topic.sum(axis=1).astype(float))[:MAX_WORDS]]
    roots = np.sqrt(counts / np.maximum(counts.sum(axis=0), 1))
    distances = np.sqrt(np.maximum(1 - roots.T @ roots, 0)).round(6)
    np.fill_diagonal(distances, -1)
    order = np.argsort(distances, axis=1, kind="stable")
    # Most topics share few words and are almost equidistant, so ranks are more informative.
    ranks = np.argsort(order, axis=1)
    positions = _embed_distances(np.sqrt((ranks + ranks.T) / (2 * topic_count)))
    origin, extent = positions.min(axis=0), np.ptp(positions, axis=0)
    neighbours = [
        nearest[row[nearest] < MAX_NEIGHBOUR_DISTANCE].tolist()
        for nearest, row in zip(order[:, 1:4], distances, strict=True)
    ]
    return (positions - origin + (extent.max() - extent) / 2) / extent.max(), neighbours


def _embed_distances(distances: np.ndarray) -> np.ndarray:
    """Run classical MDS, then SMACOF. `sklearn.manifold` would cost the job a 1 s import."""
    point_count = len(distances)
    centring = np.eye(point_count) - 1 / point_count
    eigenvalues, eigenvectors = np.linalg.eigh(centring @ distances**2 @ centring / -2)
    positions = eigenvectors[:, :-3:-1] * np.sqrt(np.maximum(eigenvalues[:-3:-1], 0))
    positions += np.random.default_rng(0).normal(0, 1e-4, positions.shape)  # separates equal points
    for _ in range(SMACOF_ITERATIONS):
        x, y = positions.T
        ratios = distances / np.maximum(np.hypot(x - x[:, None], y - y[:, None]), 1e-9)
        positions = (ratios.sum(axis=1)[:, None] * positions - ratios @ positions) / point_count
    return positions
