"""A fitted model with its posts, and the tables that a run would write for them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.sparse import vstack

from siyaq.analysis.search.index import SearchIndex
from siyaq.analysis.selection import build_post_topics
from siyaq.analysis.statistics.facets import encode_column
from siyaq.analysis.statistics.prevalence import Prevalence, compute_prevalence
from siyaq.api.posts import Posts
from siyaq.corpus import Corpus
from siyaq.models.base import BaseTopicModel
from siyaq.models.results import count_modelled_tokens
from siyaq.outputs import paths
from siyaq.outputs.doc_topics import CELLS_PER_BATCH
from siyaq.outputs.posts import create_memory_text_reader
from siyaq.outputs.selection import write_post_topics
from siyaq.text.corpus import RowMetadata
from siyaq.text.row_tables import write_row_table


@dataclass(frozen=True, eq=False)
class Study:
    """The inputs of a fit. Whatever depends on the curation is computed when it is requested."""

    model: BaseTopicModel
    posts: Posts
    corpus: Corpus
    rows: RowMetadata
    timezone: str

    def __getstate__(self) -> dict[str, Any]:
        """Omit the cached properties: an SQLite connection cannot be pickled."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def search_index(self) -> SearchIndex:
        return SearchIndex.from_texts(self.posts.texts)

    @cached_property
    def annotations(self) -> dict[str, pa.Table]:
        """The tables `sentiment`, `entities` and `quotes`."""
        from siyaq.annotation.tables import annotate_texts  # loads numba

        return annotate_texts(self.posts.texts, self.rows.language.tolist(), self.posts.ids)

    def create_text_reader(self) -> Callable[[np.ndarray], list[str]]:
        return create_memory_text_reader(self.posts.texts, self.rows.document)

    def build_post_topics(self) -> pa.Table:
        """Return post_topics.parquet, which is reused until a curation replaces the topic set."""
        topic_set, table = self._post_topics_cache
        if topic_set is not self.model.topic_set:
            table = build_post_topics(self.model, self.corpus, self.rows, self.posts.ids)
            self._post_topics_cache[:] = self.model.topic_set, table
        return table

    def get_fitted_proportions(self, rows: slice = slice(None)) -> np.ndarray:
        """Return the uncurated proportions of `rows`, which are zero where not modelled."""
        documents = self.rows.document[rows]
        token_counts = self._token_counts[rows]
        proportions = self.model.get_topic_proportions(np.maximum(documents, 0))
        return proportions * (token_counts > 0)[:, None]

    def read_covariates(self, keep: Iterable[str] = ()) -> pa.Table:
        """Return each row's language, its other standard columns, and those in `keep`."""
        documents = self.posts.read_documents(keep, self.timezone)
        omitted = ("id", "text", "language", "pair")
        table = documents.drop_columns([name for name in omitted if name in documents.column_names])
        return table.add_column(0, "language", pa.array(self.rows.language, pa.string()))

    def compute_prevalence(self, covariates: pa.Table) -> Prevalence:
        """Return the curated topics' prevalence, given the result of `read_covariates`."""
        batch_size = 1 + CELLS_PER_BATCH // self.model.topics
        batches = (slice(i, i + batch_size) for i in range(0, len(self.posts), batch_size))
        values = [
            compute_prevalence(
                self.model, self.get_fitted_proportions(rows), self._token_counts[rows]
            )
            for rows in batches
        ]
        has_authors = "author" in covariates.column_names
        return Prevalence(
            vstack(values),
            self.model.topic_set.ids,
            documents=self.rows.document,
            authors=encode_column(covariates["author"])[1] if has_authors else None,
            languages=encode_column(covariates["language"])[1],
        )

    def list_preprocessing_settings(self) -> dict[str, Any]:
        """Return the stop words and the phrases' terms as config blocks, for the methods text."""
        stored = self.corpus.preprocessing or {}
        phrases = sorted({" ".join(terms) for _, *terms in stored["phrases"]})
        return {"stopwords": stored["stopwords"], "phrases": {"words": phrases}}

    def write_results(self, directory: Path, keep: Sequence[str], annotations: bool) -> None:
        """Write the files of a results directory that the report reads."""
        pq.write_table(self.posts.read_documents(keep, self.timezone), directory / paths.DOCUMENTS)
        write_row_table(
            directory / paths.DOCUMENTS, [self.rows.to_columns()], directory / paths.ROWS
        )
        self.model.save(directory / paths.MODEL)
        write_post_topics(directory / paths.POST_TOPICS, [self.build_post_topics()])
        self.search_index.save(directory / paths.SEARCH_INDEX)
        for path in (paths.SENTIMENT, paths.ENTITIES, paths.QUOTES) if annotations else ():
            (directory / path).parent.mkdir(exist_ok=True)
            pq.write_table(self.annotations[Path(path).stem], directory / path)

    @cached_property
    def _post_topics_cache(self) -> list[Any]:
        return [None, None]

    @cached_property
    def _token_counts(self) -> np.ndarray:
        """The number of tokens that the model uses in each row."""
        return np.append(count_modelled_tokens(self.model, self.corpus), 0)[self.rows.document]
