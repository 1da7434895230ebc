from siyaq import Corpus
from siyaq.lexicon import wordnet
from siyaq.lexicon.links import Links
from siyaq.samplers.tree.constraints import Constraints
from siyaq.samplers.tree.prior import Node
from siyaq.samplers.tree.structure import build_tree


def iterate_subtree_words(node):
    yield tuple(sorted(node.iterate_words()))
    for child in node.children:
        if isinstance(child, Node):
            yield from iterate_subtree_words(child)


def test_overlapping_cannot_links_become_maximal_cliques():
    corpus = Corpus.from_tokens([list("abcde")])
    constraints = Constraints.from_words(corpus, [["d", "e"]], [["a", "b"], ["b", "c"], ["c", "d"]])
    (node,) = constraints.build_subtrees([Node(group) for group in constraints.groups])
    cliques = [list(clique.iterate_words()) for clique in node.children]
    assert cliques == [[0, 2], [0, 3, 4], [1, 3, 4]]


def test_hierarchy_nests_related_entries_under_hypernym():
    synsets = [wordnet.get_senses(word, "n")[0] for word in ("wolf", "petroleum", "fox")]
    links = Links.from_entries([[0, 1], [2, 3], [4, 5], [6, 7]], [*synsets, ""])
    root = build_tree(links, Constraints([], []), [], link_strength=100, hierarchy_strength=1)
    subtrees = {words for words in iterate_subtree_words(root) if len(words) > 2}
    assert subtrees == {(0, 1, 4, 5), (0, 1, 2, 3, 4, 5), tuple(range(8))}
