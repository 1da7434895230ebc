"""Extracting a source into a snapshot: its rows, its stop words, and a record of both."""

import json
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from siyaq.io.files import compute_sha256, write_atomically
from siyaq.sources.documents import ReadSummary, read_batches, read_source_stopwords
from siyaq.sources.settings import Source
from siyaq.sources.snapshot import (
    FORMAT,
    FORMAT_VERSION,
    Snapshot,
    compute_settings_stamp,
    get_source_location,
)
from siyaq.utils.logging import create_progress_bar, logger


def extract_source(
    source: Source, timezone: str, snapshot: Snapshot, source_digest: str | None = None
) -> None:
    """Read `source` into the files of `snapshot`. On failure, the files are left unchanged."""
    record: dict[str, Any] = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "source": get_source_location(source),
        "table": source.get("table"),
        "source_digest": source_digest,
        "read_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "stamp": compute_settings_stamp(source, timezone),
    }
    # The record is committed last, so a snapshot without one is known to be incomplete.
    with (
        write_atomically(snapshot.record) as record_path,
        write_atomically(snapshot.stopwords) as stopwords_path,
        write_atomically(snapshot.documents) as documents_path,
    ):
        stopwords_path.write_text("".join(f"{w}\n" for w in read_source_stopwords(source)), "utf-8")
        summary = _write_documents(source, timezone, documents_path)
        metadata = pq.read_metadata(documents_path)
        record["rows"] = metadata.num_rows
        record["columns"] = metadata.schema.names
        record["files"] = summary.files
        record["layouts"] = summary.layouts
        record["skipped"] = +summary.skipped_counts
        record["sha256"] = {
            "documents": compute_sha256(documents_path),
            "stopwords": compute_sha256(stopwords_path),
        }
        record_path.write_text(json.dumps(record, ensure_ascii=False, indent=2), "utf-8")
        snapshot.record.unlink(missing_ok=True)
    columns = ", ".join(metadata.schema.names)
    logger.warning(f"Read {metadata.num_rows:,} rows ({columns}) at {record['read_at']}")


def _write_documents(source: Source, timezone: str, path: Path) -> ReadSummary:
    summary = ReadSummary()
    metadata = {"format": FORMAT, "version": str(FORMAT_VERSION)}
    with ExitStack() as stack, create_progress_bar("Reading") as progress_bar:
        writer = None
        for batch in read_batches(source, timezone, summary):
            if writer is None:
                schema = batch.schema.with_metadata(metadata)
                writer = stack.enter_context(pq.ParquetWriter(path, schema, write_statistics=False))
            writer.write_batch(batch)
            progress_bar.update(len(batch))
    return summary
