"""Training of an entity model by stochastic gradient descent in NumPy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from siyaq.annotation.names.examples import NameExample
from siyaq.annotation.names.features import IDENTIFYING_FEATURE_COUNT, extract_features
from siyaq.annotation.names.model import (
    QUANTIZATION_STEP,
    EncodedSentences,
    NameModel,
    Weights,
    quantize_embeddings,
)
from siyaq.kernels.annotation.name_marginals import compute_marginals
from siyaq.kernels.annotation.name_network import TAGS_PER_TYPE, VECTOR_COLUMNS
from siyaq.utils.factorize import factorize
from siyaq.utils.logging import create_progress_bar
from siyaq.utils.ragged import concatenate_ranges

FEATURE_SIZE = 32
TOKENS_PER_BATCH = 800
LEARNING_RATE, FEATURE_LEARNING_RATE = 0.003, 0.15
DROPOUT_RATE = 0.15  # of the inputs and of each layer's outputs
WORD_DROPOUT_RATE = 0.25  # makes the network rely on spelling and context


class NetworkSize(NamedTuple):
    """The dimensions of a model. `width` must be a multiple of 16."""

    vector_size: int
    width: int
    dilations: list[int]


def initialize_model(
    language: str, types: list[str], words: list[str], size: NetworkSize
) -> NameModel:
    """Return a model with random weights, zero word vectors and no spelling features."""
    rng = np.random.default_rng(0)
    input_size, width, layer_count = (
        size.vector_size + FEATURE_SIZE,
        size.width,
        len(size.dilations),
    )
    return NameModel(
        language,
        types,
        words,
        [],
        size.dilations,
        np.zeros((len(words) + 1, size.vector_size), np.int8),
        np.zeros((1, FEATURE_SIZE), np.int8),
        rng.normal(0, input_size**-0.5, (input_size, width)).astype(np.float32),
        rng.normal(0, (4 * width) ** -0.5, (layer_count, 3, width, width)).astype(np.float32),
        np.zeros((layer_count, width), np.float32),
        np.zeros((1 + TAGS_PER_TYPE * len(types), width + 1), np.float32),
    )


def extend_features(model: NameModel, examples: Sequence[NameExample], min_count: int) -> NameModel:
    """Add the features that occur `min_count` times, or in an entity, to a copy of `model`."""
    counts: Counter[str] = Counter()
    for forms, probabilities in examples:
        for form, outside_probability in zip(forms, probabilities[:, 0].tolist(), strict=True):
            counts[form] += min_count if outside_probability < 0.5 else 1
    form_features = extract_features(list(counts), model.language, model.row_by_word)
    name_matrix = form_features.to_matrix(lambda ngrams: np.array(ngrams.get_names(), object))
    names, name_ids = factorize(name_matrix[form_features.mask].tolist())
    totals = np.bincount(name_ids, np.repeat(list(counts.values()), form_features.mask.sum(1)))
    new_names = sorted(set(compress(names, totals >= min_count)).difference(model.feature_names))
    feature_table = np.pad(model.feature_table, ((0, len(new_names)), (0, 0)))
    return replace(
        model, feature_names=model.feature_names + new_names, feature_table=feature_table
    )


def prune_features(model: NameModel, threshold: int = 1) -> NameModel:
    """Drop the features whose embeddings are within `threshold` quantization steps of zero."""
    is_kept = np.abs(model.feature_table).max(1) > threshold
    is_kept[0] = True
    feature_names = list(compress(model.feature_names, is_kept[1:]))
    return replace(model, feature_names=feature_names, feature_table=model.feature_table[is_kept])


def compute_tag_probabilities(scores: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return the marginals of a conditional random field that allows only valid tag sequences."""
    return compute_marginals(softmax(scores, axis=1) + np.float32(1e-30), offsets)


