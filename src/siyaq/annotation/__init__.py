"""Sentences, tagged tokens, sentiment, entities and quotations, as spans of the original text."""

from functools import cache
from typing import TYPE_CHECKING

from siyaq.errors import SiyaqError

if TYPE_CHECKING:
    from siyaq.annotation.annotator import AnnotatedText, Annotator


def annotate(text: str | None, language: str | None = None) -> AnnotatedText:
    """Annotate one text with the default models.

    Args:
        text: The text. None is treated as an empty string.
        language: A language code or name, such as "ar", "ar-SA" or "Arabic". If None, the language
            is identified. Only English, Arabic and Chinese get entities and sentiment.

    Returns:
        The text's sentiment, sentences, tokens, entities and quotations.

    Raises:
        SiyaqError: If `text` is neither a string nor None.
    """
    if not isinstance(text, str | None):
        raise SiyaqError(f"annotate takes one text, not a {type(text).__name__}")
    return _get_default_annotator().annotate(text or "", language)


@cache
def _get_default_annotator() -> Annotator:
    # Deferred, so that importing one submodule does not import all the others.
    from siyaq.annotation.annotator import Annotator

    return Annotator()
