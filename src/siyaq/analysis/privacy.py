"""What `report.private` removes from the report and from the spreadsheets."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from siyaq.analysis.word_screening import AUTHOR, PERSON, extract_terms
from siyaq.corpus import Vocabulary
from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath
from siyaq.outputs.topics import TopicWord
from siyaq.outputs.word_privacy import WordPrivacy, read_word_privacy
from siyaq.utils.logging import logger

_ENUMERATED_SETTINGS = ("sampler", "words")  # any other string may be a path or a word


class PrivacyFilter:
    """Applies word_privacy.parquet. A word that the table does not list is withheld."""

    def __init__(self, rows: list[WordPrivacy]) -> None:
        withheld = {(row.language, row.word) for row in rows if row.reason}
        self._allowed_words = {(row.language, row.word) for row in rows} - withheld
        self._name_terms = {row.term for row in rows if row.reason in (PERSON, AUTHOR)}

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return cls(read_word_privacy(path))

    def compute_word_mask(self, vocabulary: Vocabulary) -> np.ndarray:
        """Return whether each word of `vocabulary` may be shown."""
        words = zip(vocabulary.languages, vocabulary.forms, strict=True)
        return np.array([word in self._allowed_words for word in words], bool)

    def filter_topic_words(self, words: Iterable[TopicWord]) -> list[TopicWord]:
        """Return the rows of topics.csv that may be shown, without their sense labels."""
        return [w._replace(sense="") for w in words if (w.language, w.word) in self._allowed_words]

    def filter_topic_names(self, names: Mapping[int, str]) -> dict[int, str]:
        """Return the topic `names` that contain no person's name, and warn of the others."""
        allowed = {}
        for topic, name in names.items():
            if extract_terms(name) & self._name_terms:
                logger.warning(f"`report.private` omits the topic name “{name}”: it names a person")
            else:
                allowed[topic] = name
        return allowed


def redact_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Replace each list in `settings` by its length, and each free-form string by "given"."""

    def redact_value(key: str, value: Any) -> Any:
        if isinstance(value, list | tuple | dict):
            return f"{len(value)} listed" if value else None
        return "given" if isinstance(value, str) and key not in _ENUMERATED_SETTINGS else value

    return {key: redact_value(key, value) for key, value in settings.items()}


def reject_private_export(private: bool, export_name: str) -> None:
    """Raise `SiyaqError` if `private`, for an export that cannot be filtered."""
    if private:
        raise SiyaqError(
            f"`report.private` is true, and {export_name} would contain rare words and names: "
            "set it to false for this export"
        )
