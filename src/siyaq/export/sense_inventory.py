"""The sense inventory: a CSV file of each sense's frequency, context words and example sentences.

A *type* is a (word, sense) pair, as in `Senses`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import batched, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow.parquet as pq

from siyaq.annotation.sentences.splitter import split_sentences
from siyaq.corpus import Corpus
from siyaq.io.csv_writer import write_csv
from siyaq.io.files import StrPath
from siyaq.io.shards import read_column
from siyaq.senses.contexts import split_corpus
from siyaq.senses.profiles import Senses
from siyaq.text import Preprocessor
from siyaq.text.markup import render_text
from siyaq.utils.ragged import expand_segment_ids

COLUMNS = ["word", "language", "sense", "occurrences", "share", "context"]
COLUMNS += ["example_1", "id_1", "example_2", "id_2"]
CONTEXT_WORDS_PER_SENSE = 8
EXAMPLES_PER_SENSE = 2
CANDIDATE_POSTS_PER_SENSE = 3  # that are searched for examples
POSTS_PER_BATCH = 1_000
TOKENS_PER_BATCH = 100_000
MAX_EXAMPLE_LENGTH = 300  # in characters


class _ScoredOccurrences(NamedTuple):
    """Parallel arrays, with an element for each occurrence of an ambiguous word."""

    types: np.ndarray
    documents: np.ndarray
    scores: np.ndarray  # how typical the context is of the sense


def write_inventory(
    senses: Senses, corpus: Corpus, documents_path: StrPath, rows_path: StrPath, path: StrPath
) -> None:
    """Write a row for each sense of each ambiguous word, in descending order of word frequency."""
    type_counts, candidate_documents = _scan_corpus(senses, corpus)
    posts = _read_posts(candidate_documents, documents_path, rows_path)
    examples = _select_examples(senses, corpus, posts)
    vocabulary = corpus.vocabulary
    frequencies = np.bincount(corpus.words, minlength=len(vocabulary))
    word_ids = np.flatnonzero(senses.senses_per_word > 1)

    def generate_rows() -> Iterator[list[Any]]:
        for word_id in word_ids[np.argsort(-frequencies[word_ids], kind="stable")].tolist():
            for sense, type_id in enumerate(range(*senses.type_starts[word_id : word_id + 2])):
                context_word_ids = senses.get_context_words(word_id, sense, CONTEXT_WORDS_PER_SENSE)
                example_cells = [cell for example in examples[type_id] for cell in example]
                yield [
                    vocabulary.forms[word_id],
                    vocabulary.languages[word_id],
                    sense + 1,
                    int(type_counts[type_id]),
                    round(float(type_counts[type_id] / frequencies[word_id]), 4),
                    ", ".join(vocabulary.forms[i] for i in context_word_ids),
                    *example_cells,
                    *[None] * (2 * EXAMPLES_PER_SENSE - len(example_cells)),
                ]

    write_csv(path, COLUMNS, generate_rows())


def _score_occurrences(senses: Senses, corpus: Corpus) -> _ScoredOccurrences:
    contexts = senses.extract_contexts(corpus)
    predicted_senses = senses.predict_senses(contexts)
    occurrence_ids = expand_segment_ids(contexts.starts)
    types = senses.type_starts[expand_segment_ids(contexts.word_starts)] + predicted_senses
    counts = senses.counts[contexts.compute_key_indices()]
    sense_counts = counts[np.arange(len(counts)), predicted_senses[occurrence_ids]]
    # A feature is typical if it is frequent in this sense and rare in the others.
    typicality = sense_counts * (sense_counts / np.maximum(counts.sum(axis=1), 1))
    scores = np.bincount(occurrence_ids, np.sqrt(typicality), types.size).astype(float)
    documents = corpus.starts.searchsorted(contexts.tokens, "right") - 1
    return _ScoredOccurrences(types, documents, scores)


def _select_top_occurrences(occurrences: _ScoredOccurrences, max_count: int) -> _ScoredOccurrences:
    """Keep each type's `max_count` highest-scoring occurrences, at most 1 per document."""
    types, documents, scores = occurrences
    order = np.lexsort((documents, -scores, types))
    pair_keys = (types * (documents.max(initial=0) + 1) + documents)[order]
    order = order[np.sort(np.unique(pair_keys, return_index=True)[1])]
    ranks = np.arange(order.size) - types[order].searchsorted(types[order])
    selected = order[ranks < max_count]
    return _ScoredOccurrences(types[selected], documents[selected], scores[selected])


