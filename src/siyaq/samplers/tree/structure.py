"""The position of each word in the tree, given the dictionary's entries and the constraints."""

from collections import defaultdict
from collections.abc import Iterable

from siyaq.lexicon.links import Links
from siyaq.samplers.tree.constraints import Constraints
from siyaq.samplers.tree.prior import Node


def build_tree(
    links: Links,
    constraints: Constraints,
    extra_words: Iterable[int],
    link_strength: float,
    hierarchy_strength: float | None,
) -> Node:
    """Return the root of a tree with every linked or constrained word, and with `extra_words`.

    An entry is a child of the root or, given a `hierarchy_strength`, of its synset's hypernym.
    The entries of a constrained word go under that word, so that its translations obey as well.
    """
    entries_by_word: dict[int, list[Node | int]] = {
        word: [] for group in constraints.groups for word in group
    }
    free_entries: list[tuple[Node, str]] = []
    for entry, synset in zip(links.get_entries(), links.synsets, strict=True):
        unconstrained = [word for word in entry if word not in entries_by_word]
        if len(unconstrained) == len(entry):
            free_entries.append((Node([*entry], link_strength), synset))
        for word in entries_by_word.keys() & entry:
            entries_by_word[word].append(Node([word, *unconstrained], link_strength))
    group_nodes = [
        Node([Node(entries_by_word[word] or [word]) for word in group], link_strength)
        for group in constraints.groups
    ]
    root = Node([*constraints.build_subtrees(group_nodes)])
    if hierarchy_strength is None:
        root.children += [node for node, _ in free_entries]
    else:
        root.children += _nest_under_hypernyms(free_entries, hierarchy_strength)
    root.children += sorted(set(extra_words).difference(root.iterate_words()))
    return root


def _nest_under_hypernyms(entries: list[tuple[Node, str]], strength: float) -> list[Node | int]:
    from siyaq.lexicon.wordnet import get_hypernym

    children_by_synset: dict[str, list[Node | int]] = defaultdict(list)  # "" is the root
    for node, synset in entries:
        while synset and synset not in children_by_synset:
            children_by_synset[synset].append(node)
            node, synset = Node(children_by_synset[synset], strength), get_hypernym(synset) or ""
        children_by_synset[synset].append(node)
    return children_by_synset[""]
