"""Resolution of subjects to speakers: surnames to full names, and pronouns to antecedents."""

import re
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from siyaq.annotation.linking.spelling import list_short_forms, parse_name
from siyaq.annotation.quotes.clauses import PERSONAL, Subject
from siyaq.annotation.spans import Entity

MAX_ANTECEDENT_DISTANCE = 4  # sentences and reporting clauses

_ENCLOSED = re.compile(r'[<«"“《][^<>«»"“”]+[>»"”》]')


class Speaker(NamedTuple):
    name: str
    start: int
    end: int


class Referent(NamedTuple):
    """A possible antecedent. One without a `speaker` blocks the search for an earlier one."""

    speaker: Speaker | None
    agreement: int


class NameLookup:
    """The names of one text, by their bounds and by surname."""

    def __init__(self, text: str, entities: list[Entity]) -> None:
        self._text = text
        self._entity_by_bounds = {(entity.start, entity.end): entity for entity in entities}
        # None marks a surname that 2 people share.
        self._person_by_surname: dict[str, Entity | None] = {}
        for entity in entities:
            if entity.type == "PER" and (
                forms := list_short_forms(name := parse_name(entity.name))
            ):
                other = self._person_by_surname.setdefault(forms[0], entity)
                if other and parse_name(other.name).words[0] != name.words[0]:
                    self._person_by_surname[forms[0]] = None

    def make_referent(self, subject: Subject, offset: int) -> Referent:
        """Return the referent of a subject in the sentence that starts at `offset`."""
        if subject.bounds is None:
            return Referent(None, subject.agreement)
        start, end = offset + subject.bounds[0], offset + subject.bounds[1]
        if _ENCLOSED.fullmatch(self._text, start, end):
            start, end = start + 1, end - 1
        entity = self._entity_by_bounds.get((start, end))
        name = entity.name if entity else " ".join(self._text[start:end].split())
        if person := self._person_by_surname.get(parse_name(name).key):
            speaker = Speaker(person.name, person.start, person.end)
            return Referent(speaker, subject.agreement & PERSONAL or PERSONAL)
        return Referent(Speaker(name, start, end), subject.agreement)


class Antecedents:
    """The most recent subjects. They are parsed lazily, because few are ever referred to."""

    def __init__(self) -> None:
        self._items: deque[Referent | Callable[[], Referent | None]] = deque(
            maxlen=MAX_ANTECEDENT_DISTANCE
        )

    def add(self, item: Referent | Callable[[], Referent | None]) -> None:
        self._items.append(item)

    def resolve_pronoun(self, agreement: int) -> Referent:
        """Return the most recent subject that agrees with the pronoun."""
        for item in reversed(self._items):
            referent = item if isinstance(item, Referent) else item()
            if referent and referent.agreement & agreement:
                return Referent(referent.speaker, referent.agreement & agreement)
        return Referent(None, agreement)
