"""Training of a teacher that reads contextual vectors, and of the student that is shipped."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from siyaq.annotation.names.examples import NameExample, make_examples
from siyaq.annotation.names.labelled import LabelledSentence, collect_entity_types
from siyaq.annotation.names.model import EncodedSentences, NameModel
from siyaq.annotation.names.training import (
    NetworkSize,
    compute_tag_probabilities,
    extend_features,
    fit_weights,
    initialize_model,
    prune_features,
    train_model,
)
from siyaq.builders.json_lines import read_json_lines, write_json_lines
from siyaq.builders.names.augmentation import Augmenter
from siyaq.io.files import StrPath
from siyaq.kernels.annotation.name_network import VECTOR_COLUMNS

STUDENT_SIZES = {
    "en": NetworkSize(vector_size=32, width=64, dilations=[1, 2, 1]),
    "ar": NetworkSize(vector_size=48, width=96, dilations=[1, 2, 1]),
    "zh": NetworkSize(vector_size=32, width=64, dilations=[1, 2, 4, 1]),  # a token is a character
}
TEACHER_SIZE = NetworkSize(vector_size=128, width=96, dilations=[1, 2])
TEACHER_EPOCHS = 4
TEACHER_COUNT = 3  # of networks, whose scores are averaged
FINAL_TOKEN_BUDGETS = {"en": 3_700_000, "ar": 3_500_000, "zh": 1_900_000}
GOLD_WEIGHT = 2  # of a labelled sentence, relative to one that the teacher labelled


class TrainingData(NamedTuple):
    """A language's labelled sentences, and its words with their pretrained vectors."""

    language: str
    types: list[str]
    examples: list[NameExample]
    words: list[str]
    vectors: np.ndarray

    @classmethod
    def load(cls, language: str, labelled_path: StrPath, vectors_path: StrPath) -> Self:
        rows = read_json_lines(labelled_path)
        sentences = [LabelledSentence(row["tokens"], row["tags"]) for row in rows]
        types = collect_entity_types(sentences)
        with np.load(vectors_path) as arrays:
            words, vectors = arrays["words"].tolist(), arrays["vectors"]
        return cls(language, types, make_examples(sentences, types), words, vectors)


def label_sentences(
    data: TrainingData, sentences: list[list[str]], contextual_vectors: np.ndarray
) -> np.ndarray:
    """Train the teacher, and return its probabilities for `sentences`, of shape (tokens, tags).

    `contextual_vectors` has a row for each token of the labelled sentences, then of `sentences`.
    """
    model = initialize_model(data.language, data.types, data.words, TEACHER_SIZE)
    model = extend_features(model, data.examples, min_count=3)
    encoded = model.encode_sentences([example.forms for example in data.examples] + sentences)
    # Each token becomes a word of its own, whose pretrained vector includes its context.
    feature_rows = encoded.feature_rows[encoded.token_forms]
    tokens, static_size = np.arange(len(feature_rows)), data.vectors.shape[1]
    vectors = np.zeros((len(tokens) + 1, static_size + contextual_vectors.shape[1]), np.float32)
    static, contextual = vectors[1:, :static_size], vectors[1:, static_size:]
    for column in range(VECTOR_COLUMNS):
        static += data.vectors[feature_rows[:, column]]
    contextual[:] = contextual_vectors
    contextual -= contextual[::16].mean(0)
    contextual /= contextual[::16].std(0)
    feature_rows[:, :VECTOR_COLUMNS] = 0
    feature_rows[:, 0] = tokens + 1
    labelled, unlabelled = (
        EncodedSentences(feature_rows, tokens, offsets)
        for offsets in (encoded.offsets[: len(data.examples) + 1], encoded.offsets)
    )
    targets = np.vstack([example.probabilities for example in data.examples])
    teachers = (
        fit_weights(model, labelled, targets, TEACHER_EPOCHS, pretrained_vectors=vectors, seed=seed)
        for seed in range(TEACHER_COUNT)
    )
    scores = np.mean([teacher.score_tokens(*unlabelled) for teacher in teachers], axis=0)
    return compute_tag_probabilities(scores, encoded.offsets)[len(targets) :]


def write_teacher_labels(
    path: StrPath, sentences: list[list[str]], probabilities: np.ndarray
) -> None:
    """Write each sentence with its rows of `probabilities`, in thousandths."""
    ends = np.cumsum(list(map(len, sentences)))
    weights = np.split(np.rint(1000 * probabilities).astype(int), ends[:-1])
    pairs = zip(sentences, weights, strict=True)
    write_json_lines(path, ({"tokens": forms, "weights": rows.tolist()} for forms, rows in pairs))


def read_teacher_labels(path: StrPath) -> Iterator[NameExample]:
    """Yield the examples that `write_teacher_labels` wrote."""
    for row in read_json_lines(path):
        weights = np.array(row["weights"], np.float32)
        yield NameExample(row["tokens"], weights / weights.sum(1, keepdims=True))


def train_final_model(data: TrainingData, teacher_examples: Sequence[NameExample]) -> NameModel:
    """Return the model to ship, with its embeddings rounded so that they compress well."""
    data = data._replace(examples=data.examples * GOLD_WEIGHT)
    model = train_student(data, teacher_examples, FINAL_TOKEN_BUDGETS[data.language])
    model = prune_features(model, threshold=2)
    return replace(
        model,
        word_vectors=_round_table(model.word_vectors, step=3),
        feature_table=_round_table(model.feature_table, step=2),
    )


def _round_table(table: np.ndarray, step: int) -> np.ndarray:
    return (np.rint(table / step) * step).clip(-127, 127).astype(np.int8)


def train_student(
    data: TrainingData, teacher_examples: Sequence[NameExample], token_budget: int
) -> NameModel:
    """Train on about `token_budget` tokens of variants of the gold and the teacher's examples."""
    examples = [*data.examples, *teacher_examples]
    model = initialize_model(data.language, data.types, data.words, STUDENT_SIZES[data.language])
    copy_count = max(1, round(token_budget / sum(len(example.forms) for example in examples)))
    variants = Augmenter(model, examples).sample_variants([*range(len(examples))] * copy_count)
    model = extend_features(model, variants, min_count=2 * copy_count)
    return train_model(model, variants, epochs=1, pretrained_vectors=data.vectors)
