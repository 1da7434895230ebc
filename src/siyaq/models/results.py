"""Topic proportions as a table, with the columns of doc_topics.parquet."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

import numpy as np
import pyarrow as pa

from siyaq.corpus import Corpus
from siyaq.errors import SiyaqError
from siyaq.models.topic_set import TopicSet
from siyaq.text.inputs import list_texts, list_values
from siyaq.text.statuses import DROPPED_TOPIC, NO_MODELLED_WORD, NO_TOPIC, OK

if TYPE_CHECKING:
    from siyaq.text import Preprocessor


class FittedModel(Protocol):
    """The part of `BaseTopicModel` that this module uses. Importing the class would be a cycle."""

    @property
    def preprocessor(self) -> Preprocessor: ...

    @property
    def topic_set(self) -> TopicSet: ...

    def get_modelled_word_mask(self) -> np.ndarray: ...

    def transform(self, corpus: Corpus) -> np.ndarray: ...


def build_inference_table(
    model: FittedModel,
    texts: Iterable[str | None],
    ids: Iterable[str] | None,
    languages: Iterable[str | None] | None,
) -> pa.Table:
    """Return the result of `BaseTopicModel.infer` as an Arrow table."""
    texts, topic_set = list_texts(texts), model.topic_set
    text_ids = list_ids(ids, len(texts))
    corpus, text_statuses = model.preprocessor.encode(texts, languages)
    token_counts, fitted = count_modelled_tokens(model, corpus), model.transform(corpus)
    statuses = resolve_statuses(np.array(text_statuses, object), token_counts, fitted.any(axis=1))
    curated = topic_set.curate_proportions(fitted)
    statuses[(statuses == OK) & ~curated.any(axis=1)] = DROPPED_TOPIC
    codes = [code or None for code in corpus.languages.tolist()]
    return build_proportions_table(text_ids, codes, statuses, token_counts, curated, topic_set.ids)


def list_ids(ids: Iterable[str] | None, text_count: int) -> list[str]:
    """Return `ids` as strings. The default is "1", "2" and so on."""
    values = range(1, text_count + 1) if ids is None else list_values(ids, "ids")
    if len(values) != text_count:
        raise SiyaqError(f"`ids` must have one value for each text, but has {len(values)}")
    return list(map(str, values))


def resolve_statuses(
    statuses: np.ndarray, token_counts: np.ndarray, has_topic: np.ndarray
) -> np.ndarray:
    """Return the preprocessing's `statuses`, with the model's own reasons for giving no topic."""
    statuses = np.where((statuses == OK) & (token_counts == 0), NO_MODELLED_WORD, statuses)
    return np.where((statuses == OK) & ~has_topic, NO_TOPIC, statuses)


def count_modelled_tokens(model: FittedModel, corpus: Corpus) -> np.ndarray:
    """Return the number of tokens that `model` uses in each document."""
    is_modelled = model.get_modelled_word_mask()
    if is_modelled.all():
        return corpus.lengths
    return np.diff(np.flatnonzero(is_modelled[corpus.words]).searchsorted(corpus.starts))


def build_proportions_schema(topic_ids: Iterable[int]) -> pa.Schema:
    text_fields = [(name, pa.string()) for name in ("id", "language", "status")]
    topic_fields = [(f"topic_{k}", pa.float32()) for k in topic_ids]
    return pa.schema([*text_fields, ("tokens", pa.int64()), *topic_fields])


def build_proportions_table(
    ids: Iterable[str],
    languages: Iterable[str | None],
    statuses: np.ndarray,
    token_counts: np.ndarray,
    proportions: np.ndarray,
    topic_ids: Iterable[int],
) -> pa.Table:
    """Return a row for each id. Its proportions are null unless its status is "ok"."""
    is_null = statuses != OK
    columns = [pa.array(column, mask=is_null) for column in np.ascontiguousarray(proportions.T)]
    schema = build_proportions_schema(topic_ids)
    return pa.table([ids, languages, statuses, token_counts, *columns], schema)
