"""What all topic models share: results, inference and storage."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from siyaq.corpus import Corpus, Vocabulary
from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath
from siyaq.models.document_topics import DocumentTopics
from siyaq.models.serialization import StoredModel, compute_model_id, write_model_file
from siyaq.models.topic_set import TopicSet
from siyaq.samplers.trace import TracePoint
from siyaq.utils.validation import validate_integer

if TYPE_CHECKING:
    import pandas as pd

    from siyaq.text import Preprocessor


class BaseTopicModel(ABC):
    """The base class of the topic models: their results, inference and storage.

    The arrays and `transform` have a column for each fitted topic. `infer`, `get_topic_words` and
    `topic_set` have the topics after curation.

    Attributes:
        vocabulary: The words that index the arrays.
        preprocessing: The corpus's preprocessing settings, which `infer` applies to new texts.
        word_topic: Counts in the last sweep, int32 of shape (words, topics).
        alphas: The estimated prior of each topic, of shape (topics,).
        fitted_beta: The estimated `beta`.
        parameters: The further arrays that a subclass needs for inference.
        iterations: The number of sweeps.
        token_topics: Each token's topic in the last sweep, uint16 of shape (tokens,). Not stored.
        trace: The sweep, seconds and log likelihood per token, along the chain. Not stored.
    """

    name: ClassVar[str]

    topics: int
    seed: int
    threads: int
    iterations: int
    vocabulary: Vocabulary
    preprocessing: dict[str, Any] | None
    word_topic: np.ndarray
    alphas: np.ndarray
    fitted_beta: float
    parameters: dict[str, np.ndarray]
    token_topics: np.ndarray
    trace: list[TracePoint]
    _document_starts: np.ndarray

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The constructor arguments that affect the result. The model file stores these keys."""

    @abstractmethod
    def fit(
        self,
        corpus: Corpus,
        iterations: int | None = None,
        *,
        progress: bool = False,
        checkpoint: StrPath | None = None,
    ) -> Self:
        """Fit the model to `corpus`, and return the model."""

    @abstractmethod
    def transform(self, corpus: Corpus) -> np.ndarray:
        """Return the topic proportions of encoded documents, of shape (documents, topics)."""

    @abstractmethod
    def get_topic_proportions(self, documents: np.ndarray) -> np.ndarray:
        """Return `doc_topics[documents]`, without computing the rows of the other documents."""

    @cached_property
    def doc_topics(self) -> np.ndarray:
        """The training documents' topic proportions, float32 of shape (documents, topics).

        `doc_topics[rows.document]` has a row for each text, which is NaN if it was not modelled.
        """
        self._check_has_documents()
        documents = np.arange(self._document_starts.size - 1)
        return self.get_topic_proportions(documents).view(DocumentTopics)

    @cached_property
    def assignments(self) -> list[np.ndarray]:
        """For each training document, its tokens' topics in the last sweep."""
        self._check_has_documents()
        return np.split(self.token_topics.astype(np.int32), self._document_starts[1:-1])

    @cached_property
    def emissions(self) -> np.ndarray:
        """p(word | topic), given the word's language, as float32 of shape (words, topics)."""
        self._check_fitted()
        smoothed = np.add(self.word_topic, self.fitted_beta, dtype=np.float32)
        smoothed /= self.word_topic.sum(axis=0) + len(self.vocabulary) * self.fitted_beta
        return smoothed

    @cached_property
    def preprocessor(self) -> Preprocessor:
        """The encoder of raw texts into this model's vocabulary."""
        from siyaq.text import Preprocessor

        self._check_fitted()
        return Preprocessor(self.preprocessing, self.vocabulary)

    @cached_property
    def themes(self) -> np.ndarray:
        """Each fitted topic's theme, of shape (topics,)."""
        from siyaq.models.themes import group_topics

        self._check_fitted()
        return group_topics(self.vocabulary, self.word_topic)

    @cached_property
    def topic_set(self) -> TopicSet:
        """The topics after curation, with their ids and names, and the model's id."""
        self._check_fitted()
        model_id = compute_model_id(self.name, self.vocabulary, self.word_topic)
        return TopicSet.from_names(model_id, [""] * self.topics)

    @property
    def document_prior(self) -> np.ndarray | None:
        """The pseudo-counts in each document's proportions, or None if those are posteriors."""
        return self.alphas

    @property
    def topic_names(self) -> list[str] | None:
        """The name of each topic id, which is "" if it is dropped. None if no topic has a name."""
        names = [*self.topic_set.names, ""]
        return [names[column] for column in self.topic_set.columns] if any(names) else None

    @topic_names.setter
    def topic_names(self, names: Sequence[str]) -> None:
        topics = [topic._replace(name=names[topic.id]) for topic in self.topic_set.topics]
        self.topic_set = replace(self.topic_set, topics=topics)

    def get_curated_word_topic(self) -> np.ndarray:
        """Return counts of shape (words, curated topics), in which the hidden words have 0."""
        counts = self.topic_set.sum_members(self.word_topic)
        counts[self.get_hidden_word_mask()] = 0
        return counts

    def get_hidden_word_mask(self) -> np.ndarray:
        """Return which words the curation hides, as bool of shape (words,)."""
        from siyaq.text.word_matching import match_words

        return match_words(self.vocabulary, self.topic_set.curation.hide_words)

    def get_topic_words(self, topic: int, count: int = 10) -> pd.DataFrame:
        """Return a topic's most frequent words, without the hidden ones.

        Args:
            topic: A topic id. That of a merged topic stands for the whole group.
            count: The maximum number of words.

        Returns:
            The columns `word`, `language` and `weight`, the word's fraction of the topic's tokens.

        Raises:
            SiyaqError: If the model has no such topic, or it was dropped.
        """
        import pandas as pd

        column = self.topic_set.columns[validate_integer("topic", topic, 0, self.topics - 1)]
        if column < 0:
            raise SiyaqError(f"Topic {topic} was dropped")
        counts = self.word_topic[:, self.topic_set.topics[column].members].sum(axis=1)
        counts[self.get_hidden_word_mask()] = 0
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        word_ids = order[: validate_integer("count", count, 1)]
        return pd.DataFrame({
            "word": [self.vocabulary.forms[word_id] for word_id in word_ids],
            "language": [self.vocabulary.languages[word_id] for word_id in word_ids],
            "weight": counts[word_ids] / max(counts.sum(), 1),
        })  # fmt: skip

    def get_modelled_word_mask(self) -> np.ndarray:
        """Return which words the model uses, as bool of shape (words,). It skips the others."""
        return np.ones(len(self.vocabulary), bool)

    def infer(
        self,
        texts: Iterable[str | None],
        ids: Iterable[str] | None = None,
        languages: Iterable[str | None] | None = None,
    ) -> pd.DataFrame:
        """Infer the topic proportions of raw texts. A text's result does not depend on the batch.

        Args:
            texts: A list, a Series or one string. A missing value counts as an empty text.
            ids: An id for each text. The default is "1", "2" and so on.
            languages: An ISO 639 code for each text. Where it is None, the language is identified.

        Returns:
            A row for each text, with the columns `id`, `language`, `status`, `tokens`, and
            `topic_<id>` for each curated topic. The proportions are null unless `status` is "ok".
            A Series gives the result its index.
        """
        import pandas as pd

        from siyaq.models.results import build_inference_table

        inferred = build_inference_table(self, texts, ids, languages).to_pandas()
        return inferred.set_axis(texts.index) if isinstance(texts, pd.Series) else inferred

    def save(self, path: StrPath) -> None:
        """Write everything that inference needs, for `siyaq.load`.

        Args:
            path: The file to create or replace.
        """
        write_model_file(self.to_stored(), path)

    def to_stored(self) -> StoredModel:
        """Return the content of the model's file."""
        self._check_fitted()
        return StoredModel(
            name=self.name,
            settings=self.settings,
            iterations=self.iterations,
            vocabulary=self.vocabulary,
            preprocessing=self.preprocessing,
            alphas=self.alphas,
            beta=self.fitted_beta,
            word_topic=self.word_topic,
            parameters=self.parameters,
            topic_set=self.topic_set,
        )

    @classmethod
    def from_stored(cls, stored: StoredModel) -> Self:
        """Create a fitted model from a file's content. Raises ValueError if that is invalid."""
        # A constructor also takes arguments that a file must not choose, such as a path to read.
        if unknown_settings := set(stored.settings) - set(cls().settings):
            raise ValueError(f"it has an unknown setting, {min(unknown_settings)[:40]}")
        model = cls(**stored.settings)
        model.iterations = stored.iterations
        model.vocabulary, model.preprocessing = stored.vocabulary, stored.preprocessing
        model.alphas, model.fitted_beta = stored.alphas, stored.beta
        model.word_topic, model.parameters = stored.word_topic, stored.parameters
        model.topics, model.topic_set = stored.alphas.size, stored.topic_set
        model._validate_parameters()
        return model

    def __getstate__(self) -> dict[str, Any]:
        """Omit the preprocessor, whose caches can be large."""
        return {name: value for name, value in vars(self).items() if name != "preprocessor"}

    def _check_fitted(self) -> None:
        if not hasattr(self, "word_topic"):
            raise SiyaqError(f"This {type(self).__name__} is not fitted: call `fit` first")

    def _check_has_documents(self) -> None:
        self._check_fitted()
        if not hasattr(self, "token_topics"):
            raise SiyaqError(
                "Document topics are available only after `fit`, and are not in a stored model: "
                "read the run's doc_topics.parquet, or use `infer`"
            )

    def _check_vocabulary(self, corpus: Corpus) -> None:
        self._check_fitted()
        if not isinstance(corpus, Corpus):
            raise SiyaqError(
                f"`transform` takes a Corpus, not {type(corpus).__name__}: for texts, use `infer`"
            )
        if corpus.vocabulary is not self.vocabulary and corpus.vocabulary != self.vocabulary:
            raise SiyaqError("`corpus` has another vocabulary than the model: use `infer`")

    def _validate_parameters(self) -> None:  # noqa: B027
        """Raise ValueError unless the loaded `parameters` are safe for the kernels to index."""

    def _clear_cached_properties(self) -> None:
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)


def check_training_corpus(corpus: object) -> None:
    """Raise `SiyaqError` unless `corpus` is a `Corpus`."""
    if not isinstance(corpus, Corpus):
        raise SiyaqError(
            f"`fit` takes a Corpus, not {type(corpus).__name__}: pass the first result of "
            "`siyaq.text.preprocess(texts)`, or use `siyaq.TopicModel`, which takes texts"
        )


def validate_choice(name: str, value: str, choices: Sequence[str]) -> str:
    """Return `value` if it is among `choices`, or raise `SiyaqError` naming the parameter."""
    if value not in choices:
        raise SiyaqError(f"`{name}` must be one of {', '.join(choices)}, not {value!r}")
    return value
