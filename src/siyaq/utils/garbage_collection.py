"""Reducing the time spent in Python's cyclic garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def disable_gc() -> Iterator[None]:
    """For code that allocates many tuples and no cycles, where collection takes 20% of the time."""
    if not gc.isenabled():  # the caller that disabled it, possibly another thread, re-enables it
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
