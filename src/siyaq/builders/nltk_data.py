"""Access to the files in NLTK's downloadable data packages."""

from typing import Any

import nltk

from siyaq.errors import SiyaqError


def find_nltk_file(package: str, name: str) -> Any:
    """Return NLTK's path pointer to the file `name` in the zipped `package`."""
    try:
        return nltk.data.find(f"corpora/{package}.zip/{package}/{name}")
    except LookupError:
        raise SiyaqError(
            f"The NLTK package {package} is missing: run `python -m nltk.downloader {package}`"
        ) from None


def read_nltk_lines(package: str, name: str) -> list[str]:
    """Return the lines of the file `name` in `package`."""
    with find_nltk_file(package, name).open() as file:
        return file.read().decode().splitlines()
