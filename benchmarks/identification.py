"""Accuracy of language identification, and of the detection of reversed Arabic.

    python -m benchmarks.identification [DIRECTORY]

DIRECTORY contains gettext catalogues, such as those of Django. Their messages of 4 to 13 words
serve as short posts in other languages.
"""

import gettext
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import get_corpus_path, get_data_directory, print_table, read_json_lines
from siyaq.text import statuses
from siyaq.text.languages import LanguageResolver
from siyaq.text.terms import LANGUAGES
from siyaq.text.tokenized_batch import TokenizedBatch


def read_messages(directory: Path, language: str) -> list[str]:
    messages = set()
    for path in directory.glob(f"**/{language}/LC_MESSAGES/*.mo"):
        with path.open("rb") as file:
            messages |= set(vars(gettext.GNUTranslations(file))["_catalog"].values())
    return sorted(
        message
        for message in messages
        if 4 <= len(message.split()) < 14 and not set(message) & set("%{\n")
    )


def generate_samples(tweets: list[str]) -> Iterator[tuple[str, str, list[str]]]:
    stories = [post["text"] for post in read_json_lines(get_corpus_path("reuters21578"))]
    yield "Reuters-21578, stories", "en", stories
    yield "Reuters-21578, headlines", "en", [story.partition("\n")[0] for story in stories]
    yield "ArSarcasm, tweets", "ar", tweets
    news = read_json_lines(get_corpus_path("ntrex"))
    for code in LANGUAGES:
        lines = [
            line for post in news if post["language"] == code for line in post["text"].splitlines()
        ]
        yield "NTREX, sentences", code, lines
    for directory in sys.argv[1:]:
        for code in ("fr", "es", "de", "fa", "ur"):
            yield "Program messages", code, read_messages(Path(directory), code)


def evaluate_sample(name: str, code: str, texts: list[str]) -> list[str]:
    predicted = LanguageResolver().resolve_languages(
        TokenizedBatch.from_texts(texts).language_labels
    )
    confusion_rate = (
        "" if code in LANGUAGES else f"{np.isin(predicted, list(LANGUAGES)).mean():.1%}"
    )
    return [name, code, f"{len(texts):,}", f"{(predicted == code).mean():.1%}", confusion_rate]


def main() -> None:
    tweets = [
        post["text"] for post in read_json_lines(get_data_directory() / "arabic/arsarcasm.jsonl.gz")
    ]
    header = ["Texts", "Language", "Count", "Accuracy", "Misidentified as English or Arabic"]
    print_table(header, (evaluate_sample(*sample) for sample in generate_samples(tweets)))
    for variant, texts in ("as written", tweets), ("reversed", [tweet[::-1] for tweet in tweets]):
        flagged_count = np.count_nonzero(
            TokenizedBatch.from_texts(texts).statuses == statuses.REVERSED_ARABIC
        )
        print(f"\nTweets flagged as backwards, {variant}: {flagged_count:,} of {len(texts):,}")


if __name__ == "__main__":
    main()
