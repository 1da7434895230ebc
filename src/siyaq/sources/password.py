"""Database passwords, which come from the environment and must never be written to disk."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from siyaq.errors import SiyaqError

PASSWORD_VARIABLE = "SIYAQ_DB_PASSWORD"
KEY_PASSWORD_VARIABLE = "SIYAQ_DB_KEY_PASSWORD"  # decrypts the key of a TLS client certificate
SHARED_MEMORY_DIRECTORY = "/dev/shm"

_DESCRIPTOR_SUFFIX = "_DESCRIPTOR"
_PASSWORD_IN_URL = re.compile(
    r"://[^/:]*:.*@|[?&;][\w-]*(password|passwd|passphrase|pwd)\d?=", re.IGNORECASE | re.DOTALL
)


def read_password(variable: str = PASSWORD_VARIABLE) -> bytes:
    """Return the value of the environment variable `variable`, even after `withhold_password`.

    The result is bytes, because PyMySQL would encode a string as Latin-1.
    """
    descriptor_path = os.environ.get(variable + _DESCRIPTOR_SUFFIX)
    if variable in os.environ or not descriptor_path:
        return os.fsencode(os.environ.get(variable, ""))
    try:
        return Path(descriptor_path).read_bytes()
    except OSError as error:
        raise SiyaqError(
            f"Cannot read {variable} from the workflow process ({error.strerror}): extraction "
            "must run on the submitting host"
        ) from None


def withhold_password() -> None:
    """Move the passwords from the environment, which a scheduler stores with each job, to memory.

    Each is written to an unlinked file in shared memory, which exists until this process exits.
    The environment keeps only its descriptor's path under /proc, which the same user's processes
    on this host can open any number of times. Linux only.
    """
    for variable in (PASSWORD_VARIABLE, KEY_PASSWORD_VARIABLE):
        if variable in os.environ:
            descriptor = _create_memory_file(os.fsencode(os.environ.pop(variable)))
            os.environ[variable + _DESCRIPTOR_SUFFIX] = f"/proc/{os.getpid()}/fd/{descriptor}"


def reject_inline_password(source: Any) -> None:
    """Raise if `source` contains a password. Call this before checks that may quote a setting."""
    for key, value in source.items() if isinstance(source, Mapping) else [("url", source)]:
        if key == "password" or (key != "query" and _PASSWORD_IN_URL.search(str(value))):
            raise SiyaqError(
                "A password in the config would be written to the logs: remove it, and set the "
                f"environment variable {PASSWORD_VARIABLE} ({KEY_PASSWORD_VARIABLE} for a TLS key)"
            )


def _create_memory_file(content: bytes) -> int:
    """Return a descriptor of an anonymous file. Many Python builds lack `os.memfd_create`."""
    try:
        with tempfile.TemporaryFile(dir=SHARED_MEMORY_DIRECTORY) as file:
            file.write(content)
            return os.dup(file.fileno())
    except OSError as error:
        raise SiyaqError(
            f"Cannot store the database password in {SHARED_MEMORY_DIRECTORY} ({error.strerror}): "
            "run the target extract without a cluster profile, then unset the password"
        ) from None
