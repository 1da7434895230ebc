"""The base class of the models that use dictionary links."""

from typing import Any

from siyaq.corpus import Corpus
from siyaq.errors import SiyaqError
from siyaq.lexicon.links import Links
from siyaq.models.base import BaseTopicModel


class LinkedModel(BaseTopicModel):
    """A model with `links`, groups of words that can mean the same. None means `find_links`."""

    def __init__(self, topics: int = 20, *, links: Links | None = None, **settings: Any) -> None:
        super().__init__(topics, **settings)
        self.links = links

    def _resolve_links(self, corpus: Corpus) -> Links:
        if self.links is None:
            from siyaq.lexicon.linking import find_links

            return find_links(corpus)
        words = self.links.words
        if words.size and not 0 <= words.min() <= words.max() < len(corpus.vocabulary):
            raise SiyaqError("`links` has word ids out of range: it is from another corpus")
        return self.links

    def _compute_checkpoint_key(self, corpus: Corpus) -> str:
        links_digest = "default" if self.links is None else self.links.compute_digest()
        return f"{super()._compute_checkpoint_key(corpus)} {links_digest}"
