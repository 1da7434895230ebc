"""Annotation of a whole corpus into tables, in memory or streamed to Parquet files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from siyaq.annotation.annotator import BATCH_CHARACTERS, Annotator
from siyaq.annotation.arrow_tables import SCHEMAS, Post, annotate_to_tables
from siyaq.annotation.linking.aliases import Aliases
from siyaq.annotation.linking.tables import LINKED_TABLES, link_tables
from siyaq.io.files import StrPath
from siyaq.io.shards import ALL_ROWS, Shard, read_column
from siyaq.io.table_writer import TableChunks, write_tables
from siyaq.utils.logging import create_progress_bar
from siyaq.utils.parallel import map_in_processes

POST_OVERHEAD = 20  # characters; bounds the number of empty posts in a batch


def annotate_texts(
    texts: Sequence[str | None],
    languages: Sequence[str | None] | None = None,
    ids: Sequence[str] | None = None,
    annotator: Annotator | None = None,
    aliases: Aliases | None = None,
    process_count: int = 1,
) -> dict[str, pa.Table]:
    """Annotate a corpus in memory, and link its entities.

    Args:
        texts: The texts. None is treated as an empty string.
        languages: One language code or name per text. Any that is None is identified.
        ids: One distinct id per text. By default, each text's index as a string.
        annotator: By default, one with the shipped models.
        aliases: The result of `linking.aliases.read_aliases`.
        process_count: The number of processes to annotate in.

    Returns:
        The tables `sentiment`, `entities` and `quotes`, as the workflow writes them.
    """
    posts = zip(
        map(str, range(len(texts))) if ids is None else ids,
        texts,
        [None] * len(texts) if languages is None else languages,
        strict=True,
    )
    chunks = {name: [SCHEMAS[name].empty_table()] for name in ("sentiment", *LINKED_TABLES)}
    annotate_batch = partial(annotate_to_tables, annotator or Annotator())
    for batch_tables in map_in_processes(annotate_batch, _split_into_batches(posts), process_count):
        for name, table_chunks in chunks.items():
            table_chunks.append(batch_tables[name])
    tables = {name: pa.concat_tables(table_chunks) for name, table_chunks in chunks.items()}
    return tables | dict(link_tables(lambda name, _: [tables[name]], aliases or {}))


def annotate_documents(
    annotator: Annotator,
    documents_path: StrPath,
    languages_path: StrPath,
    output_paths: Mapping[str, StrPath],
    process_count: int = 1,
) -> Counter[str]:
    """Write each table to its path in `output_paths`, and return the tables' row counts."""
    chunks = iter_table_chunks(annotator, documents_path, languages_path, process_count)
    row_counts = write_tables(chunks, output_paths, SCHEMAS)
    link_files(output_paths, output_paths, {})
    return row_counts


def link_files(
    input_paths: Mapping[str, StrPath], output_paths: Mapping[str, StrPath], aliases: Aliases
) -> None:
    """Read the unlinked `LINKED_TABLES` of a corpus, and write them linked."""
    chunks = link_tables(
        lambda name, columns: _iter_row_groups(input_paths[name], columns), aliases
    )
    write_tables(chunks, output_paths, {name: SCHEMAS[name] for name in LINKED_TABLES})


def iter_table_chunks(
    annotator: Annotator,
    documents_path: StrPath,
    languages_path: StrPath,
    process_count: int = 1,
    shard: Shard = ALL_ROWS,
) -> TableChunks:
    """Yield each table's name and rows, for one batch of posts at a time."""
    rows = shard.get_row_range(documents_path)
    columns = (documents_path, "id"), (documents_path, "text"), (languages_path, "language")
    batches = _split_into_batches(
        zip(*(read_column(*column, rows) for column in columns), strict=True)
    )
    with create_progress_bar("Annotating", len(rows)) as progress_bar:
        for tables in map_in_processes(
            partial(annotate_to_tables, annotator), batches, process_count
        ):
            yield from tables.items()
            progress_bar.update(len(tables["sentiment"]))


def _iter_row_groups(path: StrPath, columns: list[str] | None) -> Iterator[pa.Table]:
    with pq.ParquetFile(path) as file:
        yield from (file.read_row_group(index, columns) for index in range(file.num_row_groups))


def _split_into_batches(
    posts: Iterable[tuple[str, str | None, str | None]],
) -> Iterator[list[Post]]:
    batch: list[Post] = []
    character_count = 0
    for post_id, text, language in posts:
        batch.append((post_id, text or "", language))
        character_count += len(text or "") + POST_OVERHEAD
        if character_count >= BATCH_CHARACTERS:
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch
