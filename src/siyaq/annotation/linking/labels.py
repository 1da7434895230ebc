"""The displayed name of each entity: the user's, the shipped table's or the corpus's."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from siyaq.annotation.linking.aliases import DROP, Alias, Aliases
from siyaq.annotation.linking.graph import NameGraph, Node
from siyaq.annotation.linking.known_names import find_known_name
from siyaq.annotation.linking.spelling import parse_name


def label_nodes(
    graph: NameGraph, post_counts: Counter[Node], spellings: Mapping[str, str], aliases: Aliases
) -> dict[Node, Alias]:
    """Return each node's entity, and the type that the user gave it or an empty string."""
    paths = {node: graph.find_path(node) for node in post_counts}
    keys_by_root: dict[Node, set[str]] = defaultdict(set)
    for (_, is_person), path in paths.items():
        keys_by_root[path[-1], is_person].update(path)
    root_names = {}
    for (root, is_person), keys in keys_by_root.items():
        # The root may be a rare long form, such as "Chancellor Angela Merkel".
        *_, key = max(
            (name.language == "en", bool(find_known_name(key)), post_counts[key, is_person], key)
            for key in keys
            if len((name := graph.get_name(key)).words) > 1 or key == root
        )
        known = find_known_name(key)
        root_names[root, is_person] = known.entity if known else spellings.get(key, key.title())
    user_names: dict[str, str] = {}
    user_types = {key: alias.type for key, alias in aliases.items() if alias.type}
    for alias in reversed([alias for alias in aliases.values() if alias.entity]):
        key = parse_name(alias.entity).key
        if key not in aliases or aliases[key].entity in ("", alias.entity):
            user_names[key] = alias.entity
        if alias.type not in ("", DROP):
            user_types.setdefault(key, alias.type)
        for is_person in True, False:  # it also goes to the names that are merged with it
            root_names[graph.find_path((key, is_person))[-1], is_person] = alias.entity
    return {
        node: Alias(
            next(filter(None, map(user_names.get, path[1:])), root_names[path[-1], node[1]]),
            next(filter(None, map(user_types.get, path)), ""),
        )
        for node, path in paths.items()
    }
