"""User-defined topic names. A name is anchored to words, as topic indices change on retraining."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from siyaq.io.files import StrPath
from siyaq.outputs.topics import read_topic_words
from siyaq.text.terms import compute_term

MIN_SUGGESTED_WORDS = 3


@dataclass(frozen=True)
class Naming:
    """The result of `name_topics`.

    Attributes:
        names: The assigned names, by topic index.
        problems: A message for each name that could not be assigned.
    """

    names: dict[int, str]
    problems: list[str]


class TopWordIndex:
    """An index of the words that a model's topics.csv lists for each topic."""

    def __init__(self, topics_csv: StrPath) -> None:
        # By language and term:
        self._topics: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        # By topic and language:
        self._words: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for row in read_topic_words(topics_csv):
            self._topics[row.language][compute_term(row.word, row.language)].add(row.topic)
            self._words[row.topic][row.language].append(row.word)

    def find_topics(self, words: Sequence[str]) -> set[int]:
        """Return the topics that list all `words`, in any spelling or inflection."""
        topics = set(self._words)
        for word in words:
            topics &= {
                topic
                for language, topics_by_term in self._topics.items()
                for topic in topics_by_term.get(compute_term(word, language), ())
            }
        return topics

    def assign_names(self, anchors: Mapping[str, Sequence[str]]) -> Naming:
        """Assign each name to the topic that lists all its words, unless that is ambiguous."""
        names_by_topic, problems = defaultdict(list), []
        for name, words in anchors.items():
            topics = sorted(self.find_topics(words))
            if len(topics) == 1:
                names_by_topic[topics[0]].append(name)
                continue
            cause = (
                f"topics {', '.join(map(str, topics))} each have these among their top words"
                if topics
                else "no topic has all of these among its top words"
            )
            problems.append(f"The name “{name}” is not used, as {cause}: {', '.join(words)}.")
        for topic, names in names_by_topic.items():
            if len(names) > 1:
                quoted = " and ".join(f"“{name}”" for name in names)
                problems.append(f"The names {quoted} are not used, as they all fit topic {topic}.")
        assigned = {topic: names[0] for topic, names in names_by_topic.items() if len(names) == 1}
        return Naming(assigned, problems)

    def suggest_anchors(self, topic: int, language: str) -> list[str]:
        """Return top words that match only `topic`, preferably in `language`, or [] if none do."""
        by_language = self._words.get(topic, {})
        other_ranks = zip_longest(*(w for code, w in by_language.items() if code != language))
        words = [*by_language.get(language, []), *(w for rank in other_ranks for w in rank if w)]
        anchors = words[:MIN_SUGGESTED_WORDS]
        matches = self.find_topics(anchors)
        for word in words[MIN_SUGGESTED_WORDS:]:
            if len(matches) > 1 and (narrowed := matches & self.find_topics([word])) != matches:
                anchors.append(word)
                matches = narrowed
        return anchors if matches == {topic} and len(anchors) > 1 else []


def name_topics(topics_csv: StrPath, anchors: Mapping[str, Sequence[str]]) -> Naming:
    """Assign each name to the one topic that has all its anchor words among its top words.

    Args:
        topics_csv: The path of a model's topics.csv.
        anchors: The words of each name, as in the config's `topic_names`. Any spelling or
            inflection of a word matches.

    Returns:
        The assigned names, and a message for each name that matches no topic, matches several,
        or shares its topic with another name.
    """
    return TopWordIndex(topics_csv).assign_names(anchors) if anchors else Naming({}, [])
