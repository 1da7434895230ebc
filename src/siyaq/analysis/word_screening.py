"""Deciding which words a private run withholds: rare words, and words that may name a person.

Every count is of distinct posts, that is, of the corpus's documents.
"""

import re
from collections import Counter, defaultdict
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import regex

from siyaq.corpus import Corpus
from siyaq.evaluate.coherence import iter_inverted_indexes
from siyaq.io.files import StrPath
from siyaq.lexicon.glosses import gloss_words, list_possible_glosses
from siyaq.outputs.parquet import read_columns
from siyaq.outputs.posts import read_metadata_columns
from siyaq.outputs.word_privacy import WordPrivacy
from siyaq.text.markup import render_text
from siyaq.text.terms import compute_term, is_stop_word
from siyaq.text.words import find_displayed_word_spans

MIN_POSTS = 5
# Fractions of a term's posts. The first is low, because the recognisers miss many mentions.
MIN_PERSON_FRACTION = 0.1
MIN_LOCATION_OR_ORGANISATION_FRACTION = 0.5

# The values of the column `reason`:
PERSON = "person"
AUTHOR = "author"
GLOSS = "gloss"
CAPITALISED = "capitalised"
RARE = "rare"

_AUTHOR_COLUMN = re.compile(
    "author|byline|contact|creator|editor|handle|journalist|member|name|nick|owner|person|poster"
    "|recipient|reporter|sender|speaker|user|writer|account|(?<![a-z])(?:by|from|to)(?![a-z])"
    "|اسم|كاتب|مؤلف|مستخدم|مرسل|作者|用户|用戶|姓名|昵称|暱稱",
    re.IGNORECASE,
)
# The separators in account names such as @peter_lindqvist84 and PeterLindqvist.
_ACCOUNT_SEPARATOR = regex.compile(r"[^\p{L}\p{M}]+|(?<=\p{Ll})(?=\p{Lu})")


def screen_vocabulary(
    corpus: Corpus, documents: StrPath, rows: StrPath, entities: StrPath
) -> list[WordPrivacy]:
    """Return a row for each word of `corpus`, and for each name outside its vocabulary."""
    vocabulary = corpus.vocabulary
    post_counts = count_document_frequencies(corpus).tolist()
    # A phrase is matched as a whole, and by each of its words.
    word_terms = [
        {term, *term.split(), *compute_term(form).split()}
        for term, form in zip(vocabulary.terms, vocabulary.forms, strict=True)
    ]
    term_counts = Counter[str]()
    for terms, post_count in zip(word_terms, post_counts, strict=True):
        term_counts.update(dict.fromkeys(terms, post_count))

    def find_entity_terms(entity_types: list[str], min_fraction: float) -> set[str]:
        counts = _count_entity_terms(entities, rows, entity_types)
        return {term for term, count in counts.items() if count >= min_fraction * term_counts[term]}

    person_terms = find_entity_terms(["PER"], MIN_PERSON_FRACTION)
    public_terms = find_entity_terms(["LOC", "ORG"], MIN_LOCATION_OR_ORGANISATION_FRACTION)
    author_terms = _read_author_terms(documents)
    # A name that is usually in lower case, such as "young", is an ordinary word in a gloss.
    forms = zip(vocabulary.terms, vocabulary.forms, strict=True)
    gloss_name_terms = author_terms | person_terms & {t for t, form in forms if not form.islower()}

    default_glosses = gloss_words(vocabulary, range(len(vocabulary)), [])

    def find_reason(word_id: int) -> str | None:
        terms, gloss = word_terms[word_id], default_glosses[word_id]
        if terms & person_terms:
            return PERSON
        if terms & author_terms:
            return AUTHOR
        # The gloss that is displayed depends on the topic.
        glosses = [gloss, *list_possible_glosses(vocabulary, word_id)]
        if any(extract_terms(text) & gloss_name_terms for text in glosses):
            return GLOSS
        # The form is the most frequent spelling, so the start of a sentence rarely decides this.
        is_capitalised = any(map(str.isupper, vocabulary.forms[word_id] + gloss))
        if is_capitalised and vocabulary.terms[word_id] not in public_terms:
            return CAPITALISED
        return RARE if post_counts[word_id] < MIN_POSTS else None

    columns = vocabulary.forms, vocabulary.languages, vocabulary.terms, post_counts
    table = list(map(WordPrivacy, *columns, map(find_reason, range(len(vocabulary))), strict=True))
    for term in sorted((person_terms | author_terms) - set(vocabulary.terms)):
        table.append(WordPrivacy(None, None, term, 0, PERSON if term in person_terms else AUTHOR))
    return table


def count_document_frequencies(corpus: Corpus) -> np.ndarray:
    """Return the number of documents that contain each word."""
    frequencies = np.zeros(len(corpus.vocabulary), np.int64)
    for offsets, _ in iter_inverted_indexes(corpus, np.ones(frequencies.size, bool)):
        frequencies += np.diff(offsets)
    return frequencies


def extract_terms(text: str) -> set[str]:
    """Return the term of each word of `text` that is not a stop word, and of the whole text."""
    text = render_text(text)
    words = [text[start:end] for start, end in find_displayed_word_spans(text)]
    terms = {compute_term(word) for word in words if not is_stop_word(word)}
    if len(words) > 1:
        terms |= {
            compute_term(" ".join(words)),
            compute_term(text),
        }  # Chinese may be segmented either way
    return terms


def _count_entity_terms(
    entities: StrPath, rows: StrPath, entity_types: list[str]
) -> dict[str, int]:
    """Return, for each term, the number of documents in which it is part of such an entity."""
    mentions = read_columns(entities, ["id", "text", "name", "type"])
    mentions = mentions.filter(pc.is_in(mentions["type"], pa.array(entity_types)))
    posts = read_columns(rows, ["id", "document"])
    row_indices = pc.index_in(mentions["id"].cast(posts["id"].type), posts["id"])
    mentions = mentions.append_column("document", posts["document"].take(row_indices))
    groups = mentions.group_by(["text", "name"]).aggregate([("document", "distinct")])
    documents_by_term = defaultdict(set)
    extract_cached_terms = cache(extract_terms)
    for batch in groups.to_batches(10_000):
        for group in batch.to_pylist():
            # `text` is as written, and `name` lacks Arabic clitics.
            for term in extract_cached_terms(group["text"]) | extract_cached_terms(group["name"]):
                documents_by_term[term].update(group["document_distinct"])
    return {term: len(documents) for term, documents in documents_by_term.items()}


def _read_author_terms(documents: StrPath) -> set[str]:
    """Return the terms in the values of the kept columns whose names suggest people."""
    columns = [name for name in read_metadata_columns(documents) if _AUTHOR_COLUMN.search(name)]
    values: set[str] = set()
    for batch in pq.ParquetFile(documents).iter_batches(columns=columns) if columns else ():
        for column in batch.columns:
            values.update(column.cast(pa.string()).unique().drop_null().to_pylist())
    return {term for value in values for term in _extract_account_terms(value)}


def _extract_account_terms(value: str) -> set[str]:
    return extract_terms(value.lstrip("@")) | extract_terms(_ACCOUNT_SEPARATOR.sub(" ", value))
