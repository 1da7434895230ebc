"""Scores of topic alignment across languages. `shares` has shape (documents, topics)."""

from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from siyaq.evaluate.arrays import encode_labels, normalize_rows, sample_rows

MAX_TRAINING_DOCUMENTS = 20_000
MAX_CLASSES = 100
MAX_QUERIES = 2_000
ROWS_PER_BATCH = 20_000
COSINES_PER_BATCH = 4_000_000
TIE_TOLERANCE = 1e-9  # cosines this close differ only by rounding error


def scores_across_languages(
    shares: np.ndarray,
    languages: ArrayLike,
    labels: ArrayLike | None = None,
    pairs: ArrayLike | None = None,
) -> dict[str, float]:
    """Compute language mixing, label transfer and mate retrieval (Platt et al., 2010).

    The reference language of mixing and mate retrieval is English, or else the most frequent.

    Args:
        shares: Topic proportions, of shape (documents, topics).
        languages: ISO 639 codes, of shape (documents,).
        labels: Classes, of shape (documents,). Required for label transfer.
        pairs: Keys that translations share, of shape (documents,). Required for mate retrieval.

    Returns:
        Those of `mixed`, `transfer_<source>_<target>` and `mates_<source>_<target>` that are
        defined for these rows. Empty if there is only one language.
    """
    languages = np.asarray(languages, str)
    codes, sizes = np.unique(languages, return_counts=True)
    if len(codes) < 2:
        return {}
    reference = "en" if "en" in codes else codes[sizes.argmax()]
    scores: dict[str, float | None] = {"mixed": score_language_mixing(shares, languages, reference)}
    for source, target in permutations(codes, 2):
        if labels is not None:
            accuracy = score_label_transfer(shares, languages, labels, source, target)
            scores[f"transfer_{source}_{target}"] = accuracy
        if pairs is not None and source == reference:
            accuracy = score_mate_retrieval(shares, languages, pairs, source, target)
            scores[f"mates_{source}_{target}"] = accuracy
    return {metric: value for metric, value in scores.items() if value is not None}


def score_label_transfer(
    shares: np.ndarray, languages: ArrayLike, labels: ArrayLike, source: str, target: str
) -> float | None:
    """Return the accuracy in `target` of a linear SVM trained on sqrt(`shares`) in `source`.

    Unlabelled rows are ignored. Returns None unless `source` has 2 classes and `target` has 1.
    """
    languages, class_ids = np.asarray(languages), encode_labels(labels)
    train = np.flatnonzero((languages == source) & (class_ids >= 0))
    test = np.flatnonzero((languages == target) & (class_ids >= 0))
    frequent_classes = np.argsort(-np.bincount(class_ids[train]), kind="stable")[:MAX_CLASSES]
    train = train[np.isin(class_ids[train], frequent_classes)]
    train = train[sample_rows(MAX_TRAINING_DOCUMENTS, shares[train], class_ids[train, None])]
    train_classes, train_targets = np.unique(class_ids[train], return_inverse=True)
    if len(train_classes) < 2 or not len(test):
        return None
    from siyaq.evaluate.svm import fit_svm  # SciPy is slow to import

    weights = fit_svm(np.sqrt(shares[train]), train_targets)
    predictions = [
        (np.sqrt(shares[batch]) @ weights[:-1] + weights[-1]).argmax(axis=1)
        for batch in _split_rows(test, ROWS_PER_BATCH)
    ]
    return float(np.mean(train_classes[np.concatenate(predictions)] == class_ids[test]))


def score_mate_retrieval(
    shares: np.ndarray, languages: ArrayLike, pairs: ArrayLike, source: str, target: str
) -> float | None:
    """Return how often a `source` document's nearest neighbour in `target` is its translation.

    Similarity is the cosine of sqrt(`shares`), and tied neighbours divide the credit. Returns
    None if no document in `source` has a translation in `target`.
    """
    languages, pair_ids = np.asarray(languages), encode_labels(pairs)
    candidates = np.flatnonzero(languages == target)
    queries = np.flatnonzero(
        (languages == source) & (pair_ids >= 0) & np.isin(pair_ids, pair_ids[candidates])
    )
    if not len(queries):
        return None
    queries = queries[sample_rows(MAX_QUERIES, shares[queries], pair_ids[queries, None])]
    candidate_vectors = normalize_rows(np.sqrt(shares[candidates], dtype=np.float64))
    accuracies = []
    for batch in _split_rows(queries, max(1, COSINES_PER_BATCH // len(candidates))):
        cosines = normalize_rows(np.sqrt(shares[batch], dtype=np.float64)) @ candidate_vectors.T
        is_nearest = cosines >= cosines.max(axis=1, keepdims=True) - TIE_TOLERANCE
        is_correct = is_nearest & (pair_ids[batch, None] == pair_ids[candidates])
        accuracies.append(is_correct.sum(axis=1) / is_nearest.sum(axis=1))
    return float(np.concatenate(accuracies).mean())


def score_language_mixing(shares: np.ndarray, languages: ArrayLike, reference: str = "en") -> float:
    """Return the fraction of documents whose largest topic is mixed.

    A topic is mixed if 10% to 90% of the documents in which it is largest are in `reference`.
    """
    main_topics = shares.argmax(axis=1)
    sizes = np.bincount(main_topics)
    is_reference = np.asarray(languages) == reference
    reference_sizes = np.bincount(main_topics[is_reference], minlength=len(sizes))
    is_mixed = (10 * reference_sizes >= sizes) & (10 * reference_sizes <= 9 * sizes)
    return float(sizes[is_mixed].sum() / len(main_topics))


def _split_rows(rows: np.ndarray, batch_size: int) -> list[np.ndarray]:
    return np.split(rows, range(batch_size, len(rows), batch_size))
