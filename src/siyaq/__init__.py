"""Topics that hold across languages, with sentiment, names and quotations beside them."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "COI",
    "COX",
    "LDA",
    "SEQ",
    "Concept",
    "Corpus",
    "Mixture",
    "SiyaqError",
    "TopicModel",
    "Tree",
    "annotate",
    "induce_senses",
    "load",
    "tokenize",
]

if TYPE_CHECKING:
    from siyaq.annotation import annotate
    from siyaq.api.estimator import TopicModel
    from siyaq.corpus import Corpus
    from siyaq.errors import SiyaqError
    from siyaq.models import load
    from siyaq.models.concept import Concept
    from siyaq.models.lda import LDA
    from siyaq.models.mixture import Mixture
    from siyaq.models.sense_models import COI, COX, SEQ
    from siyaq.models.tree import Tree
    from siyaq.senses import induce_senses
    from siyaq.text import tokenize
else:
    # Names are imported on first use, so that a job loads only the libraries that it needs.
    _MODULE_BY_NAME = {
        "COI": "models.sense_models",
        "COX": "models.sense_models",
        "Concept": "models.concept",
        "Corpus": "corpus",
        "LDA": "models.lda",
        "Mixture": "models.mixture",
        "SEQ": "models.sense_models",
        "SiyaqError": "errors",
        "TopicModel": "api.estimator",
        "Tree": "models.tree",
        "annotate": "annotation",
        "induce_senses": "senses",
        "load": "models",
        "tokenize": "text",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULE_BY_NAME:
            raise AttributeError(f"module 'siyaq' has no attribute {name!r}")
        return getattr(import_module(f"siyaq.{_MODULE_BY_NAME[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