def _scan_corpus(senses: Senses, corpus: Corpus) -> tuple[np.ndarray, set[int]]:
    """Return each type's occurrence count, and the documents with the most typical occurrences."""
    type_counts = np.zeros(senses.sizes.size, np.int64)
    top = _ScoredOccurrences(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
    first_document = 0
    for batch, _ in split_corpus(corpus, TOKENS_PER_BATCH):
        types, documents, scores = _score_occurrences(senses, batch)
        type_counts += np.bincount(types, minlength=type_counts.size)
        candidates = _ScoredOccurrences(
            np.concatenate([top.types, types]),
            np.concatenate([top.documents, documents + first_document]),
            np.concatenate([top.scores, scores]),
        )
        top = _select_top_occurrences(candidates, CANDIDATE_POSTS_PER_SENSE)
        first_document += len(batch)
    return type_counts, set(top.documents.tolist())


def _read_posts(
    documents: set[int], documents_path: StrPath, rows_path: StrPath
) -> Iterator[tuple[str, str, str]]:
    """Yield the id, displayed text and language of 1 post for each of the corpus's `documents`."""
    table = pq.ParquetFile(rows_path).read(["id", "document"])
    table = table.filter(np.isin(table["document"].fill_null(-1).to_numpy(), list(documents)))
    # Of duplicate posts, take the lowest id, so that row order does not matter.
    post_ids = set(table.group_by("document").aggregate([("id", "min")])["id_min"].to_pylist())
    columns = (documents_path, "id"), (documents_path, "text"), (rows_path, "language")
    for post_id, text, language in zip(*(read_column(*column) for column in columns), strict=True):
        if post_id in post_ids:
            yield post_id, render_text(text), language


def _select_examples(
    senses: Senses, corpus: Corpus, posts: Iterable[tuple[str, str, str]]
) -> dict[int, list[tuple[str, str]]]:
    """Return each type's examples, as (sentence, post id) pairs."""
    preprocessor = Preprocessor(corpus.preprocessing, corpus.vocabulary)
    candidates_by_type: dict[int, list[tuple[float, str, str]]] = defaultdict(list)
    for batch in batched(posts, POSTS_PER_BATCH, strict=False):
        for type_id, score, text, post_id in _find_top_sentences(senses, preprocessor, batch):
            candidates_by_type[type_id].append((-score, text, post_id))
    word_ids = expand_segment_ids(senses.type_starts)
    examples: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for type_id, candidates in candidates_by_type.items():
        post_id_by_text: dict[str, str] = {}
        for _, text, post_id in sorted(candidates):
            post_id_by_text.setdefault(text, post_id)
        form = corpus.vocabulary.forms[word_ids[type_id]]
        examples[type_id] = [
            (_truncate_sentence(text, form), post_id)
            for text, post_id in islice(post_id_by_text.items(), EXAMPLES_PER_SENSE)
        ]
    return examples


def _find_top_sentences(
    senses: Senses, preprocessor: Preprocessor, posts: Iterable[tuple[str, str, str]]
) -> Iterator[tuple[int, float, str, str]]:
    """Yield the type id, score, text and post id of each type's most typical distinct sentences."""
    sentences = sorted(
        (" ".join(text[start:end].split()), post_id, language)
        for post_id, text, language in posts
        for start, end in split_sentences(text)
    )
    texts, post_ids, languages = zip(*sentences, strict=True)
    types, indices, scores = _score_occurrences(senses, preprocessor.encode(texts, languages)[0])
    # Penalize sentences that would be truncated.
    scores /= np.array([1 + (len(text) > MAX_EXAMPLE_LENGTH) for text in texts])[indices]
    _, first_indices, distinct_ids = np.unique(
        np.array(texts, object), return_index=True, return_inverse=True
    )
    deduplicated = _ScoredOccurrences(types, first_indices[distinct_ids[indices]], scores)
    top = _select_top_occurrences(deduplicated, EXAMPLES_PER_SENSE)
    for type_id, index, score in zip(*(column.tolist() for column in top), strict=True):
        yield type_id, score, texts[index], post_ids[index]


def _truncate_sentence(sentence: str, word: str) -> str:
    """Return at most `MAX_EXAMPLE_LENGTH` characters around `word`, with an ellipsis at a cut."""
    if len(sentence) <= MAX_EXAMPLE_LENGTH:
        return sentence
    # Search for prefixes, because the sentence may have another inflection of the word.
    prefixes = (word[:length] for length in range(len(word), 1, -1))
    matches = (re.search(re.escape(prefix), sentence, re.IGNORECASE) for prefix in prefixes)
    centre = next((match.start() for match in matches if match), 0)
    start = max(0, min(centre - MAX_EXAMPLE_LENGTH // 2, len(sentence) - MAX_EXAMPLE_LENGTH))
    end = start + MAX_EXAMPLE_LENGTH
    return "…" * (start > 0) + sentence[start:end] + "…" * (end < len(sentence))
