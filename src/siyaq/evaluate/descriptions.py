"""Describing one trained model in topics.csv and topic_languages.csv."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from siyaq.corpus import Corpus
from siyaq.evaluate.topics import TopicPart, topic_parts
from siyaq.lexicon.glosses import gloss_words
from siyaq.outputs.topics import TopicLanguage, TopicWord
from siyaq.text.word_matching import match_texts

if TYPE_CHECKING:
    from siyaq.models.base import BaseTopicModel


def describe_topics(
    model: BaseTopicModel, corpus: Corpus, copies: np.ndarray
) -> tuple[list[TopicWord], list[TopicLanguage]]:
    """Return the curated topics' top words and languages. `copies` is each document's posts."""
    topic_ids = model.topic_set.ids.tolist()
    parts = [
        replace(part, topic=topic_ids[part.topic])
        for part in topic_parts(model.get_curated_word_topic(), corpus, copies)
    ]
    top_words: dict[int, list[int]] = defaultdict(list)
    for part in parts:
        top_words[part.topic] += part.words.tolist()
    word_rows = [
        row for part in parts for row in _iter_word_rows(model, part, top_words[part.topic])
    ]
    language_rows = [
        TopicLanguage(p.topic, p.language, p.tokens, p.share, p.coherence, p.exclusivity)
        for p in parts
    ]
    return word_rows, language_rows


def get_sense_label(model: Any, word_id: int, topic: int) -> str:
    """Return the label of a word's sense in `topic`, or "" if `model` has no senses."""
    try:
        format_label = model.get_sense_label
    except AttributeError:
        return ""
    return format_label(word_id, topic)


def _iter_word_rows(
    model: BaseTopicModel, part: TopicPart, context_word_ids: list[int]
) -> Iterator[TopicWord]:
    vocabulary = model.vocabulary
    glosses = gloss_words(vocabulary, part.words.tolist(), context_word_ids)
    is_shown = np.logical_not(match_texts(glosses, model.topic_set.curation.hide_words))
    weighted_words = compress(
        zip(part.words.tolist(), part.weights.tolist(), glosses, strict=True), is_shown
    )
    for rank, (word_id, weight, gloss) in enumerate(weighted_words, start=1):
        yield TopicWord(
            topic=part.topic,
            rank=rank,
            word=vocabulary.forms[word_id],
            language=part.language,
            weight=weight,
            gloss=gloss,
            sense=get_sense_label(model, word_id, part.topic),
        )
