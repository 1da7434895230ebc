"""The annotation pipeline: runs every step on a batch of texts and assembles the results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, groupby, islice, pairwise
from operator import itemgetter
from threading import Lock
from typing import NamedTuple

import numpy as np

from siyaq.annotation.arrays import stack_bounds
from siyaq.annotation.batch import Batch, BatchSentences
from siyaq.annotation.linking.post import link_post
from siyaq.annotation.names.recognizer import EntityRecognizer
from siyaq.annotation.quotes.extraction import find_quotes
from siyaq.annotation.sentences.splitter import split_sentences
from siyaq.annotation.sentiment.analyser import SentimentAnalyser
from siyaq.annotation.sentiment.mentions import load_mention_classifier
from siyaq.annotation.sentiment.scoring import SentimentPredictions
from siyaq.annotation.spans import Entity, Quote, Sentence, Token, map_span_to_original
from siyaq.annotation.token_fields import encode_token_fields
from siyaq.annotation.vocabulary import Vocabulary
from siyaq.io.files import StrPath
from siyaq.text.language_codes import parse_language_code
from siyaq.text.languages import LanguageResolver
from siyaq.text.tokenized_batch import TokenizedBatch
from siyaq.utils.garbage_collection import disable_gc

BATCH_CHARACTERS = 250_000  # amortizes NumPy's call overhead, and needs little memory

# Other languages would give false entities: Persian uses Arabic script, German capitalizes nouns.
_ENTITY_LANGUAGES = {"en", "ar", "zh", "und"}


@dataclass(frozen=True, repr=False)
class AnnotatedText:
    """The annotations of one text.

    Attributes:
        text: The original text. Every span's `start` and `end` index it.
        sentiment: "positive", "negative" or "neutral". None if the text was not judged, because it
            is empty or in a language without a model.
        score: P(positive) - P(negative), from -1 to 1. None if the text was not judged.
        words: Up to 5 words that contributed most to `sentiment`, strongest first.
        sentences: The sentences, each with its own sentiment.
        tokens: The words, each with its segmentation and polarity tag.
        entities: The named entities, in order and non-overlapping.
        quotes: The quotations, ordered by start offset.
    """

    text: str
    sentiment: str | None
    score: float | None
    words: tuple[str, ...]
    sentences: list[Sentence]
    tokens: list[Token]
    entities: list[Entity]
    quotes: list[Quote]

    def __repr__(self) -> str:
        return (
            f"<AnnotatedText: {self.sentiment}, {len(self.sentences)} sentences, "
            f"{len(self.entities)} entities, {len(self.quotes)} quotes>"
        )


class BatchAnnotations(NamedTuple):
    """The annotations of a batch, from which both `AnnotatedText`s and Arrow tables are built.

    The bounds, entities and quotations index the original posts.
    """

    batch: Batch
    sentences: BatchSentences
    token_fields: np.ndarray  # indexed by form id
    tags: list[str]
    post_sentiment: SentimentPredictions
    sentence_sentiment: SentimentPredictions
    entities: list[list[Entity]]
    quotes: list[list[Quote]]
    word_bounds: np.ndarray  # of shape (2, words)
    sentence_bounds: np.ndarray  # of shape (2, sentences)
    entity_sentences: np.ndarray  # each entity's sentence index in the batch

    def find_marked_up_words(self) -> dict[int, str]:
        """Return, by word index, the original text of each word that contains markup."""
        batch, (starts, ends) = self.batch, self.word_bounds
        indices = np.flatnonzero(ends - starts != batch.word_ends - batch.word_starts).tolist()
        return {
            index: batch.posts[batch.word_posts[index]].original[starts[index] : ends[index]]
            for index in indices
        }

    def iter_texts(self) -> Iterator[AnnotatedText]:
        """Yield the annotations of each text."""
        batch, predictions = self.batch, self.post_sentiment
        fields = self.token_fields[batch.form_ids].tolist()
        tokens = [
            Token._make((start, end, *word_fields.decode().split("\t"), tag))
            for start, end, word_fields, tag in zip(
                *self.word_bounds.tolist(), fields, self.tags, strict=True
            )
        ]
        for index, word in self.find_marked_up_words().items():
            tokens[index] = tokens[index]._replace(text=word)
        sentences = zip(*self.sentence_bounds.tolist(), *self.sentence_sentiment, strict=True)
        for post, (first_word, end_word) in enumerate(pairwise(batch.word_offsets.tolist())):
            text, sentence_count = (
                batch.posts[post].original,
                len(self.sentences.bounds_by_post[post]),
            )
            yield AnnotatedText(
                text,
                predictions.labels[post],
                predictions.scores[post],
                predictions.words[post],
                [
                    Sentence(start, end, text[start:end], *prediction)
                    for start, end, *prediction in islice(sentences, sentence_count)
                ],
                tokens[first_word:end_word],
                *link_post(self.entities[post], self.quotes[post]),
            )


class Annotator:
    """Annotates texts with the default models, or with user-trained ones.

    An instance can be shared among threads, whose calls are serialized by a lock.

    Args:
        names: Path of the entity models that `train_names` produced.
        sentences: Path of a Punkt model that the `train_sentences` rule produced.
        lexicon: Path of a run's `lexicon` directory.
        classifier: Path of a sentiment classifier that the `train_sentiment` rule produced.
    """

    def __init__(
        self,
        *,
        names: StrPath | None = None,
        sentences: StrPath | None = None,
        lexicon: StrPath | None = None,
        classifier: StrPath | None = None,
    ) -> None:
        self._recognizer = EntityRecognizer(names)
        self._analyser = SentimentAnalyser(lexicon, classifier)
        self._vocabulary, self._lock = Vocabulary(), Lock()
        self._punkt = None
        if sentences:
            from siyaq.annotation.sentences.punkt import PunktModel  # NLTK is slow to import

            self._punkt = PunktModel.load(sentences)

    def annotate(self, text: str, language: str | None = None) -> AnnotatedText:
        """Annotate one text.

        Args:
            text: The text.
            language: A language code or name. If None, the language is identified.

        Returns:
            The text's sentiment, sentences, tokens, entities and quotations.
        """
        return next(self.find([text], [language]).iter_texts())

    def annotate_batch(
        self, texts: Sequence[str], languages: Sequence[str | None] | None = None
    ) -> Iterator[AnnotatedText]:
        """Annotate many texts, with the same results as `annotate` but several times faster.

        Args:
            texts: The texts.
            languages: One language code or name per text. Any that is None is identified.

        Yields:
            The annotations of each text, in order.
        """
        declared_languages = [None] * len(texts) if languages is None else languages
        batch_indices = (
            size // BATCH_CHARACTERS for size in accumulate(len(text) + 1 for text in texts)
        )
        for _, posts in groupby(
            zip(batch_indices, texts, declared_languages, strict=True), itemgetter(0)
        ):
            _, batch_texts, batch_languages = zip(*posts, strict=True)
            yield from self.find(batch_texts, batch_languages).iter_texts()

    @disable_gc()
    def find(self, texts: Sequence[str], languages: Sequence[str | None]) -> BatchAnnotations:
        """Run every annotation step on `texts` as a single batch.

        Args:
            texts: The texts.
            languages: One language code or name per text. Any that is None is identified.

        Returns:
            The annotations in columnar form.
        """
        codes = _resolve_languages(texts, languages)
        with self._lock:  # the vocabulary is not thread-safe
            batch = Batch(texts, self._vocabulary)
            sentences = BatchSentences(batch, partial(split_sentences, punkt=self._punkt))
            entities = self._recognizer.find_entities(
                batch, sentences, [code in _ENTITY_LANGUAGES for code in codes]
            )
            quotes = find_quotes(batch, sentences, entities)
            scorer = self._analyser.score_batch(batch, codes)
            entity_bounds = _get_entity_bounds(batch, entities)
            mention_labels = iter(
                load_mention_classifier().predict_labels(scorer, sentences, *entity_bounds)
            )
            token_fields, tags = batch.get_properties(encode_token_fields), scorer.tagged.get_tags()
        predictions = scorer.post_predictions, scorer.predict_sentences(sentences)
        entities = [
            [Entity(*span[:5], entity=span.name, sentiment=next(mention_labels)) for span in spans]
            for spans in entities
        ]
        for index, post in enumerate(batch.posts):
            if post.edit_passes:
                entities[index] = [map_span_to_original(span, post) for span in entities[index]]
                quotes[index] = [map_span_to_original(span, post) for span in quotes[index]]
        return BatchAnnotations(
            batch,
            sentences,
            token_fields,
            tags,
            *predictions,
            entities,
            quotes,
            batch.map_to_original(batch.word_posts, batch.word_starts, batch.word_ends),
            batch.map_to_original(sentences.posts, sentences.starts, sentences.ends),
            sentences.find_sentences(entity_bounds[0]),
        )


def _get_entity_bounds(batch: Batch, entities: list[list[Entity]]) -> np.ndarray:
    """Return the entities' starts and ends in `batch.text`, of shape (2, entities)."""
    bounds = stack_bounds(((span.start, span.end) for span in spans) for spans in entities)
    return bounds + batch.post_offsets[:-1].repeat(list(map(len, entities)))


def _resolve_languages(texts: Sequence[str], languages: Sequence[str | None]) -> list[str]:
    declared_codes = [parse_language_code(language or "") for language in languages]
    undeclared_texts = [text for text, code in zip(texts, declared_codes, strict=True) if not code]
    identified_codes = iter(_identify_languages(undeclared_texts) if undeclared_texts else ())
    return [code or next(identified_codes) for code in declared_codes]


def _identify_languages(texts: list[str]) -> list[str]:
    return (
        LanguageResolver()
        .resolve_languages(TokenizedBatch.from_texts(texts).language_labels)
        .tolist()
    )
