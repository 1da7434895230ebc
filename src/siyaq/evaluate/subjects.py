"""Scores of the posts' main topics against labelled subjects, in one language or several."""

import numpy as np
from numpy.typing import ArrayLike

from siyaq.evaluate.arrays import encode_labels

MIN_LANGUAGE_PERCENT = 10  # of a topic's posts, for a language to count as conflated


def score_subjects(topics: ArrayLike, labels: ArrayLike, languages: ArrayLike) -> dict[str, float]:
    """Compute how well topics match subjects, and whether languages share the right topics.

    Unlabelled posts are ignored. A tie for the most frequent value goes to the first in sort order.

    Args:
        topics: Each post's main topic, of shape (posts,). -1 is no topic, and counts as a miss.
        labels: Each post's subject, of shape (posts,).
        languages: ISO 639 codes, of shape (posts,).

    Returns:
        `subject_f`: the mean over subjects of the F-measure of the best matching topic.
        `joined`: of the subjects in 2 or more languages, the fraction whose languages all have the
        same most frequent topic, other than -1. NaN if there is no such subject.
        `conflated`: the fraction of posts whose language has at least 10% of their topic, and
        another most frequent subject in it than the topic's main language has.
        All are NaN if no post has a label.
    """
    subject_ids = encode_labels(labels)
    is_labelled = subject_ids >= 0
    if not is_labelled.any():
        return dict.fromkeys(("subject_f", "joined", "conflated"), np.nan)
    indices = (
        np.asarray(topics, np.int64)[is_labelled] + 1,
        np.unique(np.asarray(languages, str)[is_labelled], return_inverse=True)[1],
        subject_ids[is_labelled],
    )
    # Axes: topic, language and subject. Index 0 of the first has the posts with no topic.
    counts = np.zeros([index.max() + 1 for index in indices], np.int64)
    np.add.at(counts, indices, 1)
    return {
        "subject_f": _score_subject_f(counts.sum(axis=1)),
        "joined": _score_joined(counts),
        "conflated": _count_conflated_posts(counts[1:]) / int(counts.sum()),
    }


def _score_subject_f(topic_subject: np.ndarray) -> float:
    sizes = topic_subject.sum(axis=1, keepdims=True) + topic_subject.sum(axis=0)
    return float((2 * topic_subject / sizes)[1:].max(axis=0, initial=0).mean())


def _score_joined(counts: np.ndarray) -> float:
    is_present, modal_topics = counts.any(axis=0), counts.argmax(axis=0)
    topic_sets = [
        set(modal_topics[is_present[:, subject], subject].tolist())
        for subject in np.flatnonzero(is_present.sum(axis=0) > 1)
    ]
    is_joined = [len(topics) == 1 and 0 not in topics for topics in topic_sets]
    return float(np.mean(is_joined)) if is_joined else np.nan


def _count_conflated_posts(counts: np.ndarray) -> int:
    sizes, modal_subjects = counts.sum(axis=2), counts.argmax(axis=2)
    main_subjects = np.take_along_axis(modal_subjects, sizes.argmax(axis=1)[:, None], axis=1)
    is_large = 100 * sizes >= MIN_LANGUAGE_PERCENT * sizes.sum(axis=1, keepdims=True)
    return int(sizes[is_large & (modal_subjects != main_subjects)].sum())
