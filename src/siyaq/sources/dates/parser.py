"""Conversion of a date column's cells to timestamps."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from dateutil import parser

from siyaq.errors import SiyaqError
from siyaq.sources.dates.order import NUMERIC_DATE, get_fields_by_order, infer_order
from siyaq.sources.dates.translation import translate_to_english
from siyaq.sources.dates.zones import resolve_zone_name, split_zone

MAX_DATE_LENGTH = 200  # characters
MIN_YEAR = 1000
HIJRI_YEARS = range(1300, 1500)  # 1882 to 2076 in the Gregorian calendar

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EXCEL_EPOCH = datetime(1899, 12, 30)
_DEFAULT_DATE = datetime(4, 1, 1)  # supplies dateutil's missing fields; its year is a leap year
_MICROSECOND = timedelta(microseconds=1)

_MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH_NUMBERS = {name: f"{number:02}" for number, name in enumerate(_MONTH_NAMES, 1)}
_TWITTER_DATE = re.compile(
    rf"\w{{3}} ({'|'.join(_MONTH_NAMES)}) (\d\d) ([\d:]{{8}}) ([+-]\d{{4}}) (\d{{4}})"
)
_MINUTES_AND_SECONDS = re.compile(r"(?<![\d:+-])\d\d?:([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?![\d:])")
_NUMBER = re.compile(r"(\d+)(?:[.,](\d*))?")
_COMPACT_FORMATS = {6: "%Y%m", 8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}  # by length
_UNIX_TIME_DECIMALS = {9: 0, 10: 0, 12: 3, 13: 3, 16: 6, 19: 9}  # by length
_HIJRI_DATE = re.compile(r"(?<![\d:.+])1[34]\d\d(?![\d:])|\.1[34]\d\d$|\d ?(?:ه|AH)\b|هجري")
_RELATIVE_DATE = re.compile(r"(?i)\b(?:ago|today|yesterday)\b|前|[今昨]天|منذ|قبل|[أا]مس|اليوم")
_NORMALIZATION_RULES: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"^\[(.*)\]$|^'(.*)", r"\1\2"),  # WhatsApp's brackets, and a spreadsheet's text prefix
        (r"(?i)(?<=\d) ?([ap])\.? ?m\b\.?", lambda match: f" {match[1].upper()}M"),
        (
            r"(?<=[\d,] )(\d\d?)\.(\d\d)(?:\.(\d\d))?(?=$| [AP]M)",  # a time with periods
            lambda match: ":".join(filter(None, match.groups())),
        ),
    ]
]


class DateParser:
    """Parses the cells of one date column.

    Args:
        timezone: The IANA time zone of dates that have no offset.
        date_order: "day-first", "month-first", "year-first", or None to infer it from the column.
        iter_cells: Reads the whole column again. It is called only if a date's order is ambiguous.
    """

    def __init__(
        self, timezone: str, date_order: str | None, iter_cells: Callable[[], Iterable[Any]]
    ):
        self.timezone = ZoneInfo(timezone)
        self.date_order = date_order
        self.iter_cells = iter_cells
        self.placeholder_count = 0

    def parse_cell(self, cell: Any) -> int | None:
        """Return microseconds since the Unix epoch, or None for an empty cell or a placeholder."""
        if isinstance(cell, datetime):
            timestamp: datetime | None = cell
        elif isinstance(cell, date):
            timestamp = datetime(cell.year, cell.month, cell.day)
        elif cell is None or not (text := str(cell).strip()):
            return None
        else:
            timestamp = self._parse_text(f"{cell:f}" if isinstance(cell, float) else text)
        # Programs use the minimum or maximum date for null, and a time zone would overflow it.
        if timestamp is None or timestamp.year in (MINYEAR, MAXYEAR):
            self.placeholder_count += 1
            return None
        if timestamp.year < HIJRI_YEARS.stop and not MIN_YEAR <= timestamp.year < HIJRI_YEARS.start:
            raise _create_date_error(str(cell), is_hijri=timestamp.year in HIJRI_YEARS)
        if timestamp.tzinfo is None:
            timestamp = timestamp.replace(tzinfo=self.timezone)
        return (timestamp - _EPOCH) // _MICROSECOND

    def _parse_text(self, original_text: str) -> datetime | None:
        try:
            if original_text[4:5] == "-" or len(original_text) == 8:
                return datetime.fromisoformat(original_text)
            if match := _TWITTER_DATE.fullmatch(original_text):  # a fast path for large exports
                month, day, time, offset, year = match.groups()
                return datetime.fromisoformat(
                    f"{year}-{_MONTH_NUMBERS[month]}-{day}T{time}{offset}"
                )
        except ValueError:
            pass
        text = original_text[:MAX_DATE_LENGTH]
        if not (text.isascii() and text.isdigit()):
            text = _normalize_text(text)
        if text.startswith("0000-00-00") or not re.search("[1-9]", text):
            return None  # a placeholder, such as N/A, unknown or 0
        try:
            if number := _NUMBER.fullmatch(text):
                return _parse_number(number[1], number[2] or "")
            return self._parse_formatted_date(text)
        except SiyaqError:
            if not _HIJRI_DATE.search(text):
                raise
        except ValueError, ArithmeticError:
            pass
        raise _create_date_error(original_text, is_hijri=bool(_HIJRI_DATE.search(text)))

    def _parse_formatted_date(self, text: str) -> datetime:
        text, zone = split_zone(NUMERIC_DATE.sub(self._convert_to_iso, text, count=1))
        try:
            timestamp = datetime.fromisoformat(text)
        except ValueError:
            timestamp = _parse_free_form(text, is_year_first=self.date_order == "year-first")
        if isinstance(zone, str):
            zone = resolve_zone_name(zone, timestamp.replace(tzinfo=None), self.timezone)
        return timestamp.replace(tzinfo=zone) if zone else timestamp

    def _convert_to_iso(self, match: re.Match[str]) -> str:
        fields_by_order = get_fields_by_order(match)
        if not fields_by_order:
            raise ValueError(match[0])
        if len(fields_by_order) == 1:
            self.date_order = self.date_order or next(iter(fields_by_order))
        elif len(distinct_fields := set(fields_by_order.values())) == 1:
            return date(*distinct_fields.pop()).isoformat()
        self.date_order = self.date_order or infer_order(match, self._iter_numeric_dates())
        if self.date_order not in fields_by_order:
            raise SiyaqError(
                f"{match[0]!r} is not {self.date_order}, the order of source.date_order or of "
                "the column's other dates"
            )
        return date(*fields_by_order[self.date_order]).isoformat()

    def _iter_numeric_dates(self) -> Iterator[re.Match[str]]:
        for cell in self.iter_cells():
            text = _normalize_text(cell[:MAX_DATE_LENGTH]) if isinstance(cell, str) else ""
            if match := NUMERIC_DATE.search(text):
                yield match


def _normalize_text(text: str) -> str:
    text = translate_to_english(text)
    for pattern, replacement in _NORMALIZATION_RULES:
        text = pattern.sub(replacement, text)
    return text


def _parse_number(digits: str, decimals: str) -> datetime:
    """Parse a year, an Excel serial date, a compact date or a Unix time, by its integer part."""
    length = len(digits)
    if length == 4 and not decimals.strip("0"):
        return datetime(int(digits), 1, 1)
    if length == 5:
        return _EXCEL_EPOCH + timedelta(seconds=round(float(f"{digits}.{decimals}") * 86400))
    if length in _COMPACT_FORMATS and ("10" <= digits[:2] <= "20" or digits[:4] == "9999"):
        return datetime.strptime(digits, _COMPACT_FORMATS[length])
    if length in _UNIX_TIME_DECIMALS:
        microsecond_length = length - _UNIX_TIME_DECIMALS[length] + 6
        return _EPOCH + int(f"{digits}{decimals}000000"[:microsecond_length]) * _MICROSECOND
    raise ValueError(digits)


def _parse_free_form(text: str, is_year_first: bool) -> datetime:
    """Parse with dateutil. It is slow, so results are cached per hour, and minutes added after."""
    if re.match(r"\d{4}\D(1[3-9]|[23]\d)\D", text):  # dateutil accepts 2024-13-05 as 13 May
        raise ValueError(text)
    if match := _MINUTES_AND_SECONDS.search(text):
        text = f"{text[: match.start(1)]}00{text[match.end() :]}"
        remainder = timedelta(minutes=int(match[1]), seconds=float(match[2] or 0))
    else:
        remainder = timedelta()
    if " 24:00" in text:
        text, remainder = text.replace(" 24:00", " 00:00"), remainder + timedelta(days=1)
    return _parse_with_dateutil(text, is_year_first) + remainder


@lru_cache(maxsize=100_000)
def _parse_with_dateutil(text: str, is_year_first: bool) -> datetime:
    # With a 4-digit year, the order is not in doubt.
    is_year_first = is_year_first and not re.search(r"\d{4}", text)
    timestamp = parser.parse(
        text, default=_DEFAULT_DATE, yearfirst=is_year_first, tzinfos=_reject_zone
    )
    if timestamp.year == _DEFAULT_DATE.year:
        raise ValueError(text)
    return timestamp


def _reject_zone(name: str | None, offset_seconds: int | None) -> None:
    """Raise for a zone that `split_zone` did not recognize, of which dateutil may flip the sign."""
    if name is not None or offset_seconds is not None:
        raise ValueError(name)


def _create_date_error(text: str, is_hijri: bool) -> SiyaqError:
    if is_hijri:
        cause = "is a Hijri date. Convert it to the Gregorian calendar"
    elif _RELATIVE_DATE.search(text[:MAX_DATE_LENGTH]):
        cause = "is not a date, but relative to an unknown time of collection. Correct it"
    else:
        cause = "is not a date, or has no year. Correct it"
    return SiyaqError(f"{text[:60]!r} {cause}, or set source.date to null to ignore dates")
