"""An open-addressing hash table of n-grams. A slot holds a hash and an id, which is 0 if empty."""

import numpy as np

from siyaq.kernels.compilation import inlined, kernel

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 divided by the golden ratio
_HALF_WORD_BITS = np.uint64(32)


@inlined
def _mix_hash(state: np.uint64, code: int) -> np.uint64:
    state = (state ^ np.uint64(code)) * _MULTIPLIER
    return state ^ (state >> _HALF_WORD_BITS)


@kernel
def hash_ngrams(
    codes: np.ndarray, markers: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """Return the hash of each n-gram: its marker, unless that is 0, then `codes[start:end]`."""
    hashes = np.empty(len(markers), np.uint64)
    for ngram in range(len(markers)):
        state = _mix_hash(_MULTIPLIER, markers[ngram]) if markers[ngram] else _MULTIPLIER
        for index in range(starts[ngram], ends[ngram]):
            state = _mix_hash(state, codes[index])
        hashes[ngram] = state
    return hashes


@inlined
def _find_slot(table: np.ndarray, key: np.uint64) -> np.int64:
    """Return the slot that holds `key`, or else the empty slot for it, by linear probing."""
    mask = len(table) - 1  # the table's length is a power of 2
    slot = np.int64(key >> _HALF_WORD_BITS) & mask
    while table[slot, 1] and table[slot, 0] != key:
        slot = (slot + 1) & mask
    return slot


@kernel
def fill_table(table: np.ndarray, hashes: np.ndarray) -> None:
    """Insert `hashes` with ids from 1."""
    for index in range(len(hashes)):
        slot = _find_slot(table, hashes[index])
        table[slot, 0] = hashes[index]
        table[slot, 1] = index + 1


@kernel
def find_ids(table: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """Return the id of each hash, or 0 if it is absent."""
    ids = np.empty(len(hashes), np.int32)
    for ngram in range(len(hashes)):
        ids[ngram] = table[_find_slot(table, hashes[ngram]), 1]
    return ids


def build_table(hashes: np.ndarray) -> np.ndarray:
    """Return a table of `hashes` with a load factor of at most 0.5, to keep probing short."""
    table = np.zeros((2 << len(hashes).bit_length(), 2), np.uint64)
    fill_table(table, hashes)
    return table
