"""The entity model's forward pass and Viterbi decoding. Sentences are processed independently."""

import numpy as np

from siyaq.kernels.compilation import inlined, kernel
from siyaq.kernels.vectors import LANES, load_vector, splat, store_vector

VECTOR_COLUMNS = 2  # the leading columns of a form's feature rows, which index the word vectors
TAGS_PER_TYPE = 4
BEGIN, INSIDE, END, SINGLE = range(TAGS_PER_TYPE)  # a token's position in its entity
BLOCK_ROWS, BLOCK_COLUMNS = 4, LANES  # an output block, which fits in the 16 registers of AVX2


@inlined
def _add_product(
    total: np.ndarray, values: np.ndarray, first_row: int, weights: np.ndarray
) -> None:
    """Compute `total += values[first_row:] @ weights`. `total` must consist of whole blocks."""
    width = total.shape[1]
    for column in range(0, width, BLOCK_COLUMNS):  # outermost, so that its weights stay in cache
        for row in range(0, len(total), BLOCK_ROWS):
            start = row * width + column
            a, b = load_vector(total, start), load_vector(total, start + width)
            c, d = load_vector(total, start + 2 * width), load_vector(total, start + 3 * width)
            input_row = np.uint64(first_row + row)  # unsigned, which skips the negative-index check
            for i in range(len(weights)):
                lanes = load_vector(weights, i * width + column)
                a = a + splat(values[input_row, i]) * lanes
                b = b + splat(values[input_row + np.uint64(1), i]) * lanes
                c = c + splat(values[input_row + np.uint64(2), i]) * lanes
                d = d + splat(values[input_row + np.uint64(3), i]) * lanes
            store_vector(total, start, a)
            store_vector(total, start + width, b)
            store_vector(total, start + 2 * width, c)
            store_vector(total, start + 3 * width, d)


@kernel
def embed_words(
    feature_rows: np.ndarray,
    word_vectors: np.ndarray,
    feature_table: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Return each form's input state, from its summed word vectors and feature embeddings."""
    vector_size = word_vectors.shape[1]
    padded_length = len(feature_rows) + -len(feature_rows) % BLOCK_ROWS
    inputs = np.zeros((padded_length, len(weights)), np.float32)
    for word in range(len(feature_rows)):
        for row in feature_rows[word, :VECTOR_COLUMNS]:
            for j in range(vector_size):
                inputs[word, j] += word_vectors[row, j]
        feature_sum = inputs[word, vector_size:]
        for row in feature_rows[word, VECTOR_COLUMNS:]:
            for j in range(len(feature_sum) if row else 0):
                feature_sum[j] += feature_table[row, j]
    states = np.zeros((padded_length, weights.shape[1]), np.float32)
    _add_product(states, inputs, 0, weights)
    return states


@kernel
def compute_tag_scores(
    states: np.ndarray,
    token_forms: np.ndarray,
    offsets: np.ndarray,
    conv_weights: np.ndarray,
    conv_biases: np.ndarray,
    dilations: np.ndarray,
    output_weights: np.ndarray,
) -> np.ndarray:
    """Return logits of shape (tokens, tags). Each layer is a residual convolution with a ReLU."""
    width, tag_count = states.shape[1], len(output_weights)
    margin = dilations.max()
    scores = np.empty((len(token_forms), tag_count), np.float32)
    projection = np.zeros((width, tag_count + -tag_count % BLOCK_COLUMNS), np.float32)
    for tag in range(tag_count):
        for j in range(width):
            projection[j, tag] = output_weights[tag, j]
    for sentence in range(len(offsets) - 1):
        first_token, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        padded_length = length + -length % BLOCK_ROWS
        hidden = np.zeros((padded_length + 2 * margin, width), np.float32)
        for token in range(length):
            state = hidden[margin + token]
            input_state = states[token_forms[first_token + token]]
            for j in range(width):
                state[j] = input_state[j]
        for layer in range(len(conv_weights)):
            total = np.zeros((padded_length, width), np.float32)
            for tap in range(3):
                _add_product(
                    total,
                    hidden,
                    margin + (tap - 1) * dilations[layer],
                    conv_weights[layer, tap],
                )
            for token in range(length):
                state = hidden[margin + token]
                for j in range(width):
                    state[j] += max(total[token, j] + conv_biases[layer, j], np.float32(0))
        total = np.zeros((padded_length, projection.shape[1]), np.float32)
        _add_product(total, hidden, margin, projection)
        for token in range(length):
            for tag in range(tag_count):
                scores[first_token + token, tag] = total[token, tag] + output_weights[tag, width]
    return scores


@kernel
def decode_viterbi(scores: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return the best valid BIOES sequence. Tag 0 is O, and type `i` has the tags from `4i + 1`."""
    tags = np.zeros(len(scores), np.int32)
    type_count = scores.shape[1] // TAGS_PER_TYPE
    # After each token: the best tag that leaves no entity open, and each type's best open tag.
    closed_tags = np.zeros(len(scores), np.int32)
    open_tags = np.zeros((len(scores), type_count), np.int32)
    open_scores = np.empty(type_count, np.float64)
    for sentence in range(len(offsets) - 1):
        open_scores[:] = -np.inf
        closed_score = 0.0
        for token in range(offsets[sentence], offsets[sentence + 1]):
            best_score = closed_score + scores[token, 0]
            for type_id in range(type_count):
                first_tag, open_score = 1 + TAGS_PER_TYPE * type_id, open_scores[type_id]
                for tag, previous in ((SINGLE, closed_score), (END, open_score)):
                    if previous + scores[token, first_tag + tag] > best_score:
                        best_score = previous + scores[token, first_tag + tag]
                        closed_tags[token] = first_tag + tag
                begin_score = closed_score + scores[token, first_tag + BEGIN]
                inside_score = open_score + scores[token, first_tag + INSIDE]
                open_scores[type_id] = max(begin_score, inside_score)
                open_tags[token, type_id] = first_tag + (
                    INSIDE if inside_score > begin_score else BEGIN
                )
            closed_score = best_score
        open_type = -1
        for token in range(offsets[sentence + 1] - 1, offsets[sentence] - 1, -1):
            tag = tags[token] = closed_tags[token] if open_type < 0 else open_tags[token, open_type]
            continues_entity = tag > 0 and (tag - 1) % TAGS_PER_TYPE in (INSIDE, END)
            open_type = (tag - 1) // TAGS_PER_TYPE if continues_entity else -1
    return tags
