"""Search of a run's results directory, and the table of hits."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from siyaq.analysis.search.index import SearchIndex
from siyaq.errors import SiyaqError
from siyaq.outputs import paths
from siyaq.outputs.parquet import take_rows

_RERUN_HINT = "repeat the `siyaq run` command, without a target"


def open_run_index(directory: Path) -> SearchIndex:
    """Open the index in `directory`, if it was built from the posts that are there now."""
    if not (directory / paths.DOCUMENTS).is_file():
        raise SiyaqError(f"{directory} is not the directory of a run, such as results/demo")
    if not (directory / paths.SEARCH_INDEX).is_file():
        raise SiyaqError(f"{directory} has no search index: {_RERUN_HINT}")
    index = SearchIndex.open(directory / paths.SEARCH_INDEX)
    try:
        digest = json.loads((directory / paths.EXTRACTION).read_bytes())["sha256"]["documents"]
    except OSError, ValueError, LookupError:
        digest = None
    if digest != index.get_property("documents_sha256"):
        raise SiyaqError(f"The search index in {directory} is of other posts: {_RERUN_HINT}")
    if (directory / paths.POST_TOPICS).exists() and (
        pq.read_metadata(directory / paths.POST_TOPICS).num_rows != index.post_lengths.size
    ):
        raise _create_stale_topics_error(directory)
    return index


def list_run_files(directory: Path) -> set[Path]:
    """Return the resolved paths of the source's files, and of the run's main tables."""
    source_files = json.loads((directory / paths.EXTRACTION).read_bytes()).get("files", [])
    tables = [value for name, value in vars(paths).items() if name.isupper() and type(value) is str]
    project = directory.resolve().parent.parent  # a relative source is relative to this
    files = [*(project / name for name in source_files), *(directory / name for name in tables)]
    return {path.resolve() for path in files}


def build_hit_table(directory: Path, rows: np.ndarray, scores: np.ndarray) -> pa.Table:
    """Return `id`, `language`, `score`, `topic`, `text`, `topic_name` and the other columns."""
    posts = take_rows(directory / paths.DOCUMENTS, rows)
    if (directory / paths.POST_TOPICS).exists():
        topics = take_rows(directory / paths.POST_TOPICS, rows, ["id", "topic", "topic_name"])
        if topics["id"] != posts["id"]:
            raise _create_stale_topics_error(directory)
    else:
        topics = {"topic": pa.nulls(rows.size, "int32"), "topic_name": pa.nulls(rows.size, "str")}
    columns = {
        "id": posts["id"],
        "language": take_rows(directory / paths.LANGUAGES, rows, ["language"])["language"],
        "score": pa.array(scores),
        "topic": topics["topic"],
        "text": posts["text"],
        "topic_name": topics["topic_name"],
    }
    for name in posts.drop_columns(["id", "text"]).column_names:
        if name != "language":
            columns[f"source_{name}" if name in columns else name] = posts[name]
    return pa.table(columns)


def _create_stale_topics_error(directory: Path) -> SiyaqError:
    return SiyaqError(f"The topics in {directory} are of other posts: {_RERUN_HINT}")
