"""Conversion of a raw post to the text that its platform displays."""

from siyaq.text.markup.placeholders import has_placeholder
from siyaq.text.markup.rendering import RenderedText, render_post, render_text

__all__ = ["RenderedText", "has_placeholder", "render_post", "render_text"]
