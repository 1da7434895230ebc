"""The context features of word occurrences as ragged arrays, and the kernels that extract them.

A feature's *key* identifies it among all words. With V words, the keys are:

- `word_id * POSITION_COUNT + position`, for a word in the window, and again if it is adjacent;
- `V * POSITION_COUNT + word_id`, for a word within `NEAR_WINDOW`;
- `V * KEYS_PER_WORD + template * CODE_COUNT + code`, for a code of `Corpus.neighbours`.

Its *feature id* is the index of that key among the target word's keys.
"""

from typing import NamedTuple

import numpy as np

from siyaq.kernels.arrays import to_index
from siyaq.kernels.compilation import inlined, kernel
from siyaq.kernels.vectors import prefetch

# An adjacent word yields 2 features, because a collocation indicates the sense more strongly than
# co-occurrence in the window does.
IN_WINDOW, LEFT_ADJACENT, RIGHT_ADJACENT = range(3)
POSITION_COUNT = 3
KEYS_PER_WORD = POSITION_COUNT + 1
NEAR_WINDOW = 2  # in modelled words
# The templates of the neighbours' codes. Only the first ignores position.
REMOVED_TOKEN, LEFT_CLASS, RIGHT_CLASS, FIRST_POSITIONAL = range(4)
POSITIONAL_COUNT = 4  # the 2 nearest tokens on each side
TEMPLATE_COUNT = FIRST_POSITIONAL + POSITIONAL_COUNT
CODE_COUNT = 1 << 16
CLASS_MASK = 3  # a code's class bits, which are all set for a content word
PREFETCH_DISTANCE = 8  # in occurrences


class WordContexts(NamedTuple):
    """The contexts of one word. Occurrence `i` has `features[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray  # int64 (occurrences + 1,)
    features: np.ndarray  # int32 feature ids, distinct within an occurrence
    is_bag_of_words: np.ndarray  # bool by feature id: whether the feature ignores word position


class Contexts(NamedTuple):
    """The contexts of all words, with occurrences grouped by word id."""

    word_starts: np.ndarray  # int64 (words + 1,): offsets of each word's occurrences
    tokens: np.ndarray  # int32 (occurrences,): token indices in the corpus
    starts: np.ndarray  # int64 (occurrences + 1,): offsets into `features`
    features: np.ndarray  # int32 or uint16 feature ids, from 0 for each word
    key_starts: np.ndarray  # int64 (words + 1,): offsets into `keys`
    keys: np.ndarray  # int32, ascending within each word

    def select_word(self, word_id: int) -> WordContexts:
        """Return the contexts of one word."""
        starts = self.starts[self.word_starts[word_id] : self.word_starts[word_id + 1] + 1]
        keys = self.keys[self.key_starts[word_id] : self.key_starts[word_id + 1]]
        features = self.features[starts[0] : starts[-1]]
        vocabulary_size = self.word_starts.size - 1
        is_removed_token = (keys - vocabulary_size * KEYS_PER_WORD) // CODE_COUNT == REMOVED_TOKEN
        is_bag_of_words = is_window_key(keys, vocabulary_size) | is_removed_token
        return WordContexts(starts - starts[0], features, is_bag_of_words)

    def compute_key_indices(self) -> np.ndarray:
        """Return `features` as indices into `keys`."""
        lengths = np.diff(self.starts[self.word_starts])
        return np.repeat(self.key_starts[:-1].astype(np.int32), lengths) + self.features


def count_possible_keys(vocabulary_size: int) -> int:
    """Return the exclusive upper bound of the keys."""
    return vocabulary_size * KEYS_PER_WORD + TEMPLATE_COUNT * CODE_COUNT


def is_window_key(keys: np.ndarray, vocabulary_size: int) -> np.ndarray:
    """Return a mask of the `keys` that represent a word anywhere in the window."""
    return (keys < vocabulary_size * POSITION_COUNT) & (keys % POSITION_COUNT == IN_WINDOW)


@kernel
def group_tokens_by_word(words: np.ndarray, word_starts: np.ndarray) -> np.ndarray:
    """Return the indices of each word's first tokens, as many as `word_starts` allocates."""
    tokens, cursors = np.empty(word_starts[-1], np.int32), word_starts[:-1].copy()
    for token, word_id in enumerate(words):
        if cursors[word_id] < word_starts[word_id + 1]:
            tokens[cursors[word_id]] = token
            cursors[word_id] += 1
    return tokens


