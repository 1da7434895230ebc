"""MALLET's text outputs, in the layouts that their readers expect."""

import gzip
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyarrow as pa

from siyaq.export.diagnostics import Diagnostics, escape_xml
from siyaq.export.training_state import TrainingState
from siyaq.io.files import StrPath, write_atomically
from siyaq.io.text_columns import format_lines
from siyaq.utils.ragged import compute_offsets

TOP_WORD_COUNT = 20
TOP_DOCUMENT_COUNT = 100
_UNSAFE_ID_CHARACTERS = re.compile(r"\s|^#")  # these would start a new field or a header line


def write_mallet_file(path: StrPath, chunks: Iterable[bytes]) -> None:
    """Write the result of a `MalletFormatter` method, compressed if `path` ends in .gz."""
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        if Path(path).suffix == ".gz":
            with gzip.GzipFile("", "wb", 1, file, mtime=0) as gzip_file:
                gzip_file.writelines(chunks)
        else:
            file.writelines(chunks)


class MalletFormatter:
    """Each `format_*` method yields the bytes of one file."""

    def __init__(self, state: TrainingState) -> None:
        self._state, self._word_topic = state, state.word_topic
        self._alphas, self._beta = state.alphas.tolist(), state.model.fitted_beta
        self._word_labels = state.word_labels
        self._type_indices = _assign_type_indices(state)
        unused_count = np.count_nonzero(self._type_indices < 0)
        self._words_by_type = np.argsort(self._type_indices)[unused_count:]
        self._top_words = [self._find_top_words(counts) for counts in self._word_topic.T]

    def format_topic_keys(self) -> Iterator[bytes]:
        for topic, words in enumerate(self._top_words):
            keys = "".join(f"{self._word_labels[word_id]} " for word_id in words)
            yield f"{topic}\t{_format_decimal(self._alphas[topic], 5)}\t{keys}\n".encode()

    def format_doc_topics(self) -> Iterator[bytes]:
        for batch in self._state.iter_batches():
            indices = batch.first_index + np.arange(len(batch.ids))
            yield format_lines("\t", [indices, _escape_ids(batch.ids), *batch.proportions.T])

    def format_state(self) -> Iterator[bytes]:
        alphas = "".join(f"{_format_decimal(alpha)} " for alpha in self._alphas)
        yield b"#doc source pos typeindex type topic\n"
        yield f"#alpha : {alphas}\n#beta : {_format_decimal(self._beta)}\n".encode()
        type_fields = map(
            "{} {}".format, self._type_indices.tolist(), self._word_labels, strict=True
        )
        types = pa.array(type_fields, pa.string())
        for batch in self._state.iter_batches():
            document_starts = compute_offsets(batch.lengths)[batch.token_documents]
            positions = np.arange(batch.token_words.size) - document_starts
            documents = batch.first_index + batch.token_documents
            yield format_lines(
                " ", [documents, "NA", positions, types.take(batch.token_words), batch.token_topics]
            )

    def format_word_topic_counts(self) -> Iterator[bytes]:
        for type_index, word_id in enumerate(self._words_by_type.tolist()):
            counts = self._word_topic[word_id]
            topics = np.flatnonzero(counts)
            ranked = sorted(zip(counts[topics].tolist(), topics.tolist(), strict=True))[::-1]
            pairs = " ".join(f"{topic}:{count}" for count, topic in ranked)
            yield f"{type_index} {self._word_labels[word_id]} {pairs}\n".encode()

    def format_topic_word_weights(self) -> Iterator[bytes]:
        labels = pa.array(self._word_labels).take(self._words_by_type)
        for topic, counts in enumerate(self._word_topic.T):
            yield format_lines("\t", [str(topic), labels, counts[self._words_by_type] + self._beta])

    def format_topic_docs(self) -> Iterator[bytes]:
        rankings: list[list[tuple[float, int, str]]] = [[] for _ in self._alphas]
        for batch in self._state.iter_batches():
            ids = _escape_ids(batch.ids)
            for ranking, proportions in zip(rankings, batch.proportions.T, strict=True):
                threshold = ranking[-1][0] if len(ranking) == TOP_DOCUMENT_COUNT else 0
                candidates = np.flatnonzero(proportions >= threshold)
                order = np.argsort(proportions[candidates], kind="stable")
                for row in candidates[order[-TOP_DOCUMENT_COUNT:]].tolist():
                    ranking.append((float(proportions[row]), batch.first_index + row, ids[row]))
                ranking[:] = sorted(ranking, reverse=True)[:TOP_DOCUMENT_COUNT]
        yield b"#topic doc name proportion ...\n"
        for topic, ranking in enumerate(rankings):
            for proportion, index, name in ranking:
                yield f"{topic} {index} {name} {proportion:.6f}\n".encode()

    def format_topic_report(self) -> Iterator[bytes]:
        yield b"<?xml version='1.0' ?>\n<topicModel>\n"
        for topic, words in enumerate(self._top_words):
            counts, alpha = self._word_topic[:, topic], _format_decimal(self._alphas[topic])
            yield f"  <topic id='{topic}' alpha='{alpha}' totalTokens='{counts.sum()}'>\n".encode()
            for rank, word_id in enumerate(words, start=1):
                label = escape_xml(self._word_labels[word_id])
                yield f"\t<word rank='{rank}' count='{counts[word_id]}.0'>{label}</word>\n".encode()
            yield b"  </topic>\n"
        yield b"</topicModel>\n"

    def format_diagnostics(self) -> Iterator[bytes]:
        diagnostics = Diagnostics(self._state, self._top_words, TOP_WORD_COUNT)
        return (line.encode() for line in diagnostics.format_xml())

    def _find_top_words(self, counts: np.ndarray) -> np.ndarray:
        used = np.flatnonzero(counts)
        return used[np.lexsort((self._type_indices[used], counts[used]))[::-1][:TOP_WORD_COUNT]]


def _assign_type_indices(state: TrainingState) -> np.ndarray:
    """Number the words by first occurrence, as MALLET does. An unused word gets -1."""
    indices = np.full(len(state.word_labels), -1)
    for batch in state.iter_batches():
        unseen_tokens = batch.token_words[indices[batch.token_words] < 0]
        words, first_positions = np.unique(unseen_tokens, return_index=True)
        indices[words[np.argsort(first_positions)]] = indices.max() + 1 + np.arange(words.size)
    return indices


def _escape_ids(ids: list[str]) -> list[str]:
    return [_UNSAFE_ID_CHARACTERS.sub(lambda match: quote(match[0]), name) for name in ids]


def _format_decimal(value: float, precision: int | None = None) -> str:
    """Format `value` without an exponent, which some readers reject."""
    return np.format_float_positional(value, precision, trim="0")
