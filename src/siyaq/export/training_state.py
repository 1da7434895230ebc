"""A trained model joined with its training documents and their topic assignments."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from siyaq.clustering.labels import relabel
from siyaq.corpus import Corpus
from siyaq.io.files import StrPath
from siyaq.models import load
from siyaq.outputs.doc_topics import CuratedDocTopicsReader
from siyaq.outputs.posts import read_document_indices
from siyaq.outputs.selection import read_selection

CELLS_PER_BATCH = 1_000_000


@dataclass(frozen=True, eq=False)
class DocumentBatch:
    """Consecutive exported documents, of which the first has the index `first_index`."""

    first_index: int
    ids: list[str]
    proportions: np.ndarray  # (documents, topics)
    lengths: np.ndarray  # (documents,)
    token_documents: np.ndarray  # indices within the batch
    token_words: np.ndarray
    token_topics: np.ndarray

    def count_document_topics(self) -> np.ndarray:
        """Return token counts of shape (documents, topics)."""
        cells = self.token_documents * self.proportions.shape[1] + self.token_topics
        return np.bincount(cells, minlength=self.proportions.size).reshape(self.proportions.shape)


class TrainingState:
    """Documents are in input order. Duplicates appear once, under the id of the first.

    The arrays have a column for each topic id, which is zero if the curation has removed that id.
    The tokens of dropped topics and of hidden words are omitted.
    """

    def __init__(
        self,
        model: StrPath,
        doc_topics: StrPath,
        assignments: StrPath,
        corpus: StrPath,
        rows: StrPath,
        selection: StrPath,
    ) -> None:
        self.model = load(model)
        if (selected := read_selection(selection)).is_selected(Path(model).parent):
            self.model.topic_set = selected.topic_set
        topic_set, self._corpus = self.model.topic_set, Corpus.load(corpus)
        self._doc_topics = CuratedDocTopicsReader(doc_topics, topic_set)
        self._assignments = np.load(assignments, mmap_mode="r")
        self._topic_ids = relabel(topic_set.columns, topic_set.ids)  # by fitted topic
        self._word_mask = self.model.get_modelled_word_mask() & ~self.model.get_hidden_word_mask()
        self.alphas = self.model.alphas.copy()
        self.alphas[topic_set.ids] = topic_set.sum_members(self.alphas[None])[0]
        is_modelled, documents = read_document_indices(rows)
        distinct_documents, first_indices = np.unique(documents, return_index=True)
        self._row_documents = np.full(is_modelled.size, -1)
        self._row_documents[np.flatnonzero(is_modelled)[first_indices]] = distinct_documents
        self.document_count = distinct_documents.size
        self.word_topic = np.zeros_like(self.model.word_topic)
        for batch in self.iter_batches():
            np.add.at(self.word_topic, (batch.token_words, batch.token_topics), np.int32(1))

    @cached_property
    def word_labels(self) -> list[str]:
        """Unique labels without spaces: a word's form, with its language if the form is shared."""
        vocabulary = self.model.vocabulary
        forms = [form.replace(" ", "_") for form in vocabulary.forms]
        form_counts, label_counts = Counter(forms), Counter[str]()
        labels = []
        for form, language in zip(forms, vocabulary.languages, strict=True):
            label = form if form_counts[form] == 1 else f"{form}/{language}"
            label_counts[label] += 1
            labels.append(label if label_counts[label] == 1 else f"{label}{label_counts[label]}")
        return labels

    def iter_batches(self) -> Iterator[DocumentBatch]:
        corpus, lengths = self._corpus, self._corpus.lengths
        batch_size = CELLS_PER_BATCH // max(self.model.topics, int(lengths.mean())) + 1
        first_row = first_index = 0
        for metadata, curated in self._doc_topics.iter_batches(batch_size, ["id"]):
            proportions = np.zeros((len(curated), self.model.topics), np.float32, order="F")
            proportions[:, self._doc_topics.topic_ids] = curated
            documents = self._row_documents[first_row : first_row + len(proportions)]
            first_row += len(proportions)
            is_exported = (documents >= 0) & ~np.isnan(curated[:, 0])
            documents = documents[is_exported]
            if not documents.size:
                continue
            words = corpus.gather_tokens(corpus.words, documents)
            topics = self._topic_ids[corpus.gather_tokens(self._assignments, documents)]
            token_mask = self._word_mask[words] & (topics >= 0)
            token_documents = np.repeat(np.arange(documents.size), lengths[documents])[token_mask]
            yield DocumentBatch(
                first_index=first_index,
                ids=metadata["id"].filter(is_exported).to_pylist(),
                proportions=proportions.T.compress(is_exported, axis=1).T,  # column-major
                lengths=np.bincount(token_documents, minlength=documents.size),
                token_documents=token_documents,
                token_words=words[token_mask],
                token_topics=topics[token_mask].astype(np.int64),
            )
            first_index += documents.size
