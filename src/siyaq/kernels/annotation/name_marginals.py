"""The forward-backward algorithm over valid BIOES sequences, for training an entity model."""

import numpy as np

from siyaq.kernels.annotation.name_network import END, INSIDE, SINGLE, TAGS_PER_TYPE
from siyaq.kernels.compilation import inlined, kernel


@inlined
def _get_states(tag: int) -> tuple[int, int]:
    """Return the states before and after `tag`: 1 + the type of the open entity, or else 0."""
    state, position = (tag - 1) // TAGS_PER_TYPE + 1, (tag - 1) % TAGS_PER_TYPE
    return state * (position in (INSIDE, END)), state * (position not in (END, SINGLE))


@kernel
def compute_marginals(weights: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return each tag's probability, if a valid sequence's is the product of its `weights`.

    `weights` is positive, of shape (tokens, tags).
    """
    tag_count, state_count = weights.shape[1], weights.shape[1] // TAGS_PER_TYPE + 1
    marginals = np.zeros(weights.shape, np.float32)
    for sentence in range(len(offsets) - 1):
        first_token, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        forward, backward = np.zeros((length + 1, state_count)), np.zeros((length + 1, state_count))
        forward[0, 0] = backward[length, 0] = 1
        for index in range(length):
            for tag in range(tag_count):
                before, after = _get_states(tag)
                forward[index + 1, after] += (
                    forward[index, before] * weights[first_token + index, tag]
                )
            forward[index + 1] /= forward[index + 1].sum()
        products = np.empty(tag_count)
        for index in range(length - 1, -1, -1):
            for tag in range(tag_count):
                before, after = _get_states(tag)
                weight = weights[first_token + index, tag] * backward[index + 1, after]
                backward[index, before] += weight
                products[tag] = forward[index, before] * weight
            backward[index] /= backward[index].sum()
            total = products.sum()
            for tag in range(tag_count):
                marginals[first_token + index, tag] = products[tag] / total
    return marginals
