"""Reading the inputs of the statistics from a run's results."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.sparse import csr_array, vstack

from siyaq.analysis.statistics.facets import encode_column
from siyaq.analysis.statistics.prevalence import (
    Prevalence,
    align_seed,
    compute_prevalence,
    encode_main_topics,
)
from siyaq.models import load
from siyaq.outputs import paths
from siyaq.outputs.doc_topics import CELLS_PER_BATCH, DocTopicsReader
from siyaq.outputs.parquet import read_columns
from siyaq.outputs.paths import ModelDirectory
from siyaq.outputs.posts import read_metadata_columns
from siyaq.outputs.sample import locate_modelled_table
from siyaq.outputs.selection import read_selection

if TYPE_CHECKING:
    from siyaq.models.base import BaseTopicModel


def read_prevalence(results_directory: Path, fits: Sequence[ModelDirectory] = ()) -> Prevalence:
    """Return the prevalence of the selected model. Its other seeds are taken from `fits`."""
    selected, _, topic_set = read_selection(results_directory / paths.SELECTION)
    model = load(results_directory / paths.MODEL)
    if model.document_prior is None:  # 1 column is quicker to read than one for each topic
        topics = read_columns(
            locate_modelled_table(results_directory, paths.POST_TOPICS), ["topic"]
        ).column(0)
        columns = np.append(topic_set.columns, -1)[topics.fill_null(-1).to_numpy()]
        values = encode_main_topics(columns, len(topic_set.ids))
    else:
        values = _read_values(selected, model)
    seeds = [
        fit
        for fit in fits
        if (fit.model, fit.topic_count) == (selected.model, selected.topic_count)
        and fit.seed != selected.seed
    ]
    return _build_prevalence(results_directory, values, topic_set.ids, seeds)


def read_fit_prevalence(results_directory: Path, seeds: Sequence[ModelDirectory]) -> Prevalence:
    """Return the uncurated prevalence of the first of `seeds`, with the others as replicates."""
    return _build_prevalence(results_directory, _read_values(seeds[0]), None, seeds[1:])


def read_topic_names(results_directory: Path, private: bool) -> dict[int, str]:
    """Return the selected model's names by topic, or none if `private`: they may name people."""
    topic_set = read_selection(results_directory / paths.SELECTION).topic_set
    return {} if private else {topic.id: topic.name for topic in topic_set.topics}


def read_covariates(results_directory: Path, private: bool = False) -> pa.Table:
    """Return each row's language and date and, unless `private`, its label and kept columns."""
    path = locate_modelled_table(results_directory, paths.DOCUMENTS)
    names = ["date"] if "date" in pq.read_schema(path).names else []
    table = read_columns(path, names if private else [*names, *read_metadata_columns(path)])
    languages = read_columns(results_directory / paths.ROWS, ["language"]).column(0)
    return pa.table([languages, *table.columns], ["language", *table.column_names])


def _build_prevalence(
    results_directory: Path,
    values: csr_array,
    topics: np.ndarray | None,
    other_seeds: Sequence[ModelDirectory],
) -> Prevalence:
    rows = read_columns(results_directory / paths.ROWS, ["language", "document"])
    path, authors = locate_modelled_table(results_directory, paths.DOCUMENTS), None
    if names := [name for name in read_metadata_columns(path) if name.casefold() == "author"]:
        authors = encode_column(read_columns(path, names).column(0))[1]
    return Prevalence(
        values,
        topics,
        documents=rows["document"].fill_null(-1).to_numpy(),
        authors=authors,
        languages=encode_column(rows["language"])[1],
        replicates=[align_seed(values, _read_values(seed)) for seed in other_seeds],
    )


def _read_values(directory: ModelDirectory, model: BaseTopicModel | None = None) -> csr_array:
    model = model or load(directory / paths.MODEL)
    reader = DocTopicsReader(directory / paths.DOC_TOPICS)
    batches = reader.iter_batches(1 + CELLS_PER_BATCH // reader.topic_count, ["tokens"])
    return vstack(
        [compute_prevalence(model, values, rows["tokens"].to_numpy()) for rows, values in batches]
    )
