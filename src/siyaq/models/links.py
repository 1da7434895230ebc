"""The `links` argument of the multilingual models."""

from siyaq.corpus import Corpus
from siyaq.errors import SiyaqError
from siyaq.lexicon.links import Links


def resolve_links(links: Links | None, corpus: Corpus) -> Links:
    """Return `links` after checking that they fit `corpus`, or else the default links."""
    if links is None:
        from siyaq.lexicon.linking import find_links

        return find_links(corpus)
    words = links.words
    if words.size and not 0 <= words.min() <= words.max() < len(corpus.vocabulary):
        raise SiyaqError("`links` has word ids out of range: it is from another corpus")
    return links
