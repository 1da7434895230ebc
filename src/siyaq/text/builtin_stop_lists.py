"""The built-in stop lists under resources/stopwords."""

from functools import cache

from siyaq.paths import RESOURCES


@cache
def read_builtin_stop_lists(language: str) -> dict[str, list[str]]:
    """Return the words under each `[heading]` of the file for `language`, such as `english`."""
    sections: dict[str, list[str]] = {}
    text = (RESOURCES / "stopwords" / f"{language}.txt").read_text(encoding="utf-8")
    for line in text.splitlines():
        if line.startswith("["):
            words = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            words += line.split()
    return sections
