"""What the default model loses by sampling, on labelled posts. Every post is scored.

A run samples twice: the posts that fit in memory, and of those the ones that are clustered. The
first table varies the former. The second varies the latter, whose rest is then searched for missed
subjects. The corpora are small, so both limits are far lower than a run's.
"""

from collections.abc import Iterator
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow as pa

import siyaq
from benchmarks.harness import print_table
from benchmarks.topics import fit_topics, format_subject_scores, read_posts
from siyaq.outputs.sample import is_in_sample

CORPORA = ["topics_mixed", "topics_en_stackoverflow", "topics_en_snippets"]
FRACTIONS = [1, 0.5, 0.2, 0.1]


def measure_samples(name: str, posts: pd.DataFrame) -> Iterator[list]:
    ids = pa.chunked_array([posts.id.astype(str)], pa.string())
    for fraction in FRACTIONS:
        sample = posts[is_in_sample(ids, fraction)]
        topics = siyaq.TopicModel().fit(sample.text).predict(posts.text)
        yield [name, f"{len(sample):,}", *format_subject_scores(posts, np.asarray(topics))[:3]]


def measure_second_pass(name: str, posts: pd.DataFrame) -> list:
    limit, scores = posts.language.value_counts().max() // 10, []
    for threshold in (len(posts), limit):  # above which the model makes the second pass
        with (
            patch("siyaq.clustering.mixture.MAX_DOCUMENTS", limit),
            patch("siyaq.clustering.update.MAX_DOCUMENTS", limit),
            patch("siyaq.models.mixture.MAX_DOCUMENTS", threshold),
        ):
            scores.append(format_subject_scores(posts, fit_topics(posts)[0])[2])
    return [name, f"{limit:,}", *scores]


def main() -> None:
    corpora = {name: read_posts(f"posts/{name}") for name in CORPORA}
    rows = (row for name, posts in corpora.items() for row in measure_samples(name, posts))
    print_table(["Corpus", "Sampled posts", "Topics", "No topic", "Subject F"], rows)
    print()
    header = ["Corpus", "Clustered posts per language", "Subject F", "With the second pass"]
    print_table(header, map(measure_second_pass, corpora, corpora.values(), strict=True))


if __name__ == "__main__":
    main()
