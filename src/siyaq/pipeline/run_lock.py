"""Mutual exclusion of the runs that write to one results directory, and of their jobs."""

import errno
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from siyaq.errors import SiyaqError
from siyaq.io.files import TEMPORARY_PREFIX, remove_path

if TYPE_CHECKING:
    from filelock import BaseFileLock

TOKEN_VARIABLE = "SIYAQ_RUN_TOKEN"
TOKEN_PREFIX = ".run-"
LOCK_TIMEOUT = 0.5  # seconds, in which a marker file left by a killed run is detected and removed


@contextmanager
def acquire_run_lock(results_directory: Path) -> Iterator[None]:
    """Lock `results_directory`, and issue a fencing token to this run's jobs.

    The lock ends with this process, but its jobs may not. Each run therefore deletes the earlier
    runs' tokens and temporary files, and a job commits no output once its token is gone.
    """
    results_directory.mkdir(parents=True, exist_ok=True)
    lock = _lock_directory(results_directory)
    token = results_directory.absolute() / f"{TOKEN_PREFIX}{secrets.token_hex(8)}"
    try:
        for pattern in (f"{TOKEN_PREFIX}*", f"**/{TEMPORARY_PREFIX}*"):
            for path in list(results_directory.glob(pattern)):
                remove_path(path)
        token.touch()
        os.environ[TOKEN_VARIABLE] = str(token)
        yield
    finally:
        os.environ.pop(TOKEN_VARIABLE, None)
        token.unlink(missing_ok=True)
        lock.release()


def exit_if_superseded() -> None:
    """Exit a job whose run has ended or has been replaced by another."""
    if token := os.environ.get(TOKEN_VARIABLE):
        try:
            Path(token).read_bytes()  # unlike `exists`, this bypasses NFS's attribute cache
        except FileNotFoundError:
            sys.exit(1)


def _lock_directory(directory: Path) -> BaseFileLock:
    from filelock import FileLock, SoftFileLock, Timeout  # jobs need only the token

    try:
        try:
            lock: BaseFileLock = FileLock(directory / ".lock", LOCK_TIMEOUT)
            lock.acquire()
        except OSError as error:
            # filelock falls back by itself only on ENOSYS.
            if error.errno not in (errno.ENOLCK, errno.EOPNOTSUPP):
                raise
            lock = SoftFileLock(directory / ".soft-lock", LOCK_TIMEOUT)
            lock.acquire()
    except Timeout:
        raise SiyaqError(
            f"Another run is writing to {directory}: wait for it, or give this one another name"
        ) from None
    return lock
