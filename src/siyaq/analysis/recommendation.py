"""Recommending one of several numbers of topics."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from siyaq.evaluate.coherence import SCORED_WORD_COUNT
from siyaq.evaluate.scoring import aggregate_word_scores
from siyaq.outputs import paths
from siyaq.outputs.doc_topics import DocTopicsReader
from siyaq.outputs.paths import ModelDirectory, group_seeds
from siyaq.outputs.topics import read_topic_words

MIN_POSTS_PER_TOPIC = 10  # the words of a single post are perfectly coherent


class Recommendation(NamedTuple):
    directory: ModelDirectory
    reason: str


def recommend_model(directories: Sequence[ModelDirectory]) -> Recommendation:
    """Return the first seed of the number of topics with the best topic quality.

    Topic quality is coherence times diversity (Dieng et al., 2020), averaged over the seeds. Too
    few topics mix subjects and lose coherence, and too many repeat words and lose diversity.
    """
    groups = group_seeds(list(directories))
    if len(groups) == 1:
        return Recommendation(directories[0], "It is the only number of topics that was fitted.")
    coherences = [fmean(aggregate_word_scores(s)[1]["coherence"] for s in g) for g in groups]
    diversities = [fmean(map(_compute_diversity, seeds)) for seeds in groups]
    qualities = [c * d for c, d in zip(coherences, diversities, strict=True)]
    counts = [seeds[0].topic_count for seeds in groups]
    post_count = DocTopicsReader(directories[0] / paths.DOC_TOPICS).read_modelled_mask().sum()
    max_count = max(post_count // MIN_POSTS_PER_TOPIC, min(counts))
    eligible = [index for index, count in enumerate(counts) if count <= max_count]
    # A negative coherence would reward a low diversity.
    best = max(eligible, key=lambda index: (max(qualities[index], 0), coherences[index]))
    scores = "; ".join(
        f"{count} topics: {coherence:.3f} × {diversity:.2f}"
        if count <= max_count
        else f"{count} topics: too many for {post_count:,} posts"
        for count, coherence, diversity in zip(counts, coherences, diversities, strict=True)
    )
    return Recommendation(
        groups[best][0],
        f"{counts[best]} topics are recommended, as their top words have the best "
        f"product of coherence (NPMI) and diversity (the fraction that is distinct): {scores}.",
    )


def _compute_diversity(directory: ModelDirectory) -> float:
    rows = read_topic_words(directory / paths.TOPIC_WORDS)
    words = [(row.language, row.word) for row in rows if row.rank <= SCORED_WORD_COUNT]
    return len(set(words)) / len(words)
