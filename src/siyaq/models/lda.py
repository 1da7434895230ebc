"""Latent Dirichlet allocation."""

from typing import Any

import numpy as np

from siyaq.corpus import Corpus
from siyaq.models.base import validate_choice
from siyaq.models.gibbs import GibbsTopicModel
from siyaq.samplers.base import Sampler
from siyaq.samplers.progressive_init import create_lda_sampler

SAMPLERS = ("auto", "dense", "sparse")
# About here both sweeps cost the same with AVX2. In a short text, more of the sparse sweep's draws
# come from the prior, which is its slow case. The processor must not affect the choice.
MAX_DENSE_TOPICS_LONG, MAX_DENSE_TOPICS_SHORT = 112, 176
MAX_SHORT_LENGTH = 30  # of the mean document, in tokens
MAX_SPARSE_LENGTH = np.iinfo(np.uint16).max  # of a document; topic lists have uint16 counts


class LDA(GibbsTopicModel):
    """Latent Dirichlet allocation, fitted by collapsed Gibbs sampling.

    Args:
        topics: The number of topics, K.
        sampler: `dense`, `sparse`, or `auto` for the faster given the corpus and `topics`.
        **settings: The other arguments of `GibbsTopicModel`.

    References:
        Blei, Ng and Jordan (2003). Latent Dirichlet Allocation.
        Griffiths and Steyvers (2004). Finding Scientific Topics.
    """

    name = "lda"
    default_iterations = 300

    def __init__(self, topics: int = 20, *, sampler: str = "auto", **settings: Any) -> None:
        super().__init__(topics, **settings)
        self.sampler = validate_choice("sampler", sampler, SAMPLERS)

    @property
    def settings(self) -> dict[str, Any]:
        return {**super().settings, "sampler": self.sampler}

    def _create_sampler(self, corpus: Corpus, document_order: np.ndarray) -> Sampler:
        settings = self._get_sampler_settings()
        return create_lda_sampler(corpus, document_order, settings, self._is_sparse(corpus))

    def _is_sparse(self, corpus: Corpus) -> bool:
        if self.sampler == "dense" or corpus.lengths.max() > MAX_SPARSE_LENGTH:
            return False
        is_short = corpus.lengths.mean() <= MAX_SHORT_LENGTH
        max_dense_topics = MAX_DENSE_TOPICS_SHORT if is_short else MAX_DENSE_TOPICS_LONG
        return self.sampler == "sparse" or self.topics > max_dense_topics