def compute_gradients(
    weights: Weights,
    dilations: list[int],
    inputs: np.ndarray,
    probabilities: np.ndarray,
    rng: np.random.Generator | None = None,
) -> tuple[Weights, np.ndarray]:
    """Return the sequence loss's gradients for `weights` and `inputs`. `rng` enables dropout.

    Each sentence is followed by `max(dilations)` padding rows, whose `probabilities` are 0.
    """
    token_mask = probabilities.any(1, keepdims=True).astype(inputs.dtype)

    def sample_dropout_mask(size: int) -> np.ndarray:
        if rng is None:
            return token_mask
        draws = rng.bit_generator.random_raw((len(inputs), size // 8)).view(np.uint8)
        return (draws >= ceil(256 * DROPOUT_RATE)) * (token_mask / (1 - DROPOUT_RATE))

    input_mask = sample_dropout_mask(inputs.shape[1])
    inputs = inputs * input_mask
    state = inputs @ weights["input_weights"]
    width = state.shape[1]
    activations = []
    for layer, bias, dilation in zip(
        weights["conv_weights"], weights["conv_biases"], dilations, strict=True
    ):
        preactivation = state @ layer[1] + bias
        preactivation[dilation:] += state[:-dilation] @ layer[0]
        preactivation[:-dilation] += state[dilation:] @ layer[2]
        gate = (preactivation > 0) * sample_dropout_mask(width)
        activations.append((state, gate))
        state = state + preactivation * gate
    state = np.hstack([state, token_mask])
    # A padding row is a sentence of its own.
    is_padding = token_mask[:, 0] == 0
    offsets = np.flatnonzero(np.append(is_padding, True) | np.append(True, is_padding))
    marginals = compute_tag_probabilities(state @ weights["output_weights"].T, offsets)
    logit_gradient = (marginals - probabilities) * token_mask

    gradients_by_name = {
        name: np.empty_like(weights[name]) for name in ("conv_weights", "conv_biases")
    }
    gradients_by_name["output_weights"] = logit_gradient.T @ state
    state_gradient = logit_gradient @ weights["output_weights"][:, :width]
    for index, dilation in reversed(list(enumerate(dilations))):
        (state, gate), layer = activations[index], weights["conv_weights"][index]
        gated_gradient = state_gradient * gate
        gradients_by_name["conv_biases"][index] = gated_gradient.sum(0)
        head, tail, whole = slice(-dilation), slice(dilation, None), slice(None)
        for tap, (source, target) in enumerate([(head, tail), (whole, whole), (tail, head)]):
            gradients_by_name["conv_weights"][index, tap] = state[source].T @ gated_gradient[target]
            state_gradient[source] += gated_gradient[target] @ layer[tap].T
    gradients_by_name["input_weights"] = inputs.T @ state_gradient
    return gradients_by_name, (state_gradient @ weights["input_weights"].T) * input_mask


def train_model(
    model: NameModel,
    examples: Sequence[NameExample],
    epochs: int,
    learning_rate_scale: float = 1.0,
    pretrained_vectors: np.ndarray | None = None,
) -> NameModel:
    """Return `fit_weights` of the examples, without the features that it left near zero."""
    sentences = model.encode_sentences([example.forms for example in examples])
    probabilities = np.vstack([example.probabilities for example in examples])
    return prune_features(
        fit_weights(
            model, sentences, probabilities, epochs, learning_rate_scale, pretrained_vectors
        )
    )


def fit_weights(
    model: NameModel,
    sentences: EncodedSentences,
    probabilities: np.ndarray,
    epochs: int,
    learning_rate_scale: float = 1.0,
    pretrained_vectors: np.ndarray | None = None,
    seed: int = 1,
) -> NameModel:
    """Return a trained copy, using Adam for the dense weights and Adagrad for the features.

    The word vectors stay fixed, unless `pretrained_vectors` has a longer vector for each row. Then
    they become a learned linear projection of those, which also covers the words in no example.
    """
    rng = np.random.default_rng(seed)
    vector_size, padding = model.word_vectors.shape[1], max(model.dilations)
    weights = {name: weight.copy() for name, weight in model.get_dense_weights().items()}
    if pretrained_vectors is not None:
        shape = pretrained_vectors.shape[1], vector_size
        weights["projection"] = rng.normal(0, 0.5 * shape[0] ** -0.5, shape).astype(np.float32)
    optimizer = _Adam(weights)
    feature_table = model.feature_table * QUANTIZATION_STEP
    feature_moments = np.full(len(feature_table), 0.01, np.float32)
    lengths = np.diff(sentences.offsets)
    batch_count = min(len(lengths), max(1, (lengths + padding).sum() // TOKENS_PER_BATCH))
    batches = [
        batch
        for _ in range(epochs)
        for batch in np.array_split(rng.permutation(len(lengths)), batch_count)
    ]
    with create_progress_bar("Learning names", len(batches), "steps") as progress_bar:
        for step, batch in enumerate(batches, start=1):
            tokens = concatenate_ranges(sentences.offsets[batch], lengths[batch])
            rows = np.arange(len(tokens)) + padding * np.arange(len(batch)).repeat(lengths[batch])
            feature_rows = np.zeros((rows[-1] + 1 + padding, sentences.feature_rows.shape[1]), int)
            feature_rows[rows] = sentences.feature_rows[sentences.token_forms[tokens]]
            targets = np.zeros((len(feature_rows), probabilities.shape[1]), np.float32)
            targets[rows] = probabilities[tokens]
            _apply_word_dropout(feature_rows, rng)
            words, word_counts = _count_table_rows(feature_rows[:, :VECTOR_COLUMNS])
            features, feature_counts = _count_table_rows(feature_rows[:, VECTOR_COLUMNS:])
            if pretrained_vectors is None:
                vectors = model.word_vectors[words] * QUANTIZATION_STEP
            else:
                long_vectors = pretrained_vectors[words]
                vectors = long_vectors @ weights["projection"]
            inputs = np.hstack([word_counts @ vectors, feature_counts @ feature_table[features]])
            gradients_by_name, input_gradient = compute_gradients(
                weights, model.dilations, inputs, targets, rng
            )
            if pretrained_vectors is not None:
                vector_gradient = word_counts.T @ input_gradient[:, :vector_size]
                gradients_by_name["projection"] = long_vectors.T @ vector_gradient

            # Linear warm-up, then linear decay.
            schedule = min(1, step / 20, 1.5 * (1 - step / (len(batches) + 1)))
            rate_scale = learning_rate_scale * schedule
            optimizer.update_weights(gradients_by_name, rate_scale * LEARNING_RATE)
            gradient = feature_counts.T @ input_gradient[:, vector_size:]
            feature_moments[features] += (gradient**2).mean(1)
            step_sizes = rate_scale * FEATURE_LEARNING_RATE / np.sqrt(feature_moments[features])
            feature_table[features] -= gradient * step_sizes[:, None]
            progress_bar.update()
    if pretrained_vectors is not None:
        word_vectors = quantize_embeddings(pretrained_vectors @ weights["projection"])
        model = replace(model, word_vectors=word_vectors)
    return replace(
        model,
        feature_table=quantize_embeddings(feature_table),
        input_weights=weights["input_weights"],
        conv_weights=weights["conv_weights"],
        conv_biases=weights["conv_biases"],
        output_weights=weights["output_weights"],
    )


class _Adam:
    """The Adam optimizer (Kingma and Ba, 2015), which updates `weights` in place."""

    def __init__(self, weights: Weights) -> None:
        self._weights, self._step = weights, 0
        self._first_moments = {name: np.zeros_like(weight) for name, weight in weights.items()}
        self._second_moments = {name: np.zeros_like(weight) for name, weight in weights.items()}

    def update_weights(self, gradients_by_name: Weights, learning_rate: float) -> None:
        self._step += 1
        for name, gradient in gradients_by_name.items():
            first_moment, second_moment = self._first_moments[name], self._second_moments[name]
            first_moment += 0.1 * (gradient - first_moment)
            second_moment += max(0.01, 1 / self._step) * (gradient**2 - second_moment)
            # The projection has many more inputs than the other weights.
            rate = learning_rate / 3 if name == "projection" else learning_rate
            self._weights[name] -= rate * first_moment / (np.sqrt(second_moment) + 1e-4)


def _count_table_rows(table_rows: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
    """Return the distinct nonzero `table_rows`, and their counts of shape (tokens, distinct)."""
    is_present = table_rows > 0
    distinct_rows, columns = np.unique(table_rows[is_present], return_inverse=True)
    offsets = np.append(0, is_present.sum(1).cumsum())
    shape = len(table_rows), len(distinct_rows)
    return distinct_rows, sparse.csr_array((np.ones(len(columns), "f"), columns, offsets), shape)


def _apply_word_dropout(feature_rows: np.ndarray, rng: np.random.Generator) -> None:
    """Zero some words' identifying features and, less often, their vector."""
    draws, end = rng.random(len(feature_rows)), VECTOR_COLUMNS + IDENTIFYING_FEATURE_COUNT
    is_word = feature_rows[:, end] > 0  # other tokens have only 1 feature
    feature_rows[(draws < WORD_DROPOUT_RATE) & is_word, VECTOR_COLUMNS:end] = 0
    feature_rows[(draws < WORD_DROPOUT_RATE / 3) & is_word, 0] = 0
