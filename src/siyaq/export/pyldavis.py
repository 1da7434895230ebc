"""The arguments of `pyLDAvis.prepare`, as JSON."""

import json
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siyaq.export.training_state import TrainingState
from siyaq.io.files import StrPath, write_atomically
from siyaq.io.text_columns import cast_to_text, join_texts

# Above this, documents are pooled. pyLDAvis uses them only for the topic sizes, which pooling
# preserves.
MAX_DOC_TOPIC_CELLS = 5_000_000


def write_pyldavis(state: TrainingState, path: StrPath) -> None:
    model, topic_ids = state.model, state.model.topic_set.ids
    word_ids = np.flatnonzero(state.word_topic.any(axis=1))
    word_topic = state.word_topic[np.ix_(word_ids, topic_ids)]
    pool_size = -(-state.document_count * model.topics // MAX_DOC_TOPIC_CELLS)
    pool_lengths: list[int] = []

    def iter_pooled_counts() -> Iterator[np.ndarray]:
        for batch in state.iter_batches():
            starts = np.arange(0, batch.lengths.size, pool_size)
            lengths = np.maximum(batch.lengths, 1)  # every word of a document may be hidden
            pool_lengths.extend(np.add.reduceat(lengths, starts).tolist())
            yield np.add.reduceat(batch.proportions[:, topic_ids] * lengths[:, None], starts)

    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        file.write(b'{"topic_term_dists": ')
        smoothed_counts = (counts[None] + model.fitted_beta for counts in word_topic.T)
        file.writelines(_format_distributions(smoothed_counts))
        file.write(b',\n"doc_topic_dists": ')
        file.writelines(_format_distributions(iter_pooled_counts()))
        other_arguments = {
            "doc_lengths": pool_lengths,
            "vocab": [state.word_labels[word_id] for word_id in word_ids.tolist()],
            "term_frequency": word_topic.sum(axis=1).tolist(),
            "sort_topics": False,
            # The viewer indexes its circles by topic number - 1, so it must count from 1.
            "start_index": 1,
        }
        file.write(f",\n{json.dumps(other_arguments).removeprefix('{')}\n".encode())


def _format_distributions(batches: Iterable[np.ndarray]) -> Iterator[bytes]:
    """Yield a JSON list of the rows of `batches`, each normalised to sum to 1, as float32."""
    for index, rows in enumerate(batches):
        cells = cast_to_text((rows / rows.sum(axis=1, keepdims=True)).astype(np.float32).ravel())
        lists = pa.ListArray.from_arrays(np.arange(len(rows) + 1) * rows.shape[1], cells)
        yield (b"],\n[" if index else b"[[") + join_texts(pc.binary_join(lists, ","), "],\n[")
    yield b"]]"
