"""Sentiment analysis of a batch: selects a model for each post's language."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from siyaq.annotation.arrays import take_items
from siyaq.annotation.batch import Batch
from siyaq.annotation.sentiment.classifier import SentimentClassifier, load_default_classifier
from siyaq.annotation.sentiment.scoring import BatchScorer, WordScorer
from siyaq.annotation.sentiment.tagger import TaggedWords
from siyaq.annotation.sentiment.word_properties import LexiconIndex
from siyaq.io.files import StrPath
from siyaq.lexicon.sentiment import LANGUAGE_NAMES, SentimentLexicon
from siyaq.text.language_codes import parse_language_code


class SentimentAnalyser:
    """Tags words and predicts the sentiment of posts and sentences.

    Args:
        lexicon: A lexicon, or the path of a run's `lexicon` directory. None selects the default.
        classifier: A result of `train_classifier`, or its path. It replaces the default model for
            the languages that it was trained on.
    """

    def __init__(
        self,
        lexicon: StrPath | SentimentLexicon | None = None,
        classifier: StrPath | SentimentClassifier | None = None,
    ) -> None:
        self._lexicon_index = LexiconIndex(
            lexicon if isinstance(lexicon, SentimentLexicon) else SentimentLexicon.load(lexicon)
        )
        if classifier is not None and not isinstance(classifier, SentimentClassifier):
            classifier = SentimentClassifier.load(classifier)
        self._user_classifier = classifier

    @cached_property
    def _scorers(self) -> dict[str, WordScorer]:
        """Each language's scorer. The default model is not loaded if the user's replaces it."""
        scorers: dict[str, WordScorer] = {}
        if model := self._user_classifier:
            codes = [code for code in model.languages if code in LANGUAGE_NAMES]
            scorers = dict.fromkeys(codes, WordScorer(model))
        if len(scorers) < len(LANGUAGE_NAMES):
            return dict.fromkeys(LANGUAGE_NAMES, WordScorer(load_default_classifier())) | scorers
        return scorers

    def tag_words(
        self, batch: Batch, languages: Sequence[str | None]
    ) -> tuple[TaggedWords, list[str]]:
        """Return the tagged words, and each post's language: by default, its main script's."""
        codes = [parse_language_code(language or "") for language in languages]
        is_supported = np.array([code is None or code in LANGUAGE_NAMES for code in codes], bool)
        tagged = TaggedWords(batch, self._lexicon_index, is_supported)
        script_languages = _detect_script_languages(tagged) if None in codes else []
        return tagged, [code or script_languages[post] for post, code in enumerate(codes)]

    def score_batch(self, batch: Batch, languages: Sequence[str | None]) -> BatchScorer:
        """Tag `batch` and score its words, each post with the model for its language."""
        tagged, codes = self.tag_words(batch, languages)
        return BatchScorer(tagged, self._scorers, codes)


def _detect_script_languages(tagged: TaggedWords) -> list[str]:
    batch, codes = tagged.batch, list(LANGUAGE_NAMES)
    words = zip(tagged.get_property("language"), tagged.get_property("folded"), strict=True)
    scripts = np.array([code * word[:1].isalpha() for code, word in words], str)
    counts = np.array(
        [np.bincount(batch.word_posts, scripts == code, len(batch.texts)) for code in codes]
    )
    return take_items(codes, np.where(counts.any(0), counts.argmax(0), codes.index("en")))
