"""Conversion of a batch's annotations to 5 Arrow tables."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siyaq.annotation.annotator import Annotator
from siyaq.annotation.token_fields import TOKEN_FIELDS
from siyaq.utils.garbage_collection import disable_gc
from siyaq.utils.ragged import compute_offsets, expand_segment_ids

_STRING, _INTEGER = pa.string(), pa.int32()
_BOUNDS = {"start": _INTEGER, "end": _INTEGER}
_LOCATION = {"id": _STRING, "sentence": _INTEGER, **_BOUNDS}
_SENTIMENT = {"sentiment": _STRING, "score": pa.float32(), "words": pa.list_(_STRING)}
_ENTITY = dict.fromkeys(("text", "name", "type", "entity", "sentiment"), _STRING)
_QUOTE = {"text": _STRING, "marked": pa.bool_(), "depth": _INTEGER}
_SPEAKER = {
    "speaker": _STRING,
    "speaker_start": _INTEGER,
    "speaker_end": _INTEGER,
    "speaker_entity": _STRING,
}
SCHEMAS = {
    "sentences": pa.schema(_LOCATION | _SENTIMENT),
    "tokens": pa.schema(_LOCATION | dict.fromkeys((*TOKEN_FIELDS, "tag"), _STRING)),
    "sentiment": pa.schema({"id": _STRING, "language": _STRING} | _SENTIMENT),
    "entities": pa.schema(_LOCATION | _ENTITY),
    "quotes": pa.schema({"id": _STRING} | _BOUNDS | _QUOTE | _SPEAKER),
}

type Post = tuple[str, str, str | None]  # id, text, language


@disable_gc()
def annotate_to_tables(annotator: Annotator, posts: list[Post]) -> dict[str, pa.Table]:
    """Annotate `posts` as one batch, and return a table for each entry of `SCHEMAS`."""
    post_ids, texts, languages = zip(*posts, strict=True)
    annotations = annotator.find(texts, languages)
    batch, sentences, ids = annotations.batch, annotations.sentences, pa.array(post_ids, _STRING)

    def make_location_columns(post_indices: np.ndarray, sentence_indices: np.ndarray) -> list[Any]:
        """Return the columns `id` and `sentence`, which is relative to its post."""
        return [ids.take(post_indices), sentence_indices - sentences.offsets[post_indices]]

    form_ids, word_forms = np.unique(batch.form_ids, return_inverse=True)
    fields = pc.split_pattern(pa.array(annotations.token_fields[form_ids], _STRING), "\t").flatten()
    field_count = len(TOKEN_FIELDS)
    token_columns = [fields.take(word_forms * field_count + field) for field in range(field_count)]
    if marked_up_words := annotations.find_marked_up_words():
        is_marked_up = np.isin(np.arange(len(word_forms)), list(marked_up_words))
        originals = pa.array(marked_up_words.values(), _STRING)
        token_columns[0] = pc.replace_with_mask(token_columns[0], is_marked_up, originals)
    entity_posts, entity_columns = _transpose_spans(annotations.entities, len(_BOUNDS | _ENTITY))
    quote_posts, quote_columns = _transpose_spans(
        annotations.quotes, len(_BOUNDS | _QUOTE | _SPEAKER)
    )
    all_sentences = np.arange(len(sentences.posts))
    columns = {
        "sentences": [
            *make_location_columns(sentences.posts, all_sentences),
            *annotations.sentence_bounds,
            *annotations.sentence_sentiment,
        ],
        "tokens": [
            *make_location_columns(batch.word_posts, sentences.word_sentences),
            *annotations.word_bounds,
            *token_columns,
            annotations.tags,
        ],
        "sentiment": [ids, languages, *annotations.post_sentiment],
        "entities": [
            *make_location_columns(entity_posts, annotations.entity_sentences),
            *entity_columns,
        ],
        "quotes": [ids.take(quote_posts), *quote_columns],
    }
    return {name: pa.table(columns[name], schema=schema) for name, schema in SCHEMAS.items()}


def _transpose_spans(
    spans_by_post: Sequence[Sequence[tuple]], field_count: int
) -> tuple[np.ndarray, list[tuple]]:
    """Return each span's post index, and one column per span field."""
    post_indices = expand_segment_ids(compute_offsets(map(len, spans_by_post)))
    columns = list(zip(*chain.from_iterable(spans_by_post), strict=True))
    return post_indices, columns or [()] * field_count
