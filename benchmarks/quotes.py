"""Quotations and speakers on model-labelled samples, and sentence boundaries on ud_pud.

    SIYAQ_DATA=DIRECTORY python -m benchmarks.quotes

The label files hold ids and offsets into the public corpora. quote_labels.jsonl is for
development. speaker_labels.jsonl is the test set, which the manual's page on annotation describes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from operator import attrgetter
from pathlib import Path

import siyaq
from benchmarks.harness import get_corpus_path, get_data_directory, print_table, read_json_lines
from siyaq.annotation.sentences.punkt import PunktModel
from siyaq.annotation.sentences.splitter import split_sentences
from siyaq.annotation.spans import Quote

QUOTE_LABELS_PATH = Path(__file__).with_name("quote_labels.jsonl")
SPEAKER_LABELS_PATH = Path(__file__).with_name("speaker_labels.jsonl")
MIN_OVERLAP = 0.8  # intersection over union, in characters


def get_intersection(quote: Quote, label: dict) -> int:
    return min(quote.end, label["end"]) - max(quote.start, label["start"])


def has_speaker(quote: Quote, label: dict, text: str) -> bool:
    speaker = quote.speaker or ""
    return any(" ".join(text[start:end].split()) in speaker for start, end in label["speakers"])


def matches_label(quote: Quote, label: dict) -> bool:
    intersection = get_intersection(quote, label)
    union = max(quote.end, label["end"]) - min(quote.start, label["start"])
    return quote.marked == label["marked"] and intersection >= MIN_OVERLAP * union


def read_sample(labels_path: Path) -> Iterator[tuple[dict, str, list[Quote]]]:
    """Yield each document's labels, its text and its predicted quotations."""
    sample = read_json_lines(labels_path)
    texts = {
        (corpus, row.get("id", index)): row["text"]
        for corpus in {document["corpus"] for document in sample}
        for index, row in enumerate(read_json_lines(get_data_directory() / f"{corpus}.jsonl.gz"))
    }
    for document in sample:
        text = texts[document["corpus"], document["id"]]
        yield document, text, siyaq.annotate(text, document["language"]).quotes


def count_quotes() -> dict[tuple[str, bool], Counter[str]]:
    """Count the detected quotations by language and markedness."""
    counts: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
    for document, _, quotes in read_sample(QUOTE_LABELS_PATH):
        unmatched = list(document["quotes"])
        for label in unmatched:
            counts[document["language"], label["marked"]]["labelled"] += 1
        for quote in quotes:
            count = counts[document["language"], quote.marked]
            count["predicted"] += 1
            if label := next((label for label in unmatched if matches_label(quote, label)), None):
                unmatched.remove(label)
                count["correct"] += 1
    return counts


def count_speakers(labels_path: Path) -> dict[tuple[str, str], Counter[str]]:
    """Count the quotations that have a speaker, by language and genre."""
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for document, text, quotes in read_sample(labels_path):
        labels = [label for label in document["quotes"] if label["speakers"]]
        count = Counter(labelled=len(labels))
        for quote in filter(attrgetter("speaker"), quotes):
            same_speaker = [label for label in labels if has_speaker(quote, label, text)]
            count["predicted"] += 1
            count["attributed"] += any(
                2 * get_intersection(quote, label)
                > min(len(quote.text), label["end"] - label["start"])
                for label in same_speaker
            )
            if label := next(
                (label for label in same_speaker if matches_label(quote, label)), None
            ):
                count["correct"] += not label.get("is_matched")
                label["is_matched"] = True
        for genre in document.get("genre", "news"), "all":
            counts[document["language"], genre] += count
    return counts


def compute_boundary_f1(punkt: PunktModel | None) -> float:
    """Return F1 over the boundaries inside documents, since a document's end is trivial."""
    correct_count = total = 0
    for document in read_json_lines(get_data_directory() / "arabic/ud_pud.jsonl.gz"):
        sentences = [sentence.strip() for sentence in document["sentences"]]
        gold = set(accumulate(len(sentence) + 1 for sentence in sentences[:-1]))
        predicted = {start for start, _ in split_sentences(" ".join(sentences), punkt)[1:]}
        correct_count += len(gold & predicted)
        total += len(gold) + len(predicted)
    return 200 * correct_count / total


def format_percent(count: Counter[str], numerator: str, denominator: str) -> str:
    return f"{100 * count[numerator] / count[denominator]:.0f}"


def main() -> None:
    ratios = [("attributed", "predicted"), ("correct", "predicted"), ("correct", "labelled")]
    rows = [
        [*key, count["labelled"], count["predicted"]]
        + [format_percent(count, *ratio) for ratio in ratios]
        for key, count in sorted(count_speakers(SPEAKER_LABELS_PATH).items())
    ]
    measures = ["Labelled", "Given a speaker", "Speaker correct", "Speaker and span", "Recall"]
    print_table(["Language", "Genre", *measures], rows)
    print()
    rows = [
        [language, "marked" if marked else "unmarked", count["labelled"]]
        + [format_percent(count, "correct", total) for total in ("predicted", "labelled")]
        for (language, marked), count in sorted(count_quotes().items())
    ]
    print_table(["Language", "Kind", "Quotations", "Precision", "Recall"], rows)
    print()
    punkt = PunktModel.train(row["text"] for row in read_json_lines(get_corpus_path("sanad")))
    detectors = {"rules (the default)": None, "rules and Punkt trained on SANAD": punkt}
    rows = [[name, f"{compute_boundary_f1(detector):.1f}"] for name, detector in detectors.items()]
    print_table(["Sentences on ud_pud", "Boundary F1"], rows)


if __name__ == "__main__":
    main()
