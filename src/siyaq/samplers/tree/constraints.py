"""Must-links and cannot-links between words of one language, and the subtrees that encode them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from siyaq.corpus import Corpus
from siyaq.errors import SiyaqError
from siyaq.samplers.tree.prior import Node
from siyaq.samplers.word_lookup import WordLookup
from siyaq.utils.logging import logger

MAX_COMPONENT_SIZE = 200
MAX_CLIQUES = 1_000


class Constraints(NamedTuple):
    """Links as word ids. Each constrained word is in one group, with all its must-linked words."""

    groups: list[list[int]]
    conflicts: list[set[int]]  # for each group, the groups to which it has a cannot-link

    @classmethod
    def from_words(
        cls,
        corpus: Corpus,
        must_link: Sequence[Sequence[str]],
        cannot_link: Sequence[Sequence[str]],
    ) -> Self:
        """Look up the links. Raises `SiyaqError` if they contradict each other."""
        lookup = WordLookup(corpus)
        must_ids = list(_resolve_links(lookup, must_link))
        cannot_ids = list(_resolve_links(lookup, cannot_link))
        groups = _find_components(
            {word for link in must_ids + cannot_ids for word in link},
            [(first, other) for first, *others in must_ids for other in others],
        )
        group_by_word = {word: index for index, group in enumerate(groups) for word in group}
        conflicts: list[set[int]] = [set() for _ in groups]
        for link in cannot_ids:
            _check_component_size(len(link))
            word_by_group: dict[int, int] = {}
            for word in link:
                if (other := word_by_group.setdefault(group_by_word[word], word)) != word:
                    names = " and ".join(repr(corpus.vocabulary.forms[w]) for w in (other, word))
                    raise SiyaqError(f"{names} have a cannot-link, but must-links join them")
            for group in word_by_group:
                conflicts[group] |= word_by_group.keys() - {group}
        return cls(groups, conflicts)

    def build_subtrees(self, group_nodes: Sequence[Node]) -> Iterator[Node]:
        """Yield children of the root, given each group's node.

        A connected component of cannot-links becomes an exclusive node, with a child for each
        maximal set of compatible groups (Hu, Boyd-Graber and Satinoff, 2011).
        """
        edges = [(group, other) for group, others in enumerate(self.conflicts) for other in others]
        for component in _find_components(range(len(group_nodes)), edges):
            if len(component) == 1:
                yield group_nodes[component[0]]
                continue
            _check_component_size(len(component))
            compatible_groups = {
                group: set(component) - self.conflicts[group] - {group} for group in component
            }
            all_cliques = _find_maximal_cliques([], set(component), set(), compatible_groups)
            cliques = sorted(islice(all_cliques, MAX_CLIQUES + 1))
            if len(cliques) > MAX_CLIQUES:
                raise SiyaqError(
                    f"Overlapping cannot-links allow over {MAX_CLIQUES:,} sets of words: use fewer"
                )
            yield Node(
                [Node([group_nodes[group] for group in clique]) for clique in cliques],
                is_exclusive=True,
            )


def _check_component_size(size: int) -> None:
    if size > MAX_COMPONENT_SIZE:
        raise SiyaqError(
            f"Cannot-links join {size:,} words, and the limit is {MAX_COMPONENT_SIZE}: use fewer"
        )


def _resolve_links(lookup: WordLookup, links: Sequence[Sequence[str]]) -> Iterator[list[int]]:
    """Yield each link's word ids, once for each language that has 2 or more of its words."""
    for link in links:
        ids_by_language = defaultdict(set)
        for word in link:
            if not (word_ids := lookup.find_ids(word)):
                logger.warning("The linked word %r is not in the vocabulary", word)
            for language, word_id in word_ids.items():
                ids_by_language[language].add(word_id)
        resolved = [sorted(ids) for ids in ids_by_language.values() if len(ids) > 1]
        if not resolved:
            logger.warning("Ignoring the link %s: no language has 2 of its words", ", ".join(link))
        yield from resolved


def _find_components(vertices: Iterable[int], edges: list[tuple[int, int]]) -> list[list[int]]:
    """Return the connected components, each sorted, in order of their smallest vertex."""
    sorted_vertices = sorted(vertices)
    if not edges:  # the usual case, which avoids importing SciPy
        return [[vertex] for vertex in sorted_vertices]
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    sources, targets = np.searchsorted(sorted_vertices, edges).T
    shape = len(sorted_vertices), len(sorted_vertices)
    graph = coo_array((np.ones(len(edges)), (sources, targets)), shape)
    _, labels = connected_components(graph, directed=False)
    components = defaultdict(list)
    for vertex, label in zip(sorted_vertices, labels.tolist(), strict=True):
        components[label].append(vertex)
    return list(components.values())


def _find_maximal_cliques(
    clique: list[int], candidates: set[int], excluded: set[int], neighbors: dict[int, set[int]]
) -> Iterator[list[int]]:
    """Yield the maximal cliques that extend `clique`, by Bron-Kerbosch with pivoting."""
    if not candidates and not excluded:
        yield sorted(clique)
        return
    pivot = max(candidates | excluded, key=lambda vertex: len(neighbors[vertex] & candidates))
    for vertex in sorted(candidates - neighbors[pivot]):
        adjacent = neighbors[vertex]
        yield from _find_maximal_cliques(
            [*clique, vertex], candidates & adjacent, excluded & adjacent, neighbors
        )
        candidates, excluded = candidates - {vertex}, excluded | {vertex}
