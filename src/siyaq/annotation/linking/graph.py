"""The links between a corpus's names. Each name links to at most one other, by its key.

Every candidate is found through a hash table, so time is linear in the number of distinct names.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from siyaq.annotation.linking.aliases import Aliases
from siyaq.annotation.linking.known_names import find_known_name
from siyaq.annotation.linking.post import PERSON
from siyaq.annotation.linking.spelling import (
    ParsedName,
    list_acronyms,
    list_short_forms,
    parse_name,
)
from siyaq.annotation.linking.translation import match_translations

MIN_DOMINANCE = 0.8  # a referent's fraction of the posts of all that share a short form
MIN_GIVEN_NAME_POSTS = 5
MIN_ACRONYM_LENGTH = 4  # a shorter one also needs a post that has its expansion
# The more people a corpus names, the likelier a surname belongs to one whose full name it lacks.
UNSEEN_POSTS_PER_PERSON, MAX_UNSEEN_POSTS = 0.001, 0.75

type Node = tuple[str, bool]  # a key, and whether it names a person


class NameGraph:
    """Links names to their referents.

    Args:
        names: Each key's most frequent spelling, parsed.
        post_counts: The number of posts that have each node.
        defined_acronyms: The (acronym, expansion) keys that share a post.
        aliases: The user's corrections, which replace automatic links.
    """

    def __init__(
        self,
        names: Mapping[str, ParsedName],
        post_counts: Mapping[Node, int],
        defined_acronyms: set[tuple[str, str]],
        aliases: Aliases,
    ) -> None:
        self._names, self._post_counts = dict(names), post_counts
        self._links: dict[Node, str] = {}
        nodes = sorted(post_counts)
        for key, alias in aliases.items():
            if alias.entity:
                for is_person in True, False:
                    self._add_link((key, is_person), alias.entity)
                    nodes.append((parse_name(alias.entity).key, is_person))
        # Each step links only the nodes that the earlier, more reliable steps left.
        self._link_known_names(nodes, requires_type=True)
        full_names = [node for node in nodes if len(self._names[node[0]].words) > 1]
        self._link_known_names(full_names, requires_type=False)
        self._link_clitics(nodes)
        translations = self._match_translations(nodes)
        self._link_translations(full_names, translations)
        self._link_short_forms(full_names)
        foreign_nodes = [node for node in nodes if self._names[node[0]].language != "en"]
        self._link_short_forms(foreign_nodes)
        self._link_known_names(foreign_nodes, requires_type=False)
        self._link_translations(foreign_nodes, translations)
        self._link_short_forms([self._find_root(node) for node in nodes])
        self._link_known_names(nodes, requires_type=False)
        self._link_acronyms(nodes, defined_acronyms)

    def get_name(self, key: str) -> ParsedName:
        return self._names[key]

    def find_path(self, node: Node) -> list[str]:
        """Return the keys from `node` to the one that stands for its referent."""
        key, is_person = node
        path = [key]
        while (key := self._links.get((key, is_person), key)) not in path:
            path.append(key)
        # An alias can close a cycle, whose members must all end at the same key.
        return [*path, min(path[path.index(key) :])]

    def _find_root(self, node: Node) -> Node:
        return self.find_path(node)[-1], node[1]

    def _add_link(self, node: Node, target_name: str) -> None:
        target = parse_name(target_name)
        self._links[node] = target.key
        if len(target.words) >= len(self._names.get(target.key, target).words):
            self._names[target.key] = target

    def _link_known_names(self, nodes: Iterable[Node], requires_type: bool) -> None:
        for node in nodes:
            known = find_known_name(node[0])
            if not known or node in self._links or parse_name(known.entity).key == node[0]:
                continue
            if not requires_type or (known.type and (known.type == PERSON) == node[1]):
                self._add_link(node, known.entity)

    def _link_clitics(self, nodes: list[Node]) -> None:
        """Link an Arabic name that kept its clitic to the more frequent name without it."""
        for node in nodes:
            key, is_person = node
            if key[0] not in "وبل" or len(key) < 5 or node in self._links or find_known_name(key):
                continue
            base = f"ا{key[1:]}" if key.startswith("لل") else key[1:]
            if self._post_counts.get((base, is_person), 0) > self._post_counts.get(node, 0):
                self._links[node] = base

    def _match_translations(self, nodes: list[Node]) -> dict[str, str]:
        english, foreign = [], []
        for node in dict.fromkeys(map(self._find_root, nodes)):
            name = self._names[node[0]]
            if name.language == "en":
                english.append((name, node[1]))
            elif not find_known_name(name.key):
                foreign.append((name, node[1]))
        return dict(match_translations(foreign, english))

    def _link_translations(self, nodes: list[Node], translations: dict[str, str]) -> None:
        for node in nodes:
            if node not in self._links and (key := translations.get(node[0])):
                self._links[node] = key
                self._names.setdefault(key, ParsedName(key, (key,), "en"))

    def _link_short_forms(self, nodes: list[Node]) -> None:
        """Link each person's short form to the full name that dominates its bearers."""
        surname_bearers, given_name_bearers = defaultdict(set), defaultdict(set)
        post_counts = Counter[str]()
        for node, post_count in self._post_counts.items():
            if not node[1]:
                continue
            path = self.find_path(node)
            post_counts[path[-1]] += post_count
            for name in map(self._names.__getitem__, path):
                if len(name.words) > 1:
                    given_name_bearers[name.words[0]].add(path[-1])
                    for key in list_short_forms(name):
                        surname_bearers[key].add(path[-1])
        unseen_posts = min(MAX_UNSEEN_POSTS, UNSEEN_POSTS_PER_PERSON * len(post_counts))
        for node in dict.fromkeys(nodes):
            key = node[0]
            if not node[1] or node in self._links:
                continue
            bearers = (surname_bearers[key] | given_name_bearers[key]) - {key}
            best = _find_dominant(bearers, post_counts, unseen_posts)
            # A given name must be distinctive, as Kanye is and Harry is not.
            is_distinctive = len(bearers) == 1 and post_counts[best] >= MIN_GIVEN_NAME_POSTS
            if best in surname_bearers[key] or (is_distinctive and key.isascii()):
                self._links[node] = best

    def _link_acronyms(self, nodes: list[Node], defined_acronyms: set[tuple[str, str]]) -> None:
        expansions = defaultdict(set)
        post_counts = Counter[str]()
        for node, post_count in self._post_counts.items():
            if node[1]:
                continue
            post_counts[root := self._find_root(node)[0]] += post_count
            for acronym in list_acronyms(self._names[node[0]]):
                if (acronym, node[0]) in defined_acronyms or len(acronym) >= MIN_ACRONYM_LENGTH:
                    expansions[acronym].add(root)
        for node in nodes:
            is_candidate = not node[1] and node not in self._links and self._names[node[0]].is_upper
            if is_candidate and (best := _find_dominant(expansions[node[0]], post_counts, 0)):
                self._links[node] = best


def _find_dominant(keys: set[str], post_counts: Counter[str], unseen_posts: float) -> str:
    """Return the key with most of the posts of `keys`, or an empty string."""
    total = sum(post_counts[key] for key in keys) + unseen_posts
    return next((key for key in keys if post_counts[key] >= MIN_DOMINANCE * total), "")
