"""The UTC offsets and time zone names in dates."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from siyaq.errors import SiyaqError

# In hours. A name with several offsets is resolved by the `timezone` setting.
_OFFSETS_BY_NAME: dict[str, tuple[float, ...]] = {
    name: offsets
    for names, offsets in {
        "UTC|UT|GMT|Z|WET|Coordinated Universal Time|Greenwich Mean Time": (0,),
        "CET|WEST|WAT": (1,),
        "CEST|EET|SAST|CAT": (2,),
        "EEST|EAT|MSK|Arab Standard Time": (3,),
        "PKT": (5,),
        "HKT|SGT|AWST|China Standard Time|Beijing Time": (8,),
        "JST|KST": (9,),
        "AEST": (10,),
        "AEDT": (11,),
        "NZST": (12,),
        "NZDT": (13,),
        "EDT|Eastern Daylight Time": (-4,),
        "EST|CDT|Eastern Standard Time|Central Daylight Time": (-5,),
        "MDT|Central Standard Time|Mountain Daylight Time": (-6,),
        "MST|PDT|Mountain Standard Time|Pacific Daylight Time": (-7,),
        "PST|AKDT|Pacific Standard Time": (-8,),
        "AKST": (-9,),
        "HST": (-10,),
        "AST": (3, -4),
        "BST": (1, 6),
        "CST": (8, -6),
        "GST": (4, -2),
        "IST": (5.5, 2, 1),
        "Arabian Standard Time": (3, 4),  # in browsers, and on Windows
    }.items()
    for name in names.split("|")
}
_TIME = re.compile(r"\d(?:[:h]\d\d(?::\d\d(?:[.,]\d+)?)?(?: [AP]M)?| [AP]M|T\d{4,6})")
_DATE_WORD = (
    "[AP]M?|AT|ON|OF|JAN|FEB|MAR(?:CH)?|APR(?:IL)?|MAY|JUNE?|JULY?|AUG|SEPT?|OCT|NOV|DEC|"
    "MON|TUES?|WED|THU(?:RS?)?|FRI|SAT|SUN"
)
_ABBREVIATION = rf"\b(?!(?:{_DATE_WORD})\b)(?:[A-Z]{{1,5}}|utc|gmt|z)"
_OFFSET = re.compile(rf"(?:^|[ (]|{_ABBREVIATION})([+-])(\d\d?)(?::?([0-5]\d))?(?![\d/.:-])")
_NAME = re.compile(
    rf"\b[A-Z][A-Za-z]+(?:/[A-Z][\w+-]+)+|\b(?:[A-Z][a-z]*\.? ){{1,4}}Time\b|{_ABBREVIATION}\b"
)
_COMMENT = re.compile(r"\([^()]*\)|\[\]|[()]")


def split_zone(text: str) -> tuple[str, tzinfo | str | None]:
    """Return `text` without its zone, and the zone: its offset if it has one, or else its name."""
    time = _TIME.search(text)
    boundary = time.end() if time else 0
    suffix, zone = _split_suffix(text[boundary:])
    return f"{text[:boundary]}{suffix}".strip(), zone


def resolve_zone_name(name: str, local_time: datetime, default_zone: ZoneInfo) -> tzinfo:
    """Return the zone called `name`. `default_zone` decides between the meanings of a name."""
    offsets = [timedelta(hours=hours) for hours in _OFFSETS_BY_NAME.get(name, ())]
    if len(offsets) == 1:
        return timezone(offsets[0])
    if "/" in name:
        try:
            return ZoneInfo(name)
        except ZoneInfoNotFoundError, OSError:
            raise SiyaqError(f"the time zone {name} is unknown") from None
    # The other candidates cover a repeated hour, and CST written during daylight saving time.
    midyear = local_time.replace(month=7, day=1)
    for candidate in (local_time, local_time.replace(fold=1), midyear.replace(month=1), midyear):
        offset = default_zone.utcoffset(candidate)
        if offset is not None and (default_zone.tzname(candidate) == name or offset in offsets):
            return timezone(offset)
    raise SiyaqError(
        f"the time zone {name} is ambiguous or unknown: set timezone to the zone that it "
        "abbreviates, such as Asia/Shanghai for CST, or use an offset, such as +08:00"
    )


@lru_cache(maxsize=1024)
def _split_suffix(suffix: str) -> tuple[str, tzinfo | str | None]:
    zone: tzinfo | str | None = None
    if offset := _OFFSET.search(suffix):
        # Unlike in POSIX and dateutil, GMT+3 is east of Greenwich.
        duration = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        zone = timezone(duration if offset[1] == "+" else -duration)
        suffix = f"{suffix[: offset.start()]} {suffix[offset.end() :]}"
    elif name := _NAME.search(suffix):
        zone = name[0].upper() if name[0].islower() else name[0]
    return _COMMENT.sub(" ", _NAME.sub("", suffix)), zone
