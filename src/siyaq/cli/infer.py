"""`siyaq infer`: a source's topics under a stored model, streamed into a file."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from siyaq.analysis.titles import build_titles
from siyaq.errors import SiyaqError
from siyaq.io.csv_writer import write_csv_columns
from siyaq.io.files import StrPath, write_atomically
from siyaq.models import load
from siyaq.models.results import build_inference_table
from siyaq.outputs.doc_topics import CELLS_PER_BATCH, METADATA_COLUMNS, open_doc_topics_writer
from siyaq.outputs.selection import append_main_topics
from siyaq.pipeline.config import resolve_config
from siyaq.sources.documents import read_batches
from siyaq.sources.paths import list_part_paths
from siyaq.sources.settings import Source
from siyaq.utils.logging import create_progress_bar


def infer_file(model: StrPath, source: Source, output: StrPath) -> None:
    """Write each row's topic proportions, main topic and its name, as .parquet or .csv."""
    output, model = Path(output), Path(model)
    if output.suffix.lower() not in (".parquet", ".csv"):
        raise SiyaqError(f"The output {output} must end in .parquet or .csv")
    # Dates and labels are not read, so an invalid one causes no error.
    source = resolve_config({"source": {**source, "date": None, "label": None, "pair": None}})[
        "source"
    ]
    model = model / "model" if model.is_dir() else model
    if output.resolve() in (path.resolve() for path in (model, *list_part_paths(source))):
        raise SiyaqError(f"The output {output} would replace an input: give it another name")

    tables = _iter_inferred_tables(model, source)
    first = next(tables)
    if output.suffix.lower() == ".csv":
        batches = (batch.columns for t in chain([first], tables) for batch in t.to_batches())
        write_csv_columns(output, first.column_names, batches)
    else:
        with (
            write_atomically(output) as temporary_path,
            open_doc_topics_writer(temporary_path, first.schema) as writer,
        ):
            for table in chain([first], tables):
                writer.write_table(table)


def _iter_inferred_tables(model_path: Path, source: Source) -> Iterator[pa.Table]:
    model = load(model_path)
    if model.topic_names is None:
        model.topic_names = [title.title for title in build_titles(model)]
    batch_size = max(1, CELLS_PER_BATCH // model.topics)
    with create_progress_bar("Inferring") as progress_bar:
        for batch in read_batches(source):
            for start in range(0, len(batch), batch_size):
                rows = batch.slice(start, batch_size).to_pydict()
                table = build_inference_table(model, rows["text"], rows["id"], rows.get("language"))
                columns = table.drop_columns(list(METADATA_COLUMNS)).columns
                proportions = np.array([column.fill_null(0) for column in columns])
                topics = model.topic_set.find_main_topics(proportions.T)
                yield append_main_topics(table, topics, model.topic_set)
                progress_bar.update(len(table))
