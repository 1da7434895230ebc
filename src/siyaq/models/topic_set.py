"""A model's topics as users see them: after curation, with their ids, names and themes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from siyaq.io.archive import validate_json_shape
from siyaq.models.curation import Curation, combine_curations

JSON_SHAPE = {
    "model_id": str,
    "ancestors": {str: int},
    "curation": dict,
    "topic_list": [
        {"id": int, "name": str, "theme": int, "words": [str], "is_new": bool, "members": [int]}
    ],
}


class Topic(NamedTuple):
    """A curated topic. It has no name or words, and theme -1, until `curate_model` describes it."""

    id: int
    name: str
    theme: int
    words: list[str]
    is_new: bool
    members: list[int]  # the fitted topics that it sums, of which the first is `id`

    @classmethod
    def from_id(cls, topic: int, name: str = "", is_new: bool = False) -> Self:
        return cls(topic, name, -1, [], is_new, [topic])


@dataclass(frozen=True)
class TopicSet:
    """The curated topics of one model. A fitted topic is a column of the model's arrays.

    Attributes:
        topics: The curated topics by ascending id. Merges and drops leave gaps in the ids.
        fitted_count: The number of fitted topics.
        curation: Every edit so far, in normal form, with this model's id.
        ancestors: The fitted topic count of each model that this one updates, by its id, oldest
            first. Those topics have the same ids here.
    """

    topics: list[Topic]
    fitted_count: int
    curation: Curation
    ancestors: dict[str, int]

    @classmethod
    def from_names(cls, model_id: str, names: list[str]) -> Self:
        """Return an uncurated set, with a topic for each name."""
        topics = [Topic.from_id(topic, name) for topic, name in enumerate(names)]
        return cls(topics, len(names), Curation(model=model_id), {})

    @classmethod
    def from_json(cls, record: Mapping[str, Any], fitted_count: int) -> Self:
        """Invert `to_json`. Raises `ValueError` if `record` is malformed."""
        validate_json_shape(record, JSON_SHAPE, "topic set")
        if not re.fullmatch(r"\w+-[0-9a-f]+", record["model_id"]):
            raise ValueError("its `model_id` is malformed")
        expected = cls.from_names(record["model_id"], [""] * fitted_count).regroup_topics(
            Curation.from_settings(record["curation"])
        )
        topics = [Topic(**topic) for topic in record["topic_list"]]
        if [(t.id, t.members) for t in topics] != [(t.id, t.members) for t in expected.topics]:
            raise ValueError("its topics do not match its curation")
        return replace(expected, topics=topics, ancestors=record["ancestors"])

    def to_json(self) -> dict[str, Any]:
        return {
            "model_id": self.model_id,
            "ancestors": self.ancestors,
            "curation": self.curation.to_settings(),
            "topic_list": [topic._asdict() for topic in self.topics],
        }

    @property
    def model_id(self) -> str:
        """The identifier of the fit, which a curation does not change."""
        assert self.curation.model is not None
        return self.curation.model

    @property
    def lineage(self) -> dict[str, int]:
        """`ancestors`, followed by this model."""
        return self.ancestors | {self.model_id: self.fitted_count}

    @cached_property
    def ids(self) -> np.ndarray:
        return np.array([topic.id for topic in self.topics], np.int32)

    @property
    def names(self) -> list[str]:
        return [topic.name for topic in self.topics]

    @property
    def themes(self) -> np.ndarray:
        return np.array([topic.theme for topic in self.topics], np.int32)

    @cached_property
    def columns(self) -> np.ndarray:
        """The index in `topics` of each fitted topic, or -1 if it is dropped."""
        columns = np.full(self.fitted_count, -1)
        for column, topic in enumerate(self.topics):
            columns[topic.members] = column
        return columns

    @property
    def dropped_groups(self) -> list[list[int]]:
        """The members of each dropped topic."""
        groups = {group[0]: group for group in self.curation.merge}
        return [groups.get(topic, [topic]) for topic in self.curation.drop]

    def regroup_topics(self, curation: Curation) -> Self:
        """Return the set after `curation`. A topic keeps its description, which may be outdated."""
        combined = combine_curations(self.curation, curation, self.fitted_count)
        groups = {group[0]: group for group in combined.merge}
        removed_ids = {*combined.drop, *(topic for group in combined.merge for topic in group[1:])}
        topics = [
            topic._replace(members=groups.get(topic.id, topic.members))
            for topic in self.topics
            if topic.id not in removed_ids
        ]
        return replace(self, topics=topics, curation=combined)

    def append_topics(self, model_id: str, fitted_count: int) -> TopicSet:
        """Return the set of an updated model, whose further fitted topics are new."""
        topics = [topic._replace(is_new=False) for topic in self.topics]
        topics += [Topic.from_id(k, is_new=True) for k in range(self.fitted_count, fitted_count)]
        return TopicSet(topics, fitted_count, replace(self.curation, model=model_id), self.lineage)

    def sum_members(self, values: np.ndarray) -> np.ndarray:
        """Return a new array with a column for each curated topic, from one for each fitted one."""
        sums = values[:, self.ids]
        for column, topic in enumerate(self.topics):
            for member in topic.members[1:]:
                sums[:, column] += values[:, member]
        return sums

    def curate_proportions(self, proportions: np.ndarray) -> np.ndarray:
        """Map proportions of shape (rows, fitted topics) to (rows, curated topics).

        A row whose main topic is dropped becomes zero, and the others sum to 1 again.
        """
        if len(self.topics) == self.fitted_count:
            return proportions
        curated = self.sum_members(proportions)
        if self.curation.drop:
            dropped = [sum(proportions[:, k] for k in group) for group in self.dropped_groups]
            curated *= compute_row_scales(curated.max(axis=1), np.array(dropped))[:, None]
        return curated

    def find_main_topics(self, proportions: np.ndarray) -> np.ndarray:
        """Return the id of each row's largest curated proportion, or -1 if it is zero or NaN."""
        return np.where(proportions.max(axis=1) > 0, self.ids[proportions.argmax(axis=1)], -1)


def compute_row_scales(largest_kept: np.ndarray, dropped: np.ndarray) -> np.ndarray:
    """Return the factor that renormalises each row, or 0 if its main topic is dropped.

    Args:
        largest_kept: Each row's largest proportion among the topics that are not dropped.
        dropped: The dropped topics' proportions, of shape (dropped topics, rows).
    """
    is_kept = largest_kept >= dropped.max(axis=0)
    return is_kept / np.maximum(1 - sum(dropped), np.finfo(np.float32).eps)
