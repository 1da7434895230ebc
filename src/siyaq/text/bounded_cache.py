"""Memoisation of per-word results across batches."""

from collections.abc import Callable

MAX_ENTRIES = 300_000
MAX_KEY_LENGTH = 60  # a longer key, such as a Chinese paragraph, rarely recurs


class BoundedCache[Key: (str, bytes), Value](dict[Key, Value]):
    """Caches `function` until `MAX_ENTRIES` is reached. Frequent words tend to occur early.

    LRU eviction would miss on every lookup, because a batch requests each word only once.
    """

    def __init__(self, function: Callable[[Key], Value]) -> None:
        self._function: Callable[[Key], Value] = function

    def __missing__(self, key: Key) -> Value:
        value = self._function(key)
        if len(self) < MAX_ENTRIES and len(key) <= MAX_KEY_LENGTH:
            self[key] = value
        return value
