"""Construction of the search index, from a run's token files or from texts in memory."""

import errno
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import batched, chain, islice

import numpy as np

from siyaq.analysis.search.corpus_senses import list_corpus_senses
from siyaq.analysis.search.index import SCHEMA, WordRow
from siyaq.analysis.search.keys import compute_keys
from siyaq.analysis.search.postings import PostEncoder
from siyaq.analysis.search.words import BOUND
from siyaq.io.files import StrPath, compute_sha256, write_atomically
from siyaq.io.shards import read_column
from siyaq.text.token_files import TokenStore
from siyaq.text.tokenized_batch import TokenizedBatch
from siyaq.utils.garbage_collection import disable_gc

TEXTS_PER_BATCH = 50_000
FTS_BUFFER_BYTES = 32 << 20  # FTS5's default of 1 MB spends much time on merging segments


def write_index(
    path: StrPath, tokens: StrPath, documents: StrPath, dictionaries: Sequence[StrPath] = ()
) -> None:
    """Index every row of `documents`, from the files that `tokenize` wrote to `tokens`."""
    with write_atomically(path) as temporary_path, closing(sqlite3.connect(temporary_path)) as db:
        texts = read_column(documents, "text")
        try:
            _fill_index(db, TokenStore(tokens), texts, dictionaries, compute_sha256(documents))
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_FULL:  # as every other writer reports it
                raise OSError(errno.ENOSPC, str(error), str(path)) from None
            raise


def index_texts(connection: sqlite3.Connection, texts: Sequence[str | None]) -> None:
    # Search uses no language label, and giving one skips the identification.
    chunks = batched(texts, TEXTS_PER_BATCH, strict=False)
    batches = (TokenizedBatch.from_texts(chunk, ["en"] * len(chunk)) for chunk in chunks)
    _fill_index(connection, batches, iter(texts), (), "")


@disable_gc()
def _fill_index(
    connection: sqlite3.Connection,
    batches: Iterable[TokenizedBatch],
    texts: Iterator[str | None],
    dictionaries: Sequence[StrPath],
    documents_digest: str,
) -> None:
    encoder = PostEncoder()
    connection.executescript(SCHEMA)
    connection.execute("INSERT INTO posts (posts, rank) VALUES ('hashsize', ?)", [FTS_BUFFER_BYTES])
    posts = (encoder.encode_batch(batch, islice(texts, len(batch))) for batch in batches)
    connection.executemany(
        "INSERT INTO posts (rowid, tokens) VALUES (?, ?)", enumerate(chain.from_iterable(posts))
    )
    words = _list_words(encoder)
    connection.executemany("INSERT INTO words VALUES (?, ?, ?, ?)", words)
    senses = list_corpus_senses(encoder, words, dictionaries)
    connection.executemany("INSERT INTO senses VALUES (?, ?, ?, ?, ?)", senses)
    properties = {
        "documents_sha256": documents_digest,
        "post_lengths": np.concatenate(encoder.length_batches).astype("<i4").tobytes(),
    }
    connection.executemany("INSERT INTO properties VALUES (?, ?)", properties.items())
    connection.commit()


def _list_words(encoder: PostEncoder) -> list[WordRow]:
    """Return the corpus's words in sorted order, which does not depend on the batches."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for form, count in sorted(encoder.form_counts.items(), key=lambda item: (item[1], item[0])):
        words = encoder.words_by_form[form]
        for word in words:
            counts[word] += count
        if len(words) == 1 and "'" not in form:
            spellings[words[0]] = form
    words = sorted(counts)
    unmarked = [word.removesuffix(BOUND) for word in words]
    return [
        WordRow(word, key, spellings.get(word, plain), counts[word])
        for word, plain, key in zip(words, unmarked, compute_keys(unmarked, counts), strict=True)
    ]
