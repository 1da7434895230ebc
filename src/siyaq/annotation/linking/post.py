"""Linking within one post: a short form refers to the full name that the same post has."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from siyaq.annotation.linking.known_names import find_known_name
from siyaq.annotation.linking.spelling import (
    ParsedName,
    list_acronyms,
    list_short_forms,
    parse_name,
)
from siyaq.annotation.spans import Entity, Quote

PERSON = "PER"
STANDARD_TYPES = frozenset({PERSON, "LOC", "ORG", "MISC"})

type Mention = tuple[str, str]  # name and type


class _Analysis(NamedTuple):
    """What linking needs of one mention, apart from its context."""

    name: ParsedName
    short_forms: tuple[str, ...]  # the keys of a person's short forms, or of another's acronyms
    known: Mention | None  # its entity and type in the shipped table


@lru_cache(maxsize=50_000)
def _analyse_mention(mention: Mention) -> _Analysis:
    name, mention_type = parse_name(mention[0]), mention[1]
    if mention_type != PERSON:
        short_forms = list(list_acronyms(name))
    else:
        short_forms = list_short_forms(name)
        if short_forms and name.language != "ar":  # an Arabic given name is too common
            short_forms.append(name.words[0])
    known = find_known_name(name.key)
    link = known and (known.entity, get_known_type(name, mention_type) or mention_type)
    return _Analysis(name, tuple(short_forms), link)


def find_known_link(mention: Mention) -> Mention | None:
    """Return the entity and type that the shipped table has for `mention`."""
    return _analyse_mention(mention).known


def resolve_short_forms(mentions: Sequence[Mention]) -> dict[Mention, Mention]:
    """Return the full form of each short form that exactly one name in `mentions` expands."""
    analyses = {mention: _analyse_mention(mention) for mention in mentions}
    expansions: dict[str, list[Mention]] = {}
    for mention, analysis in analyses.items():
        for key in analysis.short_forms:
            expansions.setdefault(key, []).append(mention)
    full_forms = {}
    order = dict(zip(analyses, count(), strict=False))
    for mention, (name, *_) in analyses.items():
        if name.key not in expansions:
            continue
        # A firm is often named after a person, as Disney is.
        may_be_person = mention[1] != "ORG" or name.language != "en"
        candidates = [
            other
            for other in expansions[name.key]
            if (may_be_person if other[1] == PERSON else mention[0].isupper())
        ]
        if candidates and (full_form := _select_only_referent(candidates)):
            is_acronym, is_first = full_form[1] != PERSON, order[mention] < order[full_form]
            if not _overrides_post(name, mention[1], is_acronym, is_first):
                full_forms[mention] = full_form
    return full_forms


def _select_only_referent(candidates: list[Mention]) -> Mention | None:
    """Return the longest candidate, if every other one is a spelling or a short form of it."""
    names = [parse_name(name) for name, _ in candidates]
    longest = max(names, key=lambda name: len(name.words))
    keys = {longest.key, *list_short_forms(longest)}
    return candidates[names.index(longest)] if all(name.key in keys for name in names) else None


def _overrides_post(name: ParsedName, mention_type: str, is_acronym: bool, is_first: bool) -> bool:
    """Return whether the short form's well-known referent is likelier than the post's full name."""
    known = find_known_name(name.key)
    if not (known and known.type):
        return False
    if is_acronym:
        return len(name.key) < 3  # US is not Union Station
    if known.type == PERSON:  # as in "Obama and his wife, Michelle Obama"
        is_short = parse_name(known.entity).key != name.key
        return is_first if is_short else len(name.words) > 1
    return mention_type != PERSON  # Washington, in a post that also names George Washington


def get_known_type(name: ParsedName, mention_type: str) -> str | None:
    """Return the type that the shipped table gives, unless the name may also be a person's."""
    known = find_known_name(name.key)
    if not (known and known.type) or mention_type not in STANDARD_TYPES:
        return None
    may_be_person = name.language == "en" and len(name.words) == 1 and not name.is_upper
    return None if mention_type == PERSON != known.type and may_be_person else known.type


def link_post(entities: list[Entity], quotes: list[Quote]) -> tuple[list[Entity], list[Quote]]:
    """Fill `entity` and `speaker_entity` from one post and the shipped table."""
    if not entities:
        return entities, quotes
    mentions = [(entity.name, entity.type) for entity in entities]
    full_forms = resolve_short_forms(mentions) if len(mentions) > 1 else {}
    spellings: dict[str, str] = {}
    linked = []
    for entity, mention in zip(entities, mentions, strict=True):
        form = full_forms.get(mention, mention)
        parsed, _, known = _analyse_mention(form)
        name, entity_type = known or (spellings.setdefault(parsed.key, form[0]), form[1])
        linked.append(Entity(*entity[:4], entity_type, name, entity.sentiment))
    if quotes:
        by_bounds: dict[tuple, str] = {(span.start, span.end): span.entity for span in linked}
        quotes = [
            quote._replace(speaker_entity=by_bounds.get((quote.speaker_start, quote.speaker_end)))
            for quote in quotes
        ]
    return linked, quotes
