"""Tokenised batches on disk, so that no preprocessing job holds all the text in memory."""

import json
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from siyaq.errors import SiyaqError
from siyaq.io.archive import read_archive, write_archive
from siyaq.io.files import StrPath, write_atomically
from siyaq.io.shards import ALL_ROWS, Shard, read_batches
from siyaq.text.languages import LanguageResolver
from siyaq.text.stopwords import StopWords
from siyaq.text.tokenized_batch import TokenizedBatch
from siyaq.utils.logging import create_progress_bar, logger
from siyaq.utils.parallel import map_in_processes

# On several cores the batch size grows. The first batch is small because the workers wait for it.
# The next ones divide a small corpus among the cores. In a large corpus, larger batches reduce the
# number of lookups per distinct word.
FIRST_BATCH_CHARACTERS = 200_000
MIN_BATCH_CHARACTERS = 4_000_000
MAX_BATCH_CHARACTERS = 8_000_000
MAX_BATCH_POSTS = 200_000
MASK_FORMAT_VERSION = 1

# The first row, the texts, and the source's language names.
type PostBatch = tuple[int, list[str | None], list[str | None]]


class TokenStore:
    """A directory of `TokenizedBatch` files in row order, with an index that is written last."""

    def __init__(self, directory: StrPath) -> None:
        index = json.loads(Path(directory, "index.json").read_bytes())
        if "files" not in index:
            raise SiyaqError(f"{directory} was written by another version: add --forcerun tokenize")
        self._files = [Path(directory, name) for name in index["files"]]
        self.tokenized = index["tokenized"]
        self.resolver = LanguageResolver.from_label_counts(index["labels"])
        self.post_counts = self.resolver.count_posts(index["labels"])

    def __iter__(self) -> Iterator[TokenizedBatch]:
        return map(TokenizedBatch.load, self._files)

    def iter_shard(self, shard: Shard) -> Iterator[tuple[range, TokenizedBatch]]:
        """Yield the shard's share of the batches, each with its rows."""
        start, stop = (
            len(self._files) * (shard.shard_index + n) // shard.shard_count for n in (0, 1)
        )
        for file in self._files[start:stop]:
            batch, first_row = TokenizedBatch.load(file), int(file.stem)
            yield range(first_row, first_row + len(batch)), batch

    def write_post_counts(self, path: StrPath) -> None:
        """Write and log the number of posts in each language, as JSON."""
        post_counts = json.dumps(dict(sorted(self.post_counts.items())))
        with write_atomically(path) as temporary_path:
            temporary_path.write_text(post_counts + "\n")
        logger.info(f"Posts by language: {post_counts}")

    def write_keep_masks(self, stopwords: StopWords, path: StrPath) -> None:
        """Write 1 bit per token, which is 0 if `stopwords` removes the token."""
        packed_masks, kept_count, token_count = {}, 0, 0
        for batch_index, batch in enumerate(self):
            keep_mask = stopwords.compute_keep_mask(batch, self.resolver)
            packed_masks[str(batch_index)] = np.packbits(keep_mask)
            kept_count += int(np.count_nonzero(keep_mask))
            token_count += keep_mask.size
        write_archive(
            path, "kept", MASK_FORMAT_VERSION, {"stopwords": stopwords.to_json()}, packed_masks
        )
        logger.info(
            f"Kept {kept_count:,} of {token_count:,} words and punctuation marks. "
            f"Entries besides the built-in lists: {len(stopwords.words):,}"
        )


class MaskedTokenStore:
    """Yields each batch of `store` with its keep mask from `path`. Supports repeated iteration.

    With `row_mask`, a batch has only the rows where that is true.
    """

    def __init__(
        self, store: TokenStore, path: StrPath, row_mask: np.ndarray | None = None
    ) -> None:
        self._row_mask = row_mask
        header, self._packed_masks = read_archive(path, "kept", MASK_FORMAT_VERSION)
        self._store, self.stopwords = store, StopWords.from_json(header["stopwords"])

    def __iter__(self) -> Iterator[tuple[TokenizedBatch, np.ndarray]]:
        batches = self._store.iter_shard(ALL_ROWS)
        for (rows, batch), packed_mask in zip(batches, self._packed_masks.values(), strict=True):
            keep_mask = np.unpackbits(packed_mask, count=batch.form_ids.size).view(bool)
            if self._row_mask is None:
                yield batch, keep_mask
            elif (mask := self._row_mask[rows.start : rows.stop]).any():
                yield batch.select_texts(mask), keep_mask[mask.repeat(np.diff(batch.offsets))]


