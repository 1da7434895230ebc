"""The query string of a database URL."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from urllib.parse import unquote_plus

from siyaq.errors import SiyaqError


class OptionFormat(NamedTuple):
    pattern: str
    description: str


POSITIVE_INTEGER = OptionFormat("[1-9][0-9]{0,6}", "a positive integer of up to 7 digits")
STRING = OptionFormat("(?s:.+)", "a non-empty value")
DEFAULT_TIMEOUTS = {"connect_timeout": "10", "read_timeout": "600"}  # seconds


class UrlOption(NamedTuple):
    name: str
    value: str | None  # None for a flag without "="

    def __str__(self) -> str:
        return repr(self.name if self.value is None else f"{self.name}={self.value}")


def split_url(url: str) -> tuple[str, list[UrlOption]]:
    """Return `url` without its query string, and the decoded options in order.

    SQLAlchemy's parser drops `?ssl` and `?ssl_ca=`, and `parse_qsl` cannot distinguish them.
    """
    base_url, _, query = url.partition("?")
    fields = (field.partition("=") for field in query.split("&") if field)
    return base_url, [
        UrlOption(unquote_plus(name), unquote_plus(value) if separator else None)
        for name, separator, value in fields
    ]


def parse_driver_options(
    options: Iterable[UrlOption], formats: Mapping[str, OptionFormat]
) -> dict[str, str]:
    """Return the values of `options` by name, after checking them against `formats`."""
    values: dict[str, str] = {}
    for option in options:
        if option.name not in formats:
            raise SiyaqError(
                f"source.url: unsupported option {option.name!r}. The options are those for TLS, "
                f"and {', '.join(sorted(formats))}"
            )
        value = option.value or ""
        if not re.fullmatch(formats[option.name].pattern, value):
            raise create_value_error(option, formats[option.name].description)
        if values.setdefault(option.name, value) != value:
            raise SiyaqError(f"source.url: {option.name} is set to 2 different values")
    return values


def create_value_error(option: UrlOption, expected: str) -> SiyaqError:
    return SiyaqError(f"source.url: invalid option {option}: expected {expected}")
