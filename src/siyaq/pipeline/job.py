"""Logging and error reporting for a job's script and for the commands."""

import errno
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath, pre_commit_hooks
from siyaq.pipeline.process import prevent_pandas_import, reduce_gc_overhead
from siyaq.pipeline.run_lock import exit_if_superseded
from siyaq.utils.logging import configure_console_logging, logger

INTERRUPTED_EXIT_CODE = 130
FULL_DISK_MESSAGE = "The disk is full: free some space and run the same command again"
_FULL_DISK_ERRNOS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
_BAD_PATH_ERRNOS = {errno.EACCES, errno.EROFS, errno.EISDIR, errno.ENOTDIR, errno.EEXIST}
_BAD_PATH_ERRNOS |= {errno.ENAMETOOLONG, errno.ELOOP}


@contextmanager
def job_context(log_path: StrPath, uses_pandas: bool = False) -> Iterator[None]:
    """Wrap a job's script: log to `log_path`, and show warnings and errors on the terminal.

    The script's process also gets the settings of `siyaq.pipeline.process`. Set `uses_pandas` if
    Arrow has to convert to or from pandas.
    """
    exit_if_superseded()
    pre_commit_hooks.append(exit_if_superseded)
    if not uses_pandas:
        prevent_pandas_import()
    configure_console_logging()
    logging.raiseExceptions = False  # no traceback for a log on a full disk
    logger.setLevel(logging.INFO)
    try:
        with exit_on_user_error(), reduce_gc_overhead():
            logger.addHandler(logging.FileHandler(log_path, "w", encoding="utf-8"))
            yield
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED_EXIT_CODE)
    except Exception:
        exit_if_superseded()  # the later run has deleted this job's temporary files
        logger.info("Unexpected error:", exc_info=True)
        raise


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    """Exit with a one-line message on invalid input, an unusable path, or exhausted resources."""
    try:
        yield
    except (SiyaqError, OSError, MemoryError) as error:
        if message := _get_user_message(error):
            logger.info(f"Error: {message}")
            sys.exit(f"Error: {message}")
        raise


def _get_user_message(error: Exception) -> str | None:
    match error:
        case SiyaqError():
            return " ".join(str(error).splitlines())
        case MemoryError():
            return "There is not enough memory for this step"
        case OSError() if error.errno in _FULL_DISK_ERRNOS:
            return FULL_DISK_MESSAGE
        case OSError() if error.errno in _BAD_PATH_ERRNOS:
            return f"Cannot use {error.filename2 or error.filename}: {error.strerror}"
    return None
