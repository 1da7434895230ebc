"""Applying a curation to a fitted model, and describing the topics that result."""

from dataclasses import replace
from typing import TYPE_CHECKING

from siyaq.analysis.titles import TextReader, build_titles
from siyaq.corpus import Corpus
from siyaq.errors import SiyaqError
from siyaq.models.curation import Curation
from siyaq.models.topic_set import TopicSet
from siyaq.text.word_matching import match_texts

if TYPE_CHECKING:
    from siyaq.models.base import BaseTopicModel


def curate_model(
    model: BaseTopicModel,
    curation: Curation,
    corpus: Corpus | None = None,
    read_texts: TextReader | None = None,
) -> None:
    """Apply `curation` on top of the earlier ones, and give every topic a name, theme and words.

    A topic keeps its title unless it gains members, or the title has a hidden word.

    Args:
        model: A fitted model. Its `topic_set` is replaced.
        curation: The edits. An empty one only describes the topics.
        corpus: The training corpus, in which the phrases of titles are found.
        read_texts: Gives those phrases their written form.

    Raises:
        SiyaqError: If `curation` is invalid or is for another model. `model` is then unchanged.
    """
    previous = model.topic_set
    check_model_id(curation, previous)
    topic_set = previous.regroup_topics(curation)
    user_names, hide_words = topic_set.curation.names, topic_set.curation.hide_words
    # A title shows glosses, so only titling again reveals whether it has a hidden Arabic word.
    previous_titles = {}
    if any(previous.names) and hide_words != previous.curation.hide_words:
        previous_titles = dict(
            zip(previous.ids, build_titles(model, corpus, read_texts), strict=True)
        )
    previous_members = {topic.id: topic.members for topic in previous.topics}
    model.topic_set, topics = topic_set, []
    for topic, described, is_hidden in zip(
        topic_set.topics,
        build_titles(model, corpus, read_texts),
        match_texts(topic_set.names, hide_words),
        strict=True,
    ):
        is_outdated = (
            is_hidden
            or topic.members != previous_members[topic.id]
            or described.title != previous_titles.get(topic.id, described).title
        )
        title = topic.name if topic.name and not is_outdated else described.title
        name, theme = user_names.get(topic.id, title), int(model.themes[topic.id])
        topics.append(topic._replace(name=name, theme=theme, words=described.words))
    model.topic_set = replace(topic_set, topics=topics)


def check_model_id(curation: Curation, topic_set: TopicSet) -> None:
    """Raise `SiyaqError` if `curation` has the ids of a model that `topic_set` does not extend."""
    if curation.model is None or not curation.topic_ids:
        return
    if curation.model not in topic_set.lineage:
        raise SiyaqError(
            f"The curation is for the model {curation.model}, but this model is "
            f"{topic_set.model_id}, whose topics have other ids. To keep the curated topics, set "
            "`base_model` to a copy of that model; otherwise remove `curation` and curate again"
        )
    if (topic := max(curation.topic_ids)) >= (count := topic_set.lineage[curation.model]):
        raise SiyaqError(
            f"The curation refers to topic {topic}, but the topic ids of its model, "
            f"{curation.model}, are 0 to {count - 1}"
            + ("" if count == topic_set.fitted_count else f". This model is {topic_set.model_id}")
        )
