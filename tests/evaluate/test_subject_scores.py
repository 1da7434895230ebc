import numpy as np
import pytest

from siyaq.evaluate.subjects import score_subjects


def score_groups(*groups):
    """Score posts that are given as (topic, label, language, post count)."""
    posts = [group[:3] for group in groups for _ in range(group[3])]
    return score_subjects(*zip(*posts, strict=True))


def test_scores_match_hand_computed_example():
    scores = score_groups(
        (0, "oil", "en", 6),
        (0, "oil", "ar", 3),
        (1, "tennis", "en", 5),
        (1, "film", "ar", 2),
        (1, "tennis", "ar", 1),
        (2, "tennis", "ar", 2),
        (-1, "film", "ar", 1),
    )
    assert scores == pytest.approx(
        {"subject_f": (1 + 12 / 16 + 4 / 11) / 3, "joined": 1 / 2, "conflated": 3 / 20}
    )


def test_posts_without_topic_count_as_misses():
    scores = score_groups((-1, "oil", "en", 3), (-1, "oil", "ar", 2), (-1, "film", "zh", 2))
    assert scores == {"subject_f": 0, "joined": 0, "conflated": 0}
    scores = score_groups((-1, "oil", "en", 2), (4, "oil", "en", 1), (4, "oil", "ar", 1))
    assert scores == pytest.approx({"subject_f": 4 / 6, "joined": 0, "conflated": 0})


@pytest.mark.parametrize(("main_count", "expected"), [(9, 1 / 10), (10, 0)])
def test_conflation_requires_10_percent_of_topic(main_count, expected):
    scores = score_groups((0, "oil", "zh", main_count), (0, "film", "ar", 1))
    assert scores["conflated"] == expected
    assert np.isnan(scores["joined"])


def test_joined_requires_every_language_of_subject():
    scores = score_groups((0, "oil", "en", 2), (0, "oil", "ar", 2), (1, "oil", "zh", 2))
    assert scores["joined"] == 0


def test_unlabelled_posts_are_ignored():
    scores = score_groups((0, "oil", "en", 2), (0, "oil", "ar", 1), (0, None, "zh", 5))
    assert scores == {"subject_f": 1, "joined": 1, "conflated": 0}
    assert np.isnan(list(score_groups((0, "", "en", 2)).values())).all()
