"""Training of a sentiment classifier on a user's labelled texts."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from siyaq.annotation.batch import Batch
from siyaq.annotation.sentiment.analyser import SentimentAnalyser
from siyaq.annotation.sentiment.classifier import SentimentClassifier, load_default_classifier
from siyaq.annotation.sentiment.fitting import (
    LABELS,
    TrainingTexts,
    compute_class_weights,
    fit_classifier,
)
from siyaq.errors import SiyaqError
from siyaq.lexicon.sentiment import get_polarity
from siyaq.lexicon.sentiment_lists import parse_polarity
from siyaq.sources.columns import select_columns
from siyaq.sources.readers.dispatch import open_table
from siyaq.sources.settings import validate_source
from siyaq.text.language_codes import parse_language_code
from siyaq.utils.garbage_collection import disable_gc

MIN_EXAMPLES_PER_LABEL = 5
L2_PENALTY = 3.0


class SentimentExample(NamedTuple):
    """A labelled text. If `language` is None, it is inferred from the script."""

    text: str
    label: str
    language: str | None = None


def read_examples(source: Mapping[str, Any]) -> list[SentimentExample]:
    """Return the labelled rows of the table that `source`, a config block, describes."""
    try:
        return list(_iter_examples({"label": "label", "id": None, **source}))
    except SiyaqError as error:
        message = re.sub(r"\bsource\.(?=text|label|table|encoding)", "sentiment.train.", str(error))
        raise SiyaqError(message.replace(", or --text", "")) from None


def _iter_examples(source: Mapping[str, Any]) -> Iterator[SentimentExample]:
    validate_source(source)
    with open_table(source) as table:
        columns_by_role = select_columns(table, source)
        columns = [
            *columns_by_role["text"],
            *columns_by_role["label"],
            *columns_by_role.get("language", ()),
        ]
        for row_number, cells in table.iter_rows(columns):
            text, label, *language = ("" if cell is None else str(cell).strip() for cell in cells)
            if text and label:
                sign = parse_polarity(label, f"{table.name}, {table.unit} {row_number}")
                yield SentimentExample(
                    text, get_polarity(sign), parse_language_code("".join(language))
                )


@disable_gc()
def train_classifier(
    examples: Iterable[SentimentExample],
    analyser: SentimentAnalyser | None = None,
    prior: SentimentClassifier | None = None,
) -> SentimentClassifier:
    """Adapt a classifier to labelled texts.

    Args:
        examples: Texts labelled "positive", "negative" and, optionally, "neutral". Their order
            does not affect the result.
        analyser: Supplies the lexicon. None selects the default lexicon.
        prior: The model whose weights training starts from. None selects the default model.

    Returns:
        The trained classifier.

    Raises:
        SiyaqError: If a label is unknown or has fewer than 5 distinct texts.
    """
    sorted_examples = sorted(
        set(examples), key=lambda example: (example.text, example.label, example.language or "")
    )
    _validate_labels(np.array([example.label for example in sorted_examples]))
    labels = np.array([LABELS.index(example.label) for example in sorted_examples])
    tagged, languages = (analyser or SentimentAnalyser()).tag_words(
        Batch([example.text for example in sorted_examples]),
        [example.language for example in sorted_examples],
    )
    texts = TrainingTexts(tagged, labels, compute_class_weights(labels), ["all"] * len(labels))
    model = fit_classifier(texts, prior or load_default_classifier(), L2_PENALTY)
    # A few texts in another language must not replace that language's default model.
    codes, text_counts = np.unique(languages, return_counts=True)
    trained_languages = codes[text_counts >= min(len(labels) / 10, 200)].tolist()
    return replace(model, biases=dict.fromkeys(trained_languages, model.biases["all"]))


def _validate_labels(labels: np.ndarray) -> None:
    if not np.isin(labels, LABELS).all():
        raise SiyaqError("Sentiment labels must be positive, negative or neutral")
    for label in LABELS:
        count = (labels == label).sum()
        if count < MIN_EXAMPLES_PER_LABEL and (count or label != "neutral"):
            raise SiyaqError(
                f"Sentiment training needs {MIN_EXAMPLES_PER_LABEL} different {label} texts, "
                f"not {count}"
            )
