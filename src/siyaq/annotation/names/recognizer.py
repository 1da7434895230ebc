"""Named entity recognition for a batch. Each language's model tags the text in its script."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from siyaq.annotation.arrays import take_items
from siyaq.annotation.batch import Batch, BatchSentences
from siyaq.annotation.names.normalization import normalize_arabic_name, normalize_mention
from siyaq.annotation.names.tokens import (
    LANGUAGES,
    PUNCTUATION,
    SentenceTokens,
    detect_scripts,
    split_words,
    tokenize_sentences,
)
from siyaq.annotation.spans import Entity
from siyaq.annotation.vocabulary import Vocabulary
from siyaq.io.files import StrPath
from siyaq.text.words import HANDLES

if TYPE_CHECKING:
    from siyaq.annotation.names.model import NameModel


MAX_GLOSS_GAP = 30  # characters
# An Arabic letter, then what may precede a gloss, such as "(بالإنجليزية: ".
_GLOSS_GAP = re.compile(r'[\u0621-\u0652](?:[ (\["«)]|(?P<language>[ (]بال\w+ية ?:))++$')


class EntityRecognizer:
    """Finds entities. The models in the file `model_path` replace their languages' defaults."""

    def __init__(self, model_path: StrPath | None = None) -> None:
        self._model_path = model_path
        self._default_models: dict[str, NameModel] = {}
        self._compute_cached_name = lru_cache(maxsize=50_000)(self._compute_name)

    @cached_property
    def _trained_models(self) -> dict[str, NameModel]:
        from siyaq.annotation.names.storage import NameModels  # deferred: it imports numba

        models = NameModels.load(self._model_path).models if self._model_path else []
        return {model.language: model for model in models}

    def _get_model(self, language: str) -> NameModel:
        """Return the model of `language`, which is loaded on first use."""
        from siyaq.annotation.names.storage import load_default_model

        if language in self._trained_models:
            return self._trained_models[language]
        if language not in self._default_models:
            self._default_models[language] = load_default_model(language)
        return self._default_models[language]

    def find_entities(
        self, batch: Batch, sentences: BatchSentences, is_selected: list[bool]
    ) -> list[list[Entity]]:
        """Return the entities of each selected post, ordered and non-overlapping."""
        entities_by_post: list[list[Entity]] = [[] for _ in batch.texts]
        tokens = tokenize_sentences(batch, sentences)
        tokens = tokens.select_tokens(np.array(is_selected, bool)[batch.find_posts(tokens.starts)])
        scripts = _get_scripts(tokens, batch.vocabulary)
        languages = [name for script, name in enumerate(LANGUAGES) if script in scripts]
        for language in reversed(languages):  # in equal spans, the sentence's own model prevails
            selected = _select_input(tokens, batch.vocabulary, language)
            for post, entity in self._tag_tokens(batch, selected, language):
                entities_by_post[post].append(entity)
        if len(languages) < 2:
            return entities_by_post
        return list(map(_combine_entities, batch.texts, entities_by_post, strict=True))

    def _tag_tokens(
        self, batch: Batch, tokens: SentenceTokens, language: str
    ) -> Iterator[tuple[int, Entity]]:
        model, vocabulary = self._get_model(language), batch.vocabulary
        rows_by_form = vocabulary.get_properties(model.encode_forms, tokens.form_ids)
        distinct_ids, token_forms = np.unique(tokens.form_ids, return_inverse=True)
        first_tokens, last_tokens, type_ids = model.find_entities(
            rows_by_form.take(distinct_ids, 0), token_forms, tokens.offsets
        )
        # Trim punctuation, so that an entity starts and ends with a word. A default model sees
        # only the shape of a word in another script, so its entities need a word in its own.
        scripts = _get_scripts(tokens, vocabulary)
        is_word = scripts != PUNCTUATION
        is_required = (
            is_word if language in self._trained_models else scripts == LANGUAGES.index(language)
        )
        required_counts, word_tokens = np.append(0, is_required.cumsum()), np.flatnonzero(is_word)
        is_kept = required_counts[last_tokens + 1] > required_counts[first_tokens]
        first_tokens = word_tokens[word_tokens.searchsorted(first_tokens[is_kept])]
        last_tokens = word_tokens[word_tokens.searchsorted(last_tokens[is_kept], "right") - 1]
        posts = batch.find_posts(tokens.starts[first_tokens])
        post_starts = batch.post_offsets[posts]
        for post, start, end, first_word, entity_type in zip(
            posts.tolist(),
            (tokens.starts[first_tokens] - post_starts).tolist(),
            (tokens.ends[last_tokens] - post_starts).tolist(),
            vocabulary.decode_forms(tokens.form_ids[first_tokens]),
            take_items(model.types, type_ids[is_kept]),
            strict=True,
        ):
            text = batch.texts[post]
            mention, is_hashtag = text[start:end], text[start - 1 : start] == "#"
            if name := self._compute_cached_name(mention, is_hashtag, first_word, language):
                yield post, Entity(start, end, mention, name, entity_type)

    def _compute_name(self, mention: str, is_hashtag: bool, first_word: str, language: str) -> str:
        """Return the normalized name, or "" if the mention spans a handle or a URL."""
        if "://" in mention or HANDLES.search(mention):
            return ""
        name = normalize_mention(mention, is_hashtag)
        if language != "ar":
            return name
        return normalize_arabic_name(name, first_word, self._get_model(language).row_by_word)


def _get_scripts(tokens: SentenceTokens, vocabulary: Vocabulary) -> np.ndarray:
    return vocabulary.get_properties(detect_scripts, tokens.form_ids)[tokens.form_ids]


def _select_input(tokens: SentenceTokens, vocabulary: Vocabulary, language: str) -> SentenceTokens:
    """Return the sentences with a word in `language`. For English, other scripts end a sentence."""
    if language == "en":
        scripts = _get_scripts(tokens, vocabulary)
        is_foreign = (scripts == LANGUAGES.index("ar")) | (scripts == LANGUAGES.index("zh"))
        tokens = tokens.select_tokens(~is_foreign)
    is_in_script = _get_scripts(tokens, vocabulary) == LANGUAGES.index(language)
    has_script = np.logical_or.reduceat(is_in_script, tokens.offsets[:-1])
    tokens = tokens.select_tokens(has_script.repeat(np.diff(tokens.offsets)))
    return split_words(tokens, vocabulary, language)


def _combine_entities(text: str, entities: list[Entity]) -> list[Entity]:
    """Order the entities of several models, without overlaps and Latin glosses."""
    kept: list[Entity] = []
    for entity in sorted(entities, key=lambda entity: (entity.start, -entity.end)):
        previous = kept[-1] if kept else None
        if not (previous and entity.start < previous.end) and not _is_gloss(text, previous, entity):
            kept.append(entity)
    return kept


def _is_gloss(text: str, previous: Entity | None, entity: Entity) -> bool:
    """Return whether `entity` is in Latin letters, and only explains the Arabic words before it.

    That is a name's original spelling, which is no further mention, or a term in lower case.
    """
    if entity.text[0] >= "\u0250":
        return False
    gap = _GLOSS_GAP.search(text, max(0, entity.start - MAX_GLOSS_GAP), entity.start)
    if not gap:
        return False
    follows_name = previous is not None and previous.end == gap.start() + 1
    return follows_name or entity.text.islower() or bool(gap["language"])
