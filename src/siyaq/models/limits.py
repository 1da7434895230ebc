"""The check that rejects a model that is too large, before any work is done."""

from contextlib import suppress
from pathlib import Path

import psutil

from siyaq.errors import SiyaqError

MAX_TOPICS = 10_000
MAX_TOKENS = 2**31 - 1  # counts are int32


def get_memory_limit() -> int:
    """Return the machine's memory in bytes, or less if a container or `ulimit` caps it."""
    limits = [psutil.virtual_memory().total]
    with suppress(AttributeError, OSError, ValueError):  # only Linux has these
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limit for limit in limits if limit > 0)


def check_model_size(
    token_count: int,
    document_count: int,
    word_count: int,
    topic_count: int,
    bytes_per_cell: int = 12,
) -> None:
    """Raise `SiyaqError` if a model is empty or too large. A cell is a (word, topic) pair."""
    if not token_count:
        raise SiyaqError(f"There is nothing to model: the {document_count:,} documents are empty")
    if token_count > MAX_TOKENS:
        raise SiyaqError(f"The corpus has {token_count:,} tokens, and the limit is {MAX_TOKENS:,}")
    required = 20 * token_count + topic_count * (8 * document_count + bytes_per_cell * word_count)
    available = get_memory_limit()
    if required > available:
        raise SiyaqError(
            f"{topic_count:,} topics over {document_count:,} documents and {word_count:,} words "
            f"need about {required / 1e9:.2f} GB of memory, and the limit is "
            f"{available / 1e9:.2f} GB: reduce `topics`, or prune more words"
        )
