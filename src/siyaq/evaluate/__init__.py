"""Scores of topics and of topic proportions. No score depends on the order of the rows."""

from siyaq.evaluate.clustering import clustering_scores, consensus
from siyaq.evaluate.coherence import npmi
from siyaq.evaluate.crosslingual import (
    score_label_transfer,
    score_language_mixing,
    score_mate_retrieval,
    scores_across_languages,
)
from siyaq.evaluate.kmeans import kmeans_baseline
from siyaq.evaluate.subjects import score_subjects
from siyaq.evaluate.topics import stability, topic_parts

__all__ = [
    "clustering_scores",
    "consensus",
    "kmeans_baseline",
    "npmi",
    "score_label_transfer",
    "score_language_mixing",
    "score_mate_retrieval",
    "score_subjects",
    "scores_across_languages",
    "stability",
    "topic_parts",
]
