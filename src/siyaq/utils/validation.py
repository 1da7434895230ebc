"""Validation of the parameters that users pass."""

from difflib import get_close_matches
from math import inf
from numbers import Integral, Real
from zoneinfo import ZoneInfo, available_timezones

from siyaq.errors import SiyaqError


def validate_integer(name: str, value: object, minimum: int, maximum: float = inf) -> int:
    """Return `value` as an int, or raise `SiyaqError` naming the parameter `name`."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not minimum <= int(value) <= maximum
    ):
        bounds = f"of {minimum} or more" if maximum == inf else f"from {minimum} to {maximum:,}"
        raise SiyaqError(f"`{name}` must be an integer {bounds}, not {value!r}")
    return int(value)


def validate_prior(name: str, value: object) -> float:
    """Return `value` as a float. Outside the bounds, a product of priors would not fit float32."""
    if not isinstance(value, Real) or not 1e-8 <= float(value) <= 1e6:
        raise SiyaqError(f"`{name}` must be a number from 1e-8 to 1e6, not {value!r}")
    return float(value)


def validate_timezone(name: str) -> str:
    """Return `name` if it is an IANA time zone, or raise `SiyaqError` with the closest one."""
    try:
        ZoneInfo(name)
    except KeyError, TypeError, ValueError, OSError:
        matches = get_close_matches(str(name), available_timezones(), 1, 0) or ["UTC"]
        raise SiyaqError(f"Unknown timezone {name!r}: did you mean {matches[0]}?") from None
    return name
