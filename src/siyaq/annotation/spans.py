"""The span types that annotation returns. `text[start:end]` is a span's original text."""

from typing import NamedTuple

from siyaq.text.markup import RenderedText

type Bounds = tuple[int, int]  # start and end, half-open


class Sentence(NamedTuple):
    """A sentence and its sentiment.

    Attributes:
        start: Offset of the first character, in code points.
        end: Offset after the last character.
        text: The sentence as written.
        sentiment: "positive", "negative" or "neutral". None if the sentence was not judged.
        score: P(positive) - P(negative), from -1 to 1. None if the sentence was not judged.
        words: The words that contributed most to `sentiment`, strongest first.
    """

    start: int
    end: int
    text: str
    sentiment: str | None
    score: float | None
    words: tuple[str, ...]


class Token(NamedTuple):
    """A word, its segmentation and its polarity tag.

    Attributes:
        start: Offset of the first character, in code points.
        end: Offset after the last character.
        text: The word as written.
        prefix: The prefix that the Arabic stemmer removed. Empty in other languages.
        stem: The normalized stem.
        suffix: The suffix that the Arabic stemmer removed. Empty in other languages.
        buckwalter: The Buckwalter transliteration. Empty in other languages.
        tag: "POS", "NEG" or "NULL", followed by "-NGTN" on a negation.
    """

    start: int
    end: int
    text: str
    prefix: str
    stem: str
    suffix: str
    buckwalter: str
    tag: str


class Entity(NamedTuple):
    """A mention of a named entity.

    Attributes:
        start: Offset of the first character, in code points.
        end: Offset after the last character.
        text: The mention as written.
        name: The normalized form to group mentions by: no clitics, vowel marks or line breaks.
        type: "PER", "LOC", "ORG", "MISC", or a type of a user-trained model.
        entity: The name of the referent, which is the same for all of its mentions.
        sentiment: "positive", "negative" or "neutral" toward the mention. None if not judged.
    """

    start: int
    end: int
    text: str
    name: str
    type: str
    entity: str = ""
    sentiment: str | None = None


class Quote(NamedTuple):
    """A quotation and its speaker.

    Attributes:
        start: Offset of the first character, in code points.
        end: Offset after the last character.
        text: The quotation, without its quotation marks.
        marked: True if it is in quotation marks, and False if it is reported speech.
        depth: The number of enclosing quotations.
        speaker: The speaker's name or description, or None if unknown.
        speaker_start: Start offset of the speaker's mention, or None.
        speaker_end: End offset of the speaker's mention, or None.
        speaker_entity: The `entity` of that mention, or None if the speaker is not a named entity.
    """

    start: int
    end: int
    text: str
    marked: bool
    depth: int
    speaker: str | None
    speaker_start: int | None
    speaker_end: int | None
    speaker_entity: str | None = None


def map_span_to_original[Span: (Entity, Quote)](span: Span, post: RenderedText) -> Span:
    """Return a span of the displayed text with its offsets and `text` in the original."""
    start, end = post.map_to_original(span.start, span.end)
    span = span._replace(start=start, end=end, text=post.original[start:end])
    if isinstance(span, Quote) and span.speaker_start is not None and span.speaker_end is not None:
        start, end = post.map_to_original(span.speaker_start, span.speaker_end)
        return span._replace(speaker_start=start, speaker_end=end)
    return span


def trim_bounds(text: str, start: int, end: int, extra_characters: str = "") -> Bounds:
    """Return the bounds without outer whitespace, invisible marks and `extra_characters`."""
    extra_characters += "\u200b\u200e\u200f\u061c\ufeff"
    while start < end and (text[start].isspace() or text[start] in extra_characters):
        start += 1
    while start < end and (text[end - 1].isspace() or text[end - 1] in extra_characters):
        end -= 1
    return start, end
