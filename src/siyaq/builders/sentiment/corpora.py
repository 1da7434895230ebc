"""The labelled texts of the default classifier, collected from openly licensed sources."""

import re
from collections.abc import Iterator, Mapping
from itertools import cycle, permutations
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from siyaq.annotation.batch import Batch
from siyaq.annotation.sentiment.analyser import SentimentAnalyser
from siyaq.annotation.sentiment.fitting import LABELS, TrainingTexts, compute_class_weights
from siyaq.annotation.sentiment.tagger import TaggedWords
from siyaq.builders.json_lines import read_json_lines
from siyaq.io.files import StrPath
from siyaq.lexicon.sentiment import (
    LANGUAGE_NAMES,
    STRONG_WEIGHT,
    get_polarity,
    iterate_everyday_entries,
    read_sentiment_toml,
    read_word_table,
)

# The weight of 1 text. Small sources that resemble users' posts weigh most.
SOURCE_WEIGHTS = {
    "semeval": 1.0,
    "goemotions": 0.4,
    "arsarcasm": 1.5,
    "afrisenti": 0.5,
    "weibo": 0.3,
    "written": 14.0,
    "lexicon": 2.0,
    "negated lexicon": 1.0,
    "ntrex": 1.5,
    "news": 0.5,
}
# Their annotators' conventions or class proportions must not shift a language's bias.
SOURCES_WITH_OWN_BIAS = ("goemotions", "afrisenti")
# The percentage of each language's main source that is held out for calibration.
CALIBRATION_SOURCES = {"semeval": 10, "arsarcasm": 10, "weibo": 40}
# The corpora have too few negated opinion words to show that a negation reverses one.
NEGATION_TEMPLATES = {
    "en": ("not {}", "it isn't {}", "I don't think that it is {}"),
    "ar": ("ليس {}", "هذا مش {}", "لا أعتقد أن هذا الشيء {}"),
    "zh": ("不{}", "并不{}", "我不觉得这个东西{}"),
}
_LABEL_BY_LETTER = {"p": "positive", "n": "negative", ".": "neutral"}


class LabelledText(NamedTuple):
    """A training text. `source` is a key of `SOURCE_WEIGHTS`."""

    text: str
    label: str
    language: str
    source: str

    @property
    def is_held_out(self) -> bool:
        """Whether it is reserved for calibration."""
        return crc32(self.text.encode()) % 100 < CALIBRATION_SOURCES.get(self.source, 0)


def collect_texts(paths: Mapping[str, StrPath]) -> list[LabelledText]:
    """Return the distinct labelled texts. `paths` has the JSON Lines file of each corpus."""
    texts = [*_iter_posts(paths), *_iter_news(paths), *_iter_model_written_texts()]
    return list(dict.fromkeys(texts))


def read_texts(path: StrPath) -> list[LabelledText]:
    """Read the result of `collect_texts` from a JSON Lines file."""
    return [LabelledText(**row) for row in read_json_lines(path)]


def read_train_split(path: StrPath) -> list[dict[str, Any]]:
    """Return a corpus's training rows."""
    return [row for row in read_json_lines(path) if row["split"] == "train"]


def tag_texts(texts: list[LabelledText]) -> TaggedWords:
    """Tag `texts` with the default lexicon."""
    batch = Batch([text.text for text in texts])
    return SentimentAnalyser().tag_words(batch, [text.language for text in texts])[0]


def prepare_texts(texts: list[LabelledText], name_words: set[str]) -> TrainingTexts:
    """Tag and weight the texts that are not held out, and mask the folded `name_words` in them."""
    texts = [text for text in texts if not text.is_held_out]
    tagged = tag_texts(texts)
    tagged.is_ignored |= [word in name_words for word in tagged.get_property("folded")]
    labels = np.array([LABELS.index(text.label) for text in texts])
    sources = np.array([text.source for text in texts])
    weights = np.array([SOURCE_WEIGHTS[text.source] for text in texts])
    for source in (*CALIBRATION_SOURCES, *SOURCES_WITH_OWN_BIAS):
        weights[sources == source] *= compute_class_weights(labels[sources == source])
    groups = [
        text.source if text.source in SOURCES_WITH_OWN_BIAS else text.language for text in texts
    ]
    return TrainingTexts(tagged, labels, weights, groups)


def _iter_posts(paths: Mapping[str, StrPath]) -> Iterator[LabelledText]:
    # ArSarcasm repeats tweets of ASTD, whose licence is the GPL.
    astd_keys = {_make_tweet_key(row["text"]) for row in read_json_lines(paths["astd"])}
    languages = {"semeval": "en", "goemotions": "en", "arsarcasm": "ar", "afrisenti": "ar"}
    for source, language in languages.items():
        for row in read_train_split(paths[source]):
            if source != "arsarcasm" or _make_tweet_key(row["text"]) not in astd_keys:
                text = re.sub(r"\[(NAME|RELIGION)\]", "@user", row["text"])  # GoEmotions' masks
                yield LabelledText(text, row["label"], language, source)
    letters = "".join(read_sentiment_toml("training/labels")["weibo"].split())
    for row, letter in zip(read_json_lines(paths["weibo"]), letters, strict=False):
        yield LabelledText("".join(row["tokens"]), _LABEL_BY_LETTER[letter], "zh", "weibo")


def _make_tweet_key(text: str) -> str:
    return re.sub(r"\W", "", text)


def _iter_news(paths: Mapping[str, StrPath]) -> Iterator[LabelledText]:
    """Yield news sentences. Without them, every report of a war is negative."""
    letters_by_document = read_sentiment_toml("training/labels")["ntrex"]
    for row in read_json_lines(paths["ntrex"]):
        if letters := letters_by_document.get(row["pair"]):
            for line, letter in zip(row["text"].splitlines(), letters, strict=True):
                yield LabelledText(line, _LABEL_BY_LETTER[letter], row["language"], "ntrex")
    for row in read_train_split(paths["newsmtsc"]):
        if row["label"] == "neutral":
            yield LabelledText(row["text"], "neutral", "en", "news")


def _iter_model_written_texts() -> Iterator[LabelledText]:
    for language in LANGUAGE_NAMES:
        for label, lines in read_sentiment_toml(f"training/posts_{language}").items():
            for line in lines.splitlines():
                yield LabelledText(line, label, language, "written")
        for entry in iterate_everyday_entries(language):
            if abs(entry.weight) >= STRONG_WEIGHT:
                yield LabelledText(entry.word, get_polarity(entry.weight), language, "lexicon")
        table = read_word_table(f"everyday_{language}")
        for label, opposite in permutations(("positive", "negative")):
            for word, template in zip(table[label]["strong"], cycle(NEGATION_TEMPLATES[language])):
                yield LabelledText(template.format(word), opposite, language, "negated lexicon")
