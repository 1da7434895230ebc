"""The labelled and unlabelled text of each entity model, without the text of any test split."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from siyaq.annotation.batch import Batch, BatchSentences
from siyaq.annotation.names.examples import retokenize_sentences
from siyaq.annotation.names.labelled import LabelledSentence
from siyaq.annotation.names.tokens import split_words, tokenize_sentences
from siyaq.builders.json_lines import read_json_lines, write_json_lines
from siyaq.io.files import StrPath

MAX_ROMANIZED_COUNT = 1200  # of sentences: their few names become false negatives

type Row = dict[str, Any]  # of a JSON Lines file


def write_labelled_sentences(paths: Sequence[StrPath], language: str, output_path: StrPath) -> None:
    """Write the train and dev splits as rows of `tokens`, `tags`, `corpus` and `split`."""
    rows_by_corpus = {_get_corpus_name(path): read_json_lines(path) for path in paths}
    test_texts = {
        "".join(row["tokens"])
        for rows in rows_by_corpus.values()
        for row in rows
        if row["split"] == "test"
    }
    output_rows = []
    for corpus, rows in rows_by_corpus.items():
        for split in ("train", "dev"):
            sentences = [
                _harmonize_labels(row["tokens"], row["tags"], corpus)
                for row in rows
                if row["split"] == split and "".join(row["tokens"]) not in test_texts
            ]
            if sentences := [sentence for sentence in sentences if sentence.tokens]:
                output_rows += [
                    {"tokens": tokens, "tags": tags, "corpus": corpus, "split": split}
                    for tokens, tags in retokenize_sentences(sentences, language)
                ]
    write_json_lines(output_path, output_rows)


def _harmonize_labels(tokens: list[str], tags: list[str], corpus: str) -> LabelledSentence:
    """Follow Siyaq's convention, in which a hashtag can be an entity and a handle cannot."""
    sentence = LabelledSentence([], [])
    for token, tag in zip(tokens, tags, strict=True):
        if corpus == "ner_en_btc" and sentence.tokens[-1:] == ["@"] and sentence.tags[-1] != "O":
            sentence.tokens[-1] += token  # this corpus splits a handle, and labels both parts
            sentence.tags[-1] = "O"
        elif not (corpus == "ner_en_wnut17" and tag == "O" and re.match(r"#\w", token)):
            sentence.tokens.append(token)  # WNUT-17 leaves most names in hashtags unlabelled
            sentence.tags.append(tag)
    return sentence


def write_unlabelled_sentences(
    paths: Sequence[StrPath], excluded_paths: Sequence[StrPath], language: str, output_path: StrPath
) -> None:
    """Write rows of `tokens` and `corpus`, without the texts that are in `excluded_paths`."""
    excluded_texts = {row["text"] for path in excluded_paths for row in read_json_lines(path)}
    output_rows = []
    for path in paths:
        texts = [
            row["text"]
            for row in read_json_lines(path)
            if row.get("language", language) == language
            and row.get("split") != "test"
            and row["text"] not in excluded_texts
            and "[NAME]" not in row["text"]  # GoEmotions masks people
        ]
        corpus = _get_corpus_name(path)
        output_rows += [
            {"tokens": forms, "corpus": corpus} for forms in tokenize_texts(texts, language)
        ]
    write_json_lines(output_path, output_rows)


def read_romanized_sentences(path: StrPath) -> list[LabelledSentence]:
    """Return lowercase Arabic posts in Latin letters, labelled as having no entity.

    Without such examples, the English model takes any run of unknown words for a name.
    """
    texts = [
        row["text"]
        for row in read_json_lines(path)
        if row["split"] != "test" and row["text"].isascii() and row["text"][1:].islower()
    ]
    sentences = [forms for forms in tokenize_texts(texts, "en") if len(forms) >= 4]
    return [
        LabelledSentence(forms, ["O"] * len(forms)) for forms in sentences[:MAX_ROMANIZED_COUNT]
    ]


def _get_corpus_name(path: StrPath) -> str:
    return Path(path).name.split(".")[0]


def tokenize_texts(texts: Iterable[str], language: str) -> list[list[str]]:
    """Return the forms of each distinct sentence."""
    batch = Batch(list(texts))
    tokens = tokenize_sentences(batch, BatchSentences(batch))
    sentences = split_words(tokens, batch.vocabulary, language).decode_sentences(batch.vocabulary)
    return list(map(list, dict.fromkeys(map(tuple, sentences))))
