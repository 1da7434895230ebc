"""The fitted models that the page shows, and the description of their topics."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from siyaq.analysis.curation import curate_model
from siyaq.analysis.privacy import PrivacyFilter
from siyaq.analysis.statistics.prevalence import Prevalence
from siyaq.analysis.statistics.run import read_fit_prevalence, read_prevalence
from siyaq.analysis.titles import build_titles
from siyaq.corpus import Corpus
from siyaq.models import load
from siyaq.models.curation import Curation
from siyaq.outputs import paths
from siyaq.outputs.doc_topics import DocTopicsReader
from siyaq.outputs.paths import ModelDirectory, group_seeds
from siyaq.outputs.posts import create_text_reader
from siyaq.outputs.sample import locate_modelled_table
from siyaq.outputs.selection import read_selection
from siyaq.outputs.trace import read_trace
from siyaq.report.layout import MAX_MAPPED_TOPICS, compute_topic_layout
from siyaq.report.names import TopWordIndex
from siyaq.report.words import WordTable

MAX_TRACE_POINTS = 100


@dataclass
class Fit:
    """A model with its topic set, and its results for each input row."""

    model: Any
    seeds: Sequence[ModelDirectory]  # the first is this model's; empty outside a workflow
    main_topics: np.ndarray  # topic ids, or -1
    probabilities: np.ndarray
    prevalence: Prevalence
    is_selected: bool = False
    reason: str = ""  # for its selection

    @property
    def is_sampled(self) -> bool:
        """Whether a post has shares of several topics, unlike in a mixture or an update of one."""
        root = getattr(self.model, "root", self.model)
        return root is not None and root.name != "mixture"


def iter_fits(
    results_directory: Path,
    directories: Sequence[ModelDirectory],
    post_topics: pa.Table,
    prevalence: Prevalence | None,
) -> Iterator[Fit]:
    """Yield the selected model, curated, and then the first seed of every other fit."""
    groups, seeds, reason = group_seeds(list(directories)), [], ""
    if (results_directory / paths.SELECTION).exists():
        selection = read_selection(results_directory / paths.SELECTION)
        key = selection.directory.model, selection.directory.topic_count
        seeds = next((g for g in groups if (g[0].model, g[0].topic_count) == key), [])
        reason = selection.reason
    yield Fit(
        model=load(results_directory / paths.MODEL),
        seeds=seeds,
        main_topics=post_topics["topic"].fill_null(-1).to_numpy(),
        probabilities=post_topics["probability"].fill_null(0).to_numpy(),
        prevalence=prevalence or read_prevalence(results_directory, directories),
        is_selected=True,
        reason=reason,
    )
    if other_groups := [group for group in groups if group is not seeds]:
        corpus = Corpus.load(results_directory / paths.CORPUS)
        read_texts = create_text_reader(
            locate_modelled_table(results_directory, paths.DOCUMENTS),
            results_directory / paths.ROWS,
        )
    for group in other_groups:
        model = load(group[0] / paths.MODEL)
        curate_model(model, Curation(), corpus, read_texts)
        topics, probabilities = DocTopicsReader(group[0] / paths.DOC_TOPICS).read_main_topics()
        yield Fit(
            model, group, topics, probabilities, read_fit_prevalence(results_directory, group)
        )


def describe_fit(
    fit: Fit,
    results_directory: Path,
    word_limit: int,
    topic_names: Mapping[str, Sequence[str]],
    privacy: PrivacyFilter | None,
) -> dict[str, Any]:
    """Return the topics of `fit` with their names and words, and its curation and traces."""
    model, topic_set = fit.model, fit.model.topic_set
    allowed_words = privacy.compute_word_mask(model.vocabulary) if privacy else None
    word_table = WordTable(model, allowed_words)
    topics = [
        {"id": topic.id, "name": topic.name, "theme": topic.theme, "isNew": topic.is_new}
        | {"members": topic.members}
        | word_table.describe_topic(column, word_limit)
        for column, topic in enumerate(topic_set.topics)
    ]
    if len(topics) <= MAX_MAPPED_TOPICS:
        layout = compute_topic_layout(word_table.counts)
        for topic, position, neighbours in zip(topics, *layout, strict=True):
            topic["position"] = position.round(3).tolist()
            topic["neighbours"] = [topics[column]["id"] for column in neighbours]

    user_names, problems, anchored_names = dict(topic_set.curation.names), [], []
    if fit.seeds:
        word_index = TopWordIndex(fit.seeds[0] / paths.TOPIC_WORDS)
        naming = word_index.assign_names(topic_names)
        problems, anchored_names = naming.problems, list(naming.names.values())
        if not fit.is_selected:  # the selected model's curation already has these names
            user_names = naming.names
        for topic in [] if privacy else topics:
            language = "en" if "en" in topic["words"] else next(iter(topic["words"]), "")
            topic["anchors"] = word_index.suggest_anchors(topic["id"], language)
    if privacy:
        user_names = privacy.filter_topic_names(user_names)
        corpus_path = results_directory / paths.CORPUS
        corpus = Corpus.load(corpus_path) if corpus_path.exists() else None
        titles = build_titles(model, corpus, None, allowed_words)
        for topic, title in zip(topics, titles, strict=True):
            topic["name"] = title.title
    for topic in topics:
        topic["name"] = user_names.get(topic["id"], topic["name"])
        topic["isNamed"] = topic["id"] in user_names

    # A private page offers no curation, because the applied one may list names and hidden words.
    is_curatable = fit.is_selected and not privacy
    has_chain = model.name not in ("mixture", "updated")
    return {
        "topics": topics,
        "wordLimit": word_limit,
        "seed": model.seed,
        "isSampled": fit.is_sampled,
        "modelId": topic_set.model_id if is_curatable else None,
        "curation": topic_set.curation.to_settings() if is_curatable else None,
        "problems": problems,
        "anchoredNames": anchored_names,
        "traces": {seed.seed: _sample_trace(seed / paths.TRACE) for seed in fit.seeds if has_chain},
    }


def _sample_trace(path: Path) -> list[list[float]]:
    """Return at most `MAX_TRACE_POINTS` [sweep, log likelihood] pairs, including the last."""
    points = read_trace(path)
    stride = max(-(-len(points) // MAX_TRACE_POINTS), 1)
    return [[sweep, round(value, 4)] for sweep, _, value in points[::-stride][::-1]]