def write_tokens(
    documents_path: StrPath,
    directory: StrPath,
    tokenized: bool,
    process_count: int,
    shard: Shard = ALL_ROWS,
) -> None:
    """Tokenise the posts of a Parquet file into files, each named after its first row."""

    def tokenize_batch(posts: PostBatch) -> int:
        first_row, texts, languages = posts
        batch = TokenizedBatch.from_texts(texts, languages, tokenized)
        batch.save(path := Path(directory, f"{first_row:012}.tokens"))
        with write_atomically(path.with_suffix(".npy")) as temporary_path:
            np.save(temporary_path, batch.language_labels)
        return len(batch)

    Path(directory).mkdir(parents=True, exist_ok=True)
    rows = shard.get_row_range(documents_path)
    first_batch_size = FIRST_BATCH_CHARACTERS if process_count > 1 else MAX_BATCH_CHARACTERS
    batches = _read_post_batches(documents_path, rows, first_batch_size)
    with create_progress_bar("Tokenising", len(rows)) as progress_bar:
        for post_count in map_in_processes(tokenize_batch, batches, process_count):
            progress_bar.update(post_count)


def gather_tokens(shard_directories: Iterable[StrPath], directory: StrPath) -> None:
    """Link or copy into `directory` the files that `write_tokens` wrote for each shard."""
    Path(directory).mkdir(parents=True, exist_ok=True)
    for shard_directory in shard_directories:
        for file in Path(shard_directory).glob("[0-9]*"):
            try:
                Path(directory, file.name).hardlink_to(file)
            except OSError:  # the filesystem may not support hard links
                shutil.copyfile(file, Path(directory, file.name))


def iter_language_labels(directory: StrPath) -> Iterator[np.ndarray]:
    """Yield `TokenizedBatch.language_labels` of each batch, without loading its tokens."""
    return map(np.load, sorted(Path(directory).glob("*.npy")))


def write_token_index(directory: StrPath, tokenized: bool) -> None:
    """Write the index of a complete `directory`."""
    labels = chain.from_iterable(map(np.ndarray.tolist, iter_language_labels(directory)))
    index = {
        "files": sorted(file.name for file in Path(directory).glob("*.tokens")),
        "tokenized": tokenized,
        "labels": dict(sorted(Counter(labels).items())),
    }
    with write_atomically(Path(directory, "index.json")) as temporary_path:
        temporary_path.write_text(json.dumps(index))


def _read_post_batches(
    documents_path: StrPath, rows: range, batch_size: int
) -> Iterator[PostBatch]:
    """Yield batches of about `batch_size` characters, a size that grows with the total read."""
    columns = [
        name for name in ("text", "language") if name in pq.read_schema(documents_path).names
    ]
    texts: list[str | None] = []
    languages: list[str | None] = []
    first_row, character_count, total_count = rows.start, 0, 0
    for batch in read_batches(documents_path, columns, rows):
        if character_count >= batch_size or len(texts) >= MAX_BATCH_POSTS:
            yield first_row, texts, languages
            first_row += len(texts)
            total_count += character_count
            texts, languages, character_count = [], [], 0
            batch_size = max(MIN_BATCH_CHARACTERS, batch_size, total_count // 4)
            batch_size = min(batch_size, MAX_BATCH_CHARACTERS)
        values = batch.to_pydict()
        texts += values["text"]
        languages += values.get("language") or [None] * len(batch)
        character_count += sum(map(len, filter(None, values["text"])))
    if texts:
        yield first_row, texts, languages
