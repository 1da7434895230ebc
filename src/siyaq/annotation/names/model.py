"""The entity model of one language: word vectors and spelling features under convolutions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, repeat
from typing import NamedTuple

import numpy as np

from siyaq.annotation.names.features import MAX_FEATURES, extract_features
from siyaq.annotation.ngrams import NGramIndex
from siyaq.kernels.annotation import name_network
from siyaq.kernels.annotation.name_network import BEGIN, END, SINGLE, TAGS_PER_TYPE, VECTOR_COLUMNS
from siyaq.utils.factorize import factorize
from siyaq.utils.ragged import compute_offsets

QUANTIZATION_STEP = np.float32(1 / 16)  # of the 2 embedding tables, which are stored as int8

type Weights = dict[str, np.ndarray]


class EncodedSentences(NamedTuple):
    """The input of a model. Sentence `i` is the tokens `offsets[i]:offsets[i + 1]`."""

    feature_rows: np.ndarray  # as `NameModel.encode_forms` returns them
    token_forms: np.ndarray  # each token's index in `feature_rows`
    offsets: np.ndarray


@dataclass(eq=False)
class NameModel:
    """A BIOES tagger. Row 0 of each embedding table is zero, so item `i` has row `i + 1`.

    Attributes:
        language: "en", "ar" or "zh", which selects the tokens and their features.
        types: The entity types. Tag 0 is O, and type `i` has B, I, E and S from `4i + 1`.
        words: The words that have a vector, in normalized spelling.
        feature_names: The spelling features that have an embedding.
        dilations: Each layer's distance to the neighbours that it reads.
        word_vectors: int8, of shape (words + 1, vector size).
        feature_table: int8, of shape (features + 1, feature size).
        input_weights: Of shape (vector size + feature size, width).
        conv_weights: Of shape (layers, 3, width, width).
        conv_biases: Of shape (layers, width).
        output_weights: Of shape (tags, width + 1). The last column is the bias.
    """

    language: str
    types: list[str]
    words: list[str]
    feature_names: list[str]
    dilations: list[int]
    word_vectors: np.ndarray
    feature_table: np.ndarray
    input_weights: np.ndarray
    conv_weights: np.ndarray
    conv_biases: np.ndarray
    output_weights: np.ndarray

    @cached_property
    def row_by_word(self) -> dict[str, int]:
        """Each word's row in `word_vectors`."""
        return dict(zip(self.words, count(1)))

    @cached_property
    def _feature_index(self) -> NGramIndex:
        return NGramIndex(self.feature_names)

    def get_dense_weights(self) -> Weights:
        """Return the float32 weight arrays by attribute name."""
        return {
            "input_weights": self.input_weights,
            "conv_weights": self.conv_weights,
            "conv_biases": self.conv_biases,
            "output_weights": self.output_weights,
        }

    def encode_forms(self, forms: list[str]) -> np.ndarray:
        """Return each form's rows in `word_vectors`, followed by its rows in `feature_table`."""
        feature_rows = np.zeros((len(forms), VECTOR_COLUMNS + MAX_FEATURES), np.int32)
        if forms:
            features = extract_features(forms, self.language, self.row_by_word)
            for column, keys in enumerate(features.vector_keys):
                feature_rows[:, column] = list(map(self.row_by_word.get, keys, repeat(0)))
            feature_rows[:, VECTOR_COLUMNS:] = features.to_matrix(self._feature_index.find_ids)
        return feature_rows

    def encode_sentences(self, sentences: Sequence[list[str]]) -> EncodedSentences:
        """Return the model's input for sentences of forms."""
        forms, token_forms = factorize(chain.from_iterable(sentences))
        offsets = compute_offsets(map(len, sentences))
        return EncodedSentences(self.encode_forms(forms), token_forms, offsets)

    def score_tokens(
        self, feature_rows: np.ndarray, token_forms: np.ndarray, offsets: np.ndarray
    ) -> np.ndarray:
        """Return the logits of shape (tokens, tags) for the output of `encode_sentences`."""
        input_weights = self.input_weights * QUANTIZATION_STEP
        states = name_network.embed_words(
            feature_rows, self.word_vectors, self.feature_table, input_weights
        )
        dilations = np.array(self.dilations)
        network = (self.conv_weights, self.conv_biases, dilations, self.output_weights)
        return name_network.compute_tag_scores(states, token_forms, offsets, *network)

    def find_entities(
        self, feature_rows: np.ndarray, token_forms: np.ndarray, offsets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each entity's first token, last token and index in `types`."""
        return decode_entities(self.score_tokens(feature_rows, token_forms, offsets), offsets)


def decode_entities(
    scores: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the first token, last token and type of the entities in the best tag sequence."""
    tags = name_network.decode_viterbi(scores, offsets)
    (tokens,) = tags.nonzero()
    type_ids, positions = np.divmod(tags[tokens] - 1, TAGS_PER_TYPE)
    is_first = (positions == BEGIN) | (positions == SINGLE)
    return tokens[is_first], tokens[positions >= END], type_ids[is_first]


def quantize_embeddings(values: np.ndarray) -> np.ndarray:
    """Return `values` as int8 multiples of `QUANTIZATION_STEP`."""
    return np.clip(np.rint(values / QUANTIZATION_STEP), -127, 127).astype(np.int8)
