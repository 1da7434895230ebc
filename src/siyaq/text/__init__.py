"""Text preprocessing: tokenisation, language identification, stemming, stop words and pruning."""

from siyaq.text.corpus import preprocess
from siyaq.text.preprocessor import Preprocessor, identify_language, tokenize
from siyaq.text.terms import compute_term, is_stop_word
from siyaq.text.words import find_word_spans

__all__ = [
    "Preprocessor",
    "compute_term",
    "find_word_spans",
    "identify_language",
    "is_stop_word",
    "preprocess",
    "tokenize",
]
