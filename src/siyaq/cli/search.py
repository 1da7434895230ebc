"""`siyaq search`: the posts of a run that match a query, on the terminal or in a file."""

import re
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from siyaq.analysis.search.filters import Filters, filter_rows
from siyaq.analysis.search.ranking import search_index
from siyaq.analysis.search.run import build_hit_table, list_run_files, open_run_index
from siyaq.analysis.search.words import fold_phrase
from siyaq.errors import SiyaqError
from siyaq.io.csv_writer import ROWS_PER_BATCH, write_csv_columns
from siyaq.io.files import write_atomically
from siyaq.pipeline.process import prevent_pandas_import
from siyaq.text.markup import render_text

PRINTED_HIT_COUNT, MAX_LISTED_LANGUAGES = 10, 5
EXCERPT_LENGTH, EXCERPT_LEAD = 280, 80  # characters in all, and before the match
# A post's control characters could move the cursor or reverse the following lines.
_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_CHUNK = re.compile(r"\S{1,30}")


def search_run(
    directory: Path,
    query: str,
    filters: Filters,
    output: Path | None = None,
    limit: int | None = None,
    translate: bool = True,
    skipped: Sequence[str] = (),
) -> None:
    """Write the best `limit` hits to `output`, by default all, or else print the best."""
    prevent_pandas_import()
    if limit is not None and limit < 1:
        raise SiyaqError(f"--limit must be at least 1, not {limit}")
    index = open_run_index(directory)
    if output is not None:
        _validate_output(output, directory)
    hits = search_index(index, query, translate, skipped)
    mask = filter_rows(directory, hits.rows, filters)
    limit = limit or (None if output else PRINTED_HIT_COUNT)
    table = build_hit_table(directory, hits.rows[mask][:limit], hits.scores[mask][:limit])

    for text, translations in hits.translations.items():
        _print_message(f"{text} also matches: {', '.join(translations)}")
    if hits.translations:
        _print_message("Leave one out with --skip-translation WORD, or all with --no-translate.")
    summary = f"{mask.sum():,} of {index.post_lengths.size:,} posts match."
    if not mask.all():
        summary += f" The filters left out {(~mask).sum():,} more."
    if output is None:
        _print_hits(table, hits.words)
        if len(table) < mask.sum():
            summary += f" These are the best {len(table):,}: write all with -o hits.csv"
    else:
        _write_hits(table, output)
        counts = sorted(
            (
                (row["counts"], row["values"])
                for row in table["language"].value_counts().to_pylist()
            ),
            reverse=True,
        )
        languages = ", ".join(f"{code} {count:,}" for count, code in counts[:MAX_LISTED_LANGUAGES])
        summary += f" Wrote {len(table):,} to {output}" + (f" ({languages})" if counts else "")
    _print_message(summary)


def _validate_output(output: Path, directory: Path) -> None:
    if output.suffix.lower() not in (".csv", ".parquet"):
        raise SiyaqError(f"The output {output} must end in .csv or .parquet")
    if output.resolve() in list_run_files(directory):
        raise SiyaqError(
            f"The output {output} would replace a file of the run: give it another name"
        )


def _write_hits(table: pa.Table, output: Path) -> None:
    if output.suffix.lower() == ".csv":
        batches = (batch.columns for batch in table.to_batches(ROWS_PER_BATCH))
        write_csv_columns(output, table.column_names, batches)
    else:
        with write_atomically(output) as temporary_path:
            pq.write_table(table, temporary_path)


def _print_hits(table: pa.Table, words: Collection[str]) -> None:
    for hit in table.to_pylist():
        fields = [f"id {hit['id']}", hit["language"], f"score {hit['score']:.2f}"]
        if hit.get("date"):
            fields.append(f"{hit['date']:%Y-%m-%d}")
        if hit["topic"] is not None:
            fields.append(f"topic {hit['topic']}: {hit['topic_name']}")
        print(_SPACE_OR_CONTROL.sub(" ", " | ".join(fields)))
        print(f"    {_create_excerpt(hit['text'], words)}\n")
    sys.stdout.flush()


def _create_excerpt(text: str, words: Collection[str]) -> str:
    """Return the displayed `text`, or the part of it around the first of the folded `words`."""
    text = _SPACE_OR_CONTROL.sub(" ", render_text(text)).strip()
    if len(text) <= EXCERPT_LENGTH:
        return text
    starts = (
        chunk.start()
        for chunk in _CHUNK.finditer(text)
        if any(word in words for word in fold_phrase(chunk[0]))
    )
    start = max(next(starts, 0) - EXCERPT_LEAD, 0)
    end = start + EXCERPT_LENGTH
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _print_message(message: str) -> None:
    print(message, file=sys.stderr)
