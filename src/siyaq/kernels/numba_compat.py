"""Every use of numba's private API. Each checks that the API exists, and has a fallback.

numba's own cache misses edits to imported modules, and lets 2 processes give one file name to
different machine code. The cache here is keyed by a digest that the caller supplies, and has a
separate index file for each signature and CPU. Concurrent writers of a file therefore write
equivalent content by an atomic rename. That needs no lock, which many network filesystems lack.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numba

from siyaq.utils.logging import logger


def enable_disk_cache(dispatcher: Any, directory: Path, source_digest: str) -> bool:
    """Cache the machine code of `dispatcher` under `directory`, and return whether that worked."""
    default_directory, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(directory)
    try:
        cache = _create_cache(dispatcher.py_func, source_digest)
        _replace_attribute(dispatcher, "_cache", cache)
    except (ImportError, AttributeError, TypeError, RuntimeError) as error:
        # RuntimeError: no directory is writable. The others: the private API has changed.
        logger.debug("Compiling %s without a cache: %s", dispatcher.__name__, error)
        return False
    finally:
        numba.config.CACHE_DIR = default_directory
    return True


def get_no_refcount_options() -> dict[str, bool]:
    """Return the `njit` options that turn off reference counting of arrays, if numba has them."""
    with suppress(ImportError):
        from numba.core.cpu import CPUTargetOptions

        if hasattr(CPUTargetOptions, "_nrt"):
            return {"_nrt": False}
    return {}


def emit_bounds_check(context: Any, builder: Any, index: Any, size: Any) -> None:
    """Emit code that raises IndexError unless `index` < `size`, if NUMBA_BOUNDSCHECK is set."""
    with suppress(ImportError):
        from numba.core.cgutils import do_boundscheck

        if getattr(context, "enable_boundscheck", False):
            do_boundscheck(context, builder, index, size)


@dataclass
class _PerKeyCacheFiles:
    """A replacement for numba's `IndexDataCacheFile` that delegates to one instance per key."""

    open_index: Callable[[str], Any]

    def load(self, key: Any) -> Any:
        return self._open_index_for(key).load(key)

    def save(self, key: Any, data: Any) -> None:
        self._open_index_for(key).save(key, data)

    def _open_index_for(self, key: Any) -> Any:
        return self.open_index(blake2b(repr(key).encode(), digest_size=8).hexdigest())


def _create_cache(function: Callable[..., Any], source_digest: str) -> Any:
    from numba.core.caching import IndexDataCacheFile

    cache = _define_cache_class()(function)
    directory, file_prefix = cache.cache_path, cache._impl.filename_base

    def open_index(key_digest: str) -> Any:
        # The digest is also the freshness stamp, since numba may fall back to another directory.
        return IndexDataCacheFile(directory, f"{file_prefix}-{key_digest}", source_digest)

    if not all(hasattr(open_index(""), name) for name in ("load", "save")):
        raise AttributeError("IndexDataCacheFile lacks `load` or `save`")
    _replace_attribute(cache, "_cache_file", _PerKeyCacheFiles(open_index))
    return cache


def _define_cache_class() -> type:
    from numba.core.caching import FunctionCache

    class BestEffortCache(FunctionCache):
        """A cache for which an unreadable file is a miss, and a full disk is not an error."""

        def load_overload(self, sig: Any, target_context: Any) -> Any:
            with suppress(OSError):
                return super().load_overload(sig, target_context)

        def save_overload(self, sig: Any, data: Any) -> None:
            with suppress(OSError):
                super().save_overload(sig, data)

    return BestEffortCache


def _replace_attribute(instance: Any, name: str, value: Any) -> None:
    if not hasattr(instance, name):
        raise AttributeError(f"{type(instance).__name__} has no attribute {name!r}")
    setattr(instance, name, value)
