"""The topics' table for the figures, which in a private run has only what may be shown."""

from collections.abc import Mapping

import pandas as pd

from siyaq.analysis.privacy import PrivacyFilter
from siyaq.analysis.titles import build_titles
from siyaq.corpus import Corpus
from siyaq.io.files import StrPath
from siyaq.models import load
from siyaq.outputs.posts import create_text_reader
from siyaq.outputs.selection import read_selection


def read_summary(summary_path: StrPath, selection_path: StrPath) -> pd.DataFrame:
    """Return topic_summary.csv, with its texts as they were before their escaping."""
    topic_set = read_selection(selection_path).topic_set
    words = [", ".join(topic.words) for topic in topic_set.topics]
    return pd.read_csv(summary_path).assign(topic_name=topic_set.names, words=words)


def redact_summary(summary: pd.DataFrame, inputs: Mapping[str, StrPath]) -> pd.DataFrame:
    """Retitle the topics from the words that `inputs["word_privacy"]` allows."""
    model, privacy = load(inputs["model"]), PrivacyFilter.load(inputs["word_privacy"])
    titles = build_titles(
        model,
        Corpus.load(inputs["corpus"]),
        create_text_reader(inputs["documents"], inputs["rows"]),
        privacy.compute_word_mask(model.vocabulary),
    )
    names = privacy.filter_topic_names(model.topic_set.curation.names)
    return summary.assign(
        topic_name=[
            names.get(topic, title.title)
            for topic, title in zip(summary["topic"], titles, strict=True)
        ],
        words=[", ".join(title.words) for title in titles],
    )
