"""The layout of `results/<name>/`. The Snakefile imports this, so it imports no library."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

# Relative to the results directory:
DOCUMENTS = "documents.parquet"
EXTRACTION = "extraction.json"
CORPUS = "preprocess/corpus"
LANGUAGES = "preprocess/languages.parquet"
ROWS = "preprocess/rows.parquet"
SENTIMENT = "annotations/sentiment.parquet"
ENTITIES = "annotations/entities.parquet"
QUOTES = "annotations/quotes.parquet"
SENSE_INVENTORY = "senses/inventory.csv"
EVALUATION = "evaluation.csv"
TOPIC_SCORES = "topic_scores.csv"
POST_TOPICS = "post_topics.parquet"
TOPIC_SUMMARY = "topic_summary.csv"
SELECTION = "selection.json"
COMPARISONS = "comparisons.csv"
TRENDS = "trends.csv"
EFFECTS = "effects.csv"
EFFECT_CURVES = "effect_curves.csv"
SEARCH_INDEX = "search.sqlite"
FIGURES = "figures"
SAMPLE = "sample"  # has tables under their paths above
# Patterns, for `str.format` or as Snakemake wildcards:
TOPIC_COUNT_DIRECTORY = "models/{model}/k{k}"
MODEL_DIRECTORY = TOPIC_COUNT_DIRECTORY + "/seed{seed}"
AUTOMATIC = "auto"  # the `k` of a model that finds its number of topics

# Relative to TOPIC_COUNT_DIRECTORY:
CLUSTERS = "clusters.parquet"

# Relative to MODEL_DIRECTORY:
MODEL = "model"
DOC_TOPICS = "doc_topics.parquet"
ASSIGNMENTS = "assignments.npy"
TRACE = "trace.csv"
TOPIC_WORDS = "topics.csv"
TOPIC_LANGUAGES = "topic_languages.csv"
HELD_OUT = "held_out.json"
ALL_POSTS = "all_posts"  # the shards of DOC_TOPICS for every post, after a fit to a sample

_MODEL_DIRECTORY_SUFFIX = re.compile(r"([^/]+)/k(\d+|auto)/seed(\d+)$")


@dataclass(frozen=True)
class ModelDirectory:
    """The directory of one trained model, with the settings that its path encodes."""

    path: Path
    model: str
    topic_count: int
    seed: int

    @classmethod
    def from_path(cls, path: str | Path) -> Self:
        """Parse a `path` that ends in `<model>/k<K>/seed<S>`."""
        path = Path(path)
        if not (match := _MODEL_DIRECTORY_SUFFIX.search(path.as_posix())):
            raise ValueError(f"{path} does not end in <model>/k<K>/seed<S>")
        if match[2] != AUTOMATIC:
            topic_count = int(match[2])
        else:
            from siyaq.outputs.doc_topics import DocTopicsReader  # loads Arrow

            topic_count = DocTopicsReader(path / DOC_TOPICS).topic_count
        return cls(path, model=match[1], topic_count=topic_count, seed=int(match[3]))

    def __truediv__(self, file_name: str) -> Path:
        return self.path / file_name


def group_seeds(directories: list[ModelDirectory]) -> list[list[ModelDirectory]]:
    """Group the `directories` that differ only in their seed, in order of appearance."""
    groups: dict[tuple[str, int], list[ModelDirectory]] = {}
    for directory in directories:
        groups.setdefault((directory.model, directory.topic_count), []).append(directory)
    return list(groups.values())
