"""The model of sentiment toward a mention: a logistic regression on the words around it."""

import random
import re
from collections.abc import Iterator
from itertools import compress, groupby
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from siyaq.annotation.batch import Batch, BatchSentences
from siyaq.annotation.sentiment.analyser import SentimentAnalyser
from siyaq.annotation.sentiment.classifier import SentimentClassifier
from siyaq.annotation.sentiment.features import FeatureTable
from siyaq.annotation.sentiment.fitting import LABELS, to_log_odds
from siyaq.annotation.sentiment.mentions import MentionClassifier, MentionContexts
from siyaq.builders.sentiment.corpora import (
    CALIBRATION_SOURCES,
    LabelledText,
    read_train_split,
    tag_texts,
)
from siyaq.builders.sentiment.vocabulary import WordVectors
from siyaq.io.files import StrPath
from siyaq.lexicon.sentiment import read_sentiment_toml

L2_PENALTY = 5.0
GAIN_SCALE = 5.0  # weakens the penalty on the 4 gains
MAX_RANK = 0.4  # a rarer word counts only through the post's classifier
MAX_POLAR_WORDS = 20  # the opinion in a longer post is often not about the name
POST_WEIGHT, TEMPLATE_WEIGHT = 0.2, 0.4  # a NewsMTSC example has 1
TEMPLATE_TEXTS_PER_LANGUAGE = 1000


class _Mention(NamedTuple):
    text: str
    start: int
    end: int
    label: str
    language: str
    weight: float


def build_mention_classifier(
    newsmtsc_path: StrPath,
    texts: list[LabelledText],
    name_words: list[str],
    vocabulary: WordVectors,
    classifier: SentimentClassifier,
) -> MentionClassifier:
    """Train on NewsMTSC, on labelled posts with 1 name, and on model-written clauses."""
    names = set(name_words)
    mentions = [
        _Mention(row["text"], row["start"], row["end"], row["label"], "en", 1)
        for row in read_train_split(newsmtsc_path)
    ]
    mentions += [*_iter_post_mentions(texts, names), *_iter_template_mentions()]
    batch = Batch([mention.text for mention in mentions])
    scorer = SentimentAnalyser(classifier=classifier).score_batch(
        batch, [mention.language for mention in mentions]
    )
    bounds = np.array([(mention.start, mention.end) for mention in mentions]).T
    contexts = MentionContexts.from_bounds(
        scorer, BatchSentences(batch), *(bounds + batch.post_offsets[:-1])
    )
    is_stored = (vocabulary.ranks < MAX_RANK) & [word not in names for word in vocabulary.words]
    vectors = vocabulary.vectors.astype(np.float32) * is_stored[:, None]
    word_rows = vocabulary.find_rows(scorer.tagged.get_property("folded"))[contexts.words]
    word_vectors = vectors[word_rows] * (contexts.is_plain & (word_rows >= 0))[:, None]
    terms = GAIN_SCALE * np.column_stack([contexts.log_odds.real, contexts.log_odds.imag])
    word_features = np.hstack([terms, word_vectors], dtype=np.float32)
    coordinates = contexts.mentions, np.arange(len(word_rows))
    before, after = (
        sparse.csr_array((contexts.weights * (contexts.sides == side), coordinates)) @ word_features
        for side in (0, 1)
    )

    labels = np.array([LABELS.index(mention.label) for mention in mentions])
    weights = np.array([mention.weight for mention in mentions])
    # The 2 sides share weights through the third block.
    regression = LogisticRegression(alpha=L2_PENALTY, max_iter=300)
    regression.fit(np.hstack([before, after, before + after]), labels, weights)
    coefficients = to_log_odds(regression.coef_.T).reshape(3, -1)
    gains, vector_weights = np.split(coefficients[:2] + coefficients[2], [2], axis=1)
    words = compress(vocabulary.words, is_stored)
    table = FeatureTable.from_names(words, vectors[is_stored] @ vector_weights.T)
    return MentionClassifier(to_log_odds(regression.intercept_).item(), gains * GAIN_SCALE, table)


def _iter_post_mentions(texts: list[LabelledText], names: set[str]) -> Iterator[_Mention]:
    """Yield the name of each post that has only 1, with the post's label."""
    texts = [text for text in texts if text.source in CALIBRATION_SOURCES]
    tagged = tag_texts(texts)
    batch, is_name = tagged.batch, [word in names for word in tagged.get_property("folded")]
    for post, text in enumerate(texts):
        words = range(*batch.word_offsets[post : post + 2])
        runs = [list(run) for is_run, run in groupby(words, is_name.__getitem__) if is_run]
        if len(runs) == 1 and (len(words) <= MAX_POLAR_WORDS or text.label == "neutral"):
            offset = batch.post_offsets[post]
            start, end = batch.word_starts[runs[0][0]], batch.word_ends[runs[0][-1]]
            yield _Mention(
                batch.texts[post],
                start - offset,
                end - offset,
                text.label,
                text.language,
                POST_WEIGHT,
            )


def _iter_template_mentions() -> Iterator[_Mention]:
    """Yield the mentions of texts of 1 or 2 random clauses, each about a different name."""
    generator = random.Random(1)
    for language, table in read_sentiment_toml("training/mentions").items():
        options = {key: re.split(r"[|\n]", value.strip()) for key, value in table.items()}
        for _ in range(TEMPLATE_TEXTS_PER_LANGUAGE):
            text, spans = "", []
            for name in generator.sample(options["names"], generator.choice((1, 2, 2))):
                label = generator.choice(LABELS)
                before, after = generator.choice(options[label]).split("{}")
                joiner = generator.choice(options["joiners"]).replace("_", " ") if text else ""
                text += joiner + before
                spans.append((len(text), len(text) + len(name), label))
                text += name + after
            yield from (_Mention(text, *span, language, TEMPLATE_WEIGHT) for span in spans)
