"""The decorators that compile functions with numba."""

import inspect
import os
from collections.abc import Callable
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_dir

from siyaq.kernels.numba_compat import enable_disk_cache, get_no_refcount_options
from siyaq.utils.imports import find_import_closure


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It releases the GIL and never reorders arithmetic.

    The machine code is cached on disk until the function's module, or a Siyaq module that it
    imports directly or indirectly, changes.
    """
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    source_path = Path(inspect.getfile(function))
    if source_path.is_file():
        digest = _compute_source_digest(source_path)
        cache_root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("siyaq")
        enable_disk_cache(dispatcher, Path(cache_root, "kernels", digest), digest)
    return dispatcher


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a small function into the kernels that call it. It must not allocate arrays."""
    return numba.njit(
        error_model="numpy", forceinline=True, no_cpython_wrapper=True, **get_no_refcount_options()
    )(function)


@cache
def _compute_source_digest(source_path: Path) -> str:
    digest = blake2b(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode(), digest_size=8)
    for path in find_import_closure(source_path):
        digest.update(path.read_bytes())
    return digest.hexdigest()
