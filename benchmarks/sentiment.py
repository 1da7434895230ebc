"""Sentiment of posts and toward mentions, on test data in English, Arabic and Chinese.

    SIYAQ_DATA=DIRECTORY python -m benchmarks.sentiment

Takes about a minute.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.harness import get_corpus_path, get_data_directory, print_table, read_json_lines
from siyaq.annotation.batch import Batch, BatchSentences
from siyaq.annotation.sentiment.analyser import SentimentAnalyser
from siyaq.annotation.sentiment.features import MatchColumns
from siyaq.annotation.sentiment.fitting import LABELS
from siyaq.annotation.sentiment.mentions import load_mention_classifier
from siyaq.annotation.sentiment.training import SentimentExample, train_classifier
from siyaq.io.user_tables import read_records
from siyaq.lexicon.sentiment import SentimentLexicon, get_polarity, read_sentiment_toml

TEST_SETS = {
    "SemEval": ("posts/sentiment_en_semeval", "en"),
    "GoEmotions": ("posts/sentiment_en_goemotions", "en"),
    "SMP2020": ("posts/sentiment_zh_smp2020", "zh"),
    "Mawqif": ("posts/topics_ar_mawqif", "ar"),
    "ArSarcasm": ("arabic/arsarcasm", "ar"),
    "AfriSenti": ("posts/sentiment_ar_afrisenti", "ar"),
}
POLAR_SETS = {
    "ASTD": "arabic/astd",
    "ArSarcasm": "arabic/arsarcasm",
    "Products": "arabic/reviews_products",
    "Restaurants": "arabic/reviews_restaurants",
}
POLAR_LABELS = ("negative", "positive")
LANGUAGES = ("en", "ar", "zh")

type Examples = Sequence[SentimentExample]


def read_split(name: str, split: str) -> list[dict]:
    """Return a split's rows. Mawqif has none: every third row was development data."""
    rows = read_json_lines(get_data_directory() / f"{name}.jsonl.gz")
    if "split" not in rows[0]:
        return [row | {"label": row["sentiment"]} for row in rows if int(row["id"]) % 3]
    return [row for row in rows if row["split"] == split]


def load_examples(name: str, language: str, split: str, labels: Sequence[str] = LABELS) -> Examples:
    rows = [row for row in read_split(name, split) if row["label"] in labels]
    return [SentimentExample(row["text"], row["label"], language) for row in rows]


def make_batch(examples: Examples) -> tuple[Batch, list[str | None]]:
    return Batch([example.text for example in examples]), [example.language for example in examples]


def predict_labels(analyser: SentimentAnalyser, examples: Examples) -> list[str]:
    """Return the model's labels. A text that was not judged counts as an error."""
    labels = analyser.score_batch(*make_batch(examples)).post_predictions.labels
    return [label or "none" for label in labels]


def predict_from_lexicon(analyser: SentimentAnalyser, examples: Examples) -> list[str]:
    """Predict the sign of the summed word weights, after negation and without emoji."""
    tagged, _ = analyser.tag_words(*make_batch(examples))
    matches = MatchColumns.from_matches([match for match in tagged.matches if match.word_count])
    totals = np.bincount(tagged.batch.find_posts(matches.starts), matches.weights, len(examples))
    return list(map(get_polarity, totals))


def format_f1(expected: list[str], predicted: list, labels: Sequence[str] = LABELS) -> str:
    return f"{100 * f1_score(expected, predicted, labels=labels, average='macro'):.1f}"


def format_result(expected: list[str], predicted: list) -> list[str]:
    """Return the macro-F1, and each class's predicted and labelled percentage."""
    return [
        format_f1(expected, predicted),
        *(
            f"{100 * predicted.count(label) / len(expected):.0f} / "
            f"{100 * expected.count(label) / len(expected):.0f}"
            for label in LABELS
        ),
    ]


def measure_default(analyser: SentimentAnalyser) -> None:
    rows = []
    for title, (name, language) in TEST_SETS.items():
        examples = load_examples(name, language, "test")
        expected = [example.label for example in examples]
        rows.append([title, *format_result(expected, predict_labels(analyser, examples))])
    mentions = read_split("posts/target_sentiment_en_newsmtsc", "test")
    batch = Batch([row["text"] for row in mentions])
    bounds = np.array([(row["start"], row["end"]) for row in mentions]).T + batch.post_offsets[:-1]
    predicted = load_mention_classifier().predict_labels(
        analyser.score_batch(batch, ["en"] * len(mentions)), BatchSentences(batch), *bounds
    )
    rows.append(["NewsMTSC", *format_result([row["label"] for row in mentions], predicted)])
    print_table(
        ["Test set", "Macro-F1", *(f"{label}, predicted / labelled" for label in LABELS)], rows
    )


def measure_polar_texts(analyser: SentimentAnalyser) -> None:
    translation = SentimentAnalyser(replace(SentimentLexicon.load(), everyday_words=False))
    columns = []
    for name in POLAR_SETS.values():
        examples = load_examples(name, "ar", "test", POLAR_LABELS)
        trained = train_classifier(load_examples(name, "ar", "train", POLAR_LABELS), analyser)
        predictions = (
            predict_from_lexicon(translation, examples),
            predict_from_lexicon(analyser, examples),
            predict_labels(analyser, examples),
            predict_labels(SentimentAnalyser(classifier=trained), examples),
        )
        expected = [example.label for example in examples]
        columns.append([format_f1(expected, labels, POLAR_LABELS) for labels in predictions])
    titles = "Translated lexicon", "With the everyday words", "Default", "Trained on each set"
    print_table(
        ["Macro-F1, positive and negative", *POLAR_SETS], zip(titles, *columns, strict=True)
    )


def measure_statements(analyser: SentimentAnalyser) -> None:
    table = read_records(
        Path(__file__).with_name("sentiment_statements.tsv"), ["label", *LANGUAGES]
    )
    statements = [
        SentimentExample(row[code], row["label"], code) for _, row in table for code in LANGUAGES
    ]
    trained_documents = read_sentiment_toml("training/labels")["ntrex"]
    groups = {
        "Model-written facts classified as neutral": [
            example for example in statements if example.label == "neutral"
        ],
        "Model-written opinions classified correctly": [
            example for example in statements if example.label != "neutral"
        ],
        "Held-out NTREX sentences classified as neutral": [
            SentimentExample(sentence, "neutral", row["language"])
            for row in read_json_lines(get_corpus_path("ntrex"))
            if row["pair"] not in trained_documents
            for sentence in row["text"].splitlines()
        ],
    }

    def format_accuracy(group: Examples, language: str) -> str:
        examples = [example for example in group if example.language == language]
        expected = [example.label for example in examples]
        return f"{100 * np.mean(np.equal(predict_labels(analyser, examples), expected)):.0f}"

    print_table(
        ["Percent", "English", "Arabic", "Chinese"],
        (
            [title, *(format_accuracy(group, code) for code in LANGUAGES)]
            for title, group in groups.items()
        ),
    )


def main() -> None:
    analyser = SentimentAnalyser()
    for measure in (measure_default, measure_statements, measure_polar_texts):
        measure(analyser)
        print()


if __name__ == "__main__":
    main()
