"""Process-wide settings that shorten a command or a job. The library never applies them."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.abc import MetaPathFinder


@contextmanager
def reduce_gc_overhead() -> Iterator[None]:
    """Wrap all of a process's work. A short job would spend 30% of its time in the garbage
    collector, which scans the libraries' objects as they are imported and again on exit."""
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.freeze()


class _PandasBlocker(MetaPathFinder):
    def find_spec(self, name: str, *_args: object, **_kwargs: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def prevent_pandas_import() -> None:
    """Stop Arrow from spending 0.3 s on importing pandas, only to test its arguments' types.

    Arrow tries that import once, on its first conversion, which this makes while it is blocked.
    """
    if "pyarrow" in sys.modules:
        sys.meta_path.insert(0, blocker := _PandasBlocker())
        try:
            sys.modules["pyarrow"].array([])
        finally:
            sys.meta_path.remove(blocker)
