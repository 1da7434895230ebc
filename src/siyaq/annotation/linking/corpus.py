"""Linking and typing of all the mentions of a corpus."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from siyaq.annotation.linking.aliases import DROP, Aliases
from siyaq.annotation.linking.graph import NameGraph, Node
from siyaq.annotation.linking.labels import label_nodes
from siyaq.annotation.linking.post import (
    PERSON,
    Mention,
    find_known_link,
    get_known_type,
    resolve_short_forms,
)
from siyaq.annotation.linking.spelling import TITLES, ParsedName, parse_name

# Fractions of a name's mentions. The second is no higher than a private report's threshold for
# withholding a name, so that retyping reveals none.
ALWAYS_PERSON_FRACTION, NEVER_PERSON_FRACTION = 0.7, 0.1
MIN_TYPE_FRACTION = 2 / 3
MAX_GRAPH_FORMS = 500_000  # bounds memory; rarer forms are linked only by the shipped table

type Link = tuple[str, str]  # entity and type


def link_mentions(
    posts: Iterable[Sequence[Mention]], aliases: Aliases
) -> tuple[list[Link | None], np.ndarray]:
    """Return links, and the index among them of each mention of each post.

    A link is None if an alias drops the mention. No link depends on the order of `posts`.
    """
    # A form is a mention, after its post has expanded it.
    form_ids: dict[Mention, int] = {}
    mention_forms = array("i")
    form_post_counts = Counter[Mention]()
    defined_acronyms = set()
    for mentions in posts:
        full_forms = resolve_short_forms(mentions) if len(mentions) > 1 else {}
        for (name, _), (full_name, full_type) in list(full_forms.items()):
            if full_type != PERSON:
                defined_acronyms.add((parse_name(name).key, parse_name(full_name).key))
        if aliases:
            full_forms = _discard_corrected(full_forms, aliases)
        forms = [full_forms.get(mention, mention) for mention in mentions]
        mention_forms.extend([form_ids.setdefault(form, len(form_ids)) for form in forms])
        form_post_counts.update(set(forms))
    links = {}
    if len(form_ids) > MAX_GRAPH_FORMS:
        ranked = sorted(sorted(form_ids), key=form_post_counts.__getitem__, reverse=True)
        for form in ranked[MAX_GRAPH_FORMS:]:
            if parse_name(form[0]).key not in aliases:
                links[form] = find_known_link(form) or form
                del form_post_counts[form]
    links |= _link_forms(form_post_counts, defined_acronyms, aliases)
    return list(map(links.get, form_ids)), np.frombuffer(mention_forms, np.int32)


def _discard_corrected(
    full_forms: dict[Mention, Mention], aliases: Aliases
) -> dict[Mention, Mention]:
    """Remove the expansions of the names that the user corrected, and those to a dropped name."""
    return {
        short: full
        for short, full in full_forms.items()
        if parse_name(short[0]).key not in aliases and _get_alias_type(full[0], aliases) != DROP
    }


def _get_alias_type(name: str, aliases: Aliases) -> str:
    alias = aliases.get(parse_name(name).key)
    return alias.type if alias else ""


def _link_forms(
    post_counts: Counter[Mention], defined_acronyms: set[tuple[str, str]], aliases: Aliases
) -> dict[Mention, Link]:
    # The first spelling of a key is the one to display.
    forms = sorted(
        post_counts, key=lambda form: (_rank_spelling(form[0]), -post_counts[form], form)
    )
    parsed = {
        form: parse_name(form[0]) for form in forms if _get_alias_type(form[0], aliases) != DROP
    }
    names: dict[str, ParsedName] = {}
    spellings: dict[str, str] = {}
    for form, name in parsed.items():
        if len(name.words) > len(names.setdefault(name.key, name).words):
            names[name.key] = name  # a hashtag in lower case has no word boundaries
        spellings.setdefault(name.key, form[0].title() if form[0].islower() else form[0])
    types = _type_forms(parsed, post_counts, aliases)
    nodes = {form: (name.key, types[form] == PERSON) for form, name in parsed.items()}
    node_post_counts = Counter[Node]()
    for form, node in nodes.items():
        node_post_counts[node] += post_counts[form]
    graph = NameGraph(names, node_post_counts, defined_acronyms, aliases)
    labels = label_nodes(graph, node_post_counts, spellings, aliases)
    # A person and a place of the same name keep their own types.
    type_counts: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
    for form, node in nodes.items():
        type_counts[labels[node].entity, node[1]][types[form]] += post_counts[form]
    links = {}
    for form, node in nodes.items():
        entity, user_type = labels[node]
        dominant_type = _get_dominant_type(type_counts[entity, node[1]])
        links[form] = entity, user_type or dominant_type or types[form]
    return links


def _rank_spelling(name: str) -> tuple[bool, bool]:
    """Rank hashtags and names in lower case last, and before them names with a title."""
    is_informal = name.islower() or name[0] in "#@" or "_" in name
    return is_informal, name.isascii() and name.split()[0].lower().rstrip(".") in TITLES


def _type_forms(
    parsed: dict[Mention, ParsedName], post_counts: Counter[Mention], aliases: Aliases
) -> dict[Mention, str]:
    """Decide whether each form is a person, from all the mentions of its key."""
    type_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for form, name in parsed.items():
        type_counts[name.key][form[1]] += post_counts[form]
    types = {}
    for form, name in parsed.items():
        counts, entity_type = type_counts[name.key], form[1]
        person_fraction = counts[PERSON] / counts.total()
        if person_fraction >= ALWAYS_PERSON_FRACTION:
            entity_type = PERSON
        elif person_fraction < NEVER_PERSON_FRACTION and entity_type == PERSON:
            entity_type = max(sorted(counts), key=counts.__getitem__)
        alias_type = _get_alias_type(form[0], aliases)
        types[form] = alias_type or get_known_type(name, entity_type) or entity_type
    return types


def _get_dominant_type(counts: Counter[str]) -> str | None:
    min_count = MIN_TYPE_FRACTION * counts.total()
    return next((entity_type for entity_type, count in counts.items() if count >= min_count), None)