@inlined
def _append_neighbour_keys(keys: np.ndarray, end: int, codes: np.ndarray, first_key: int) -> int:
    """Write the distinct keys of 1 token's neighbour `codes` at `end`, and return the new end."""
    middle = codes.size // 2
    for i in range(codes.size):
        is_new = codes[i] & CLASS_MASK != CLASS_MASK
        for j in range(i):
            is_new &= codes[j] != codes[i]
        keys[end] = first_key + REMOVED_TOKEN * CODE_COUNT + codes[i]
        end += is_new
    keys[end] = first_key + LEFT_CLASS * CODE_COUNT + (codes[middle - 1] & CLASS_MASK)
    keys[end + 1] = first_key + RIGHT_CLASS * CODE_COUNT + (codes[middle] & CLASS_MASK)
    for i in range(POSITIONAL_COUNT):
        code = codes[middle - POSITIONAL_COUNT // 2 + i]
        keys[end + 2 + i] = first_key + (FIRST_POSITIONAL + i) * CODE_COUNT + code
    return end + 2 + POSITIONAL_COUNT


@kernel
def collect_context_keys(
    words: np.ndarray,
    neighbours: np.ndarray,
    vocabulary_size: int,
    is_boundary: np.ndarray,
    tokens: np.ndarray,
    window: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the offsets and distinct keys of each token's context.

    No window extends from a token where `is_boundary` is true to the previous one. `neighbours` has
    a row for each of `words`, and may have no columns.
    """
    starts = np.zeros(tokens.size + 1, np.int64)
    last_in_window = np.full(vocabulary_size, -1, np.int32)
    last_near = np.full(vocabulary_size, -1, np.int32)
    max_length = 2 * (window + 1 + NEAR_WINDOW) + neighbours.shape[1] + TEMPLATE_COUNT - 1
    keys, end = np.empty(tokens.size * max_length, np.int32), 0
    for occurrence, token in enumerate(tokens):
        prefetched_token = tokens[min(occurrence + PREFETCH_DISTANCE, tokens.size - 1)]
        prefetch(words, prefetched_token)
        prefetch(is_boundary, prefetched_token)
        for step, position in ((-1, LEFT_ADJACENT), (1, RIGHT_ADJACENT)):
            for distance in range(1, window + 1):
                index = token + step * distance
                if is_boundary[to_index(index + (step < 0))]:
                    break
                word_id = words[to_index(index)]
                if distance == 1:
                    keys[to_index(end)] = word_id * POSITION_COUNT + position
                    end += 1
                if distance <= NEAR_WINDOW:
                    keys[to_index(end)] = vocabulary_size * POSITION_COUNT + word_id
                    end += last_near[to_index(word_id)] != occurrence
                    last_near[to_index(word_id)] = occurrence
                keys[to_index(end)] = word_id * POSITION_COUNT + IN_WINDOW
                end += last_in_window[to_index(word_id)] != occurrence
                last_in_window[to_index(word_id)] = occurrence
        if neighbours.shape[1]:
            first_key = vocabulary_size * KEYS_PER_WORD
            end = _append_neighbour_keys(keys, end, neighbours[token], first_key)
        starts[occurrence + 1] = end
    return starts, keys


@kernel
def find_repeated_keys(
    word_starts: np.ndarray, starts: np.ndarray, context_keys: np.ndarray, key_limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the offsets and keys, by word, that are in 2 or more of the word's contexts.

    A key that occurs once carries no information about the word's senses.
    """
    key_counts = np.zeros(key_limit, np.int32)
    key_starts, keys = np.zeros_like(word_starts), np.empty(starts[-1] // 2 + 1, np.int32)
    for word_id in range(word_starts.size - 1):
        end = key_starts[word_id]
        word_keys = context_keys[starts[word_starts[word_id]] : starts[word_starts[word_id + 1]]]
        for key in word_keys:
            key_counts[key] += 1
            keys[end] = key
            end += key_counts[key] == 2
        for key in word_keys:
            key_counts[key] = 0
        key_starts[word_id + 1] = end
    return key_starts, keys[: key_starts[-1]].copy()


@kernel
def encode_context_keys(
    word_starts: np.ndarray,
    starts: np.ndarray,
    context_keys: np.ndarray,
    key_starts: np.ndarray,
    keys: np.ndarray,
    key_limit: int,
) -> None:
    """Replace `context_keys` with feature ids in place. Drop unknown keys and update `starts`."""
    # Holds the current word's ids only.
    feature_ids = np.full(key_limit, -1, np.int32)
    write_index = read_start = 0
    for word_id in range(word_starts.size - 1):
        if word_starts[word_id] == word_starts[word_id + 1]:
            continue
        word_keys = keys[key_starts[word_id] : key_starts[word_id + 1]]
        for feature_id, key in enumerate(word_keys):
            feature_ids[to_index(key)] = feature_id
        for occurrence in range(word_starts[word_id], word_starts[word_id + 1]):
            for j in range(to_index(read_start), to_index(starts[occurrence + 1])):
                context_keys[to_index(write_index)] = feature_id = feature_ids[
                    to_index(context_keys[j])
                ]
                write_index += feature_id >= 0
            read_start, starts[occurrence + 1] = starts[occurrence + 1], write_index
        for key in word_keys:
            feature_ids[to_index(key)] = -1
