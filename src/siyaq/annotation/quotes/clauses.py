"""The types that the parsers of reporting clauses share. Positions are relative to a sentence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from siyaq.annotation.spans import Bounds

MASK = "\ufffc"
MAX_SUBJECT_DISTANCE = 250  # characters from a verb to the far end of its subject

# Bit flags. A pronoun can refer to a subject only if they share one.
MASCULINE, FEMININE, NEUTER, PLURAL = 1, 2, 4, 8
PERSONAL, IMPERSONAL = MASCULINE | FEMININE, NEUTER | PLURAL
ANY_AGREEMENT = PERSONAL | IMPERSONAL


class Subject(NamedTuple):
    """A grammatical subject. Without `bounds`, it is a pronoun or could not be identified."""

    bounds: Bounds | None
    agreement: int
    is_pronoun: bool = False


UNKNOWN_SUBJECT = Subject(None, ANY_AGREEMENT)


class ReportingClause(NamedTuple):
    """A reporting verb, its subject and the reported content."""

    verb_start: int
    subject: Subject
    content: Bounds | None
    is_source: bool = False  # "according to X", after which a pronoun does not refer to X


class Name(NamedTuple):
    start: int
    end: int
    is_person: bool
    has_preposition: bool  # an Arabic clitic, as in لأحمد, "to Ahmad"

    def to_subject(self, agreement: int = 0) -> Subject:
        default = PERSONAL if self.is_person else NEUTER
        return Subject((self.start, self.end), agreement or default)


class MaskedSentence(NamedTuple):
    """A sentence whose marked quotations are replaced by `MASK`, and the names outside them."""

    text: str
    names: list[Name]

    def find_names(self, start: int, end: int) -> list[Name]:
        """Return the names that start in the range."""
        return [name for name in self.names if start <= name.start < end]

    def find_name_ending_at(self, position: int) -> Name | None:
        return next((name for name in self.names if name.end == position), None)

    def iter_matches_outside_names(
        self, pattern: re.Pattern[str], start: int, end: int
    ) -> Iterator[re.Match[str]]:
        """Yield the matches that do not split a name, as "of" would in "Bank of England"."""
        for match in pattern.finditer(self.text, start, end):
            position = match.start()
            if not any(name.start <= position < name.end for name in self.names):
                yield match

    def has_other_person(self, subject: Subject, start: int, end: int) -> bool:
        """Return whether the range names a person outside `subject`."""
        subject_start, subject_end = subject.bounds or (0, 0)
        return any(
            name.is_person and not subject_start <= name.start < subject_end
            for name in self.find_names(start, end)
        )
