"""Translation of Arabic, Chinese and typographic notation in dates into ASCII English."""

import re
import unicodedata
from typing import Any

_ARABIC_MONTHS = {
    "Jan": "يناير|كانون الثاني|جانفي",
    "Feb": "فبراير|شباط|فيفري",
    "Mar": "مارس|[آا]ذار",
    "Apr": "[أإا]بريل|نيسان|[أا]فريل",
    "May": "مايو|[أا]يار|ماي",
    "Jun": "يوني[وه]|حزيران|جوان",
    "Jul": "يولي[وه]ز?|تموز|جويلية",
    "Aug": "[أا]غسطس|[آا]ب|[أا]وت|غشت",
    "Sep": "سبتمبر|[أا]يلول|شتنبر",
    "Oct": "[أا]كتوبر|تشرين ال[أا]ول",
    "Nov": "نوفمبر|تشرين الثاني|نونبر",
    "Dec": "ديسمبر|كانون ال[أا]ول|دجنبر",
}
_CHINESE_DIGITS = str.maketrans("〇零一二两兩三四五六七八九", "0012223456789")
# The first hour of the 12 in which a time of each period lies. 晚上12:30 is on the next day.
_FIRST_HOUR_BY_PERIOD = {
    **dict.fromkeys(("凌晨", "清晨", "早上", "早晨", "上午"), 0),
    "中午": 10,
    **dict.fromkeys(("下午", "傍晚"), 12),
    "晚上": 13,
}
_PERIOD = "|".join(_FIRST_HOUR_BY_PERIOD)
_CLOCK_TIME = r"(?<![\d/.:-])(\d\d?(?::\d\d){0,2}(?:\.\d+)?)"


def expand_year(year: str) -> int:
    """Return the year, with the POSIX century (1969 to 2068) if it has 2 digits."""
    return int(year) + (0 if len(year) != 2 else 2000 if int(year) < 69 else 1900)


def translate_to_english(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        for pattern, replacement in _TRANSLATION_RULES:
            text = pattern.sub(replacement, text)
            if text.isascii():
                break
    return " ".join(text.split())


def _convert_chinese_numeral(match: re.Match[str]) -> str:
    tens, separator, units = match[0].translate(_CHINESE_DIGITS).partition("十")
    return f"{tens or 1}{units or 0}" if separator else tens


def _convert_chinese_date(match: re.Match[str]) -> str:
    year_and_month = f"{expand_year(match[1]):04}-{match[2]:0>2}"
    return f"{year_and_month}-{match[3]:0>2} " if match[3] else f"{year_and_month} "


def _convert_chinese_time(match: re.Match[str]) -> str:
    return f" {match[1]}:{'30' if match[2] else match[3] or 0:0>2}:{match[4] or 0:0>2}"


def _convert_to_24_hours(match: re.Match[str]) -> str:
    hour, first_hour = int(match["hour"]), _FIRST_HOUR_BY_PERIOD[match["period"]]
    if 0 < hour <= 12:
        hour = first_hour + (hour - first_hour) % 12
    return f" {hour:02}{match['minutes']}"


_TRANSLATION_RULES: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        # Directional marks, Arabic vowel marks and tatweel.
        ("[\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff\u061c\u064b-\u0652\u0640]", ""),
        (r"[^\D0-9]", lambda digit: str(int(digit[0]))),
        ("[\u2010-\u2013\u2212]", "-"),
        ("،", ","),
        ("[·•]", " "),
        (rf"{_CLOCK_TIME} ?(?:صباحا?|فجرا|ص)\b", r"\1 AM"),
        (rf"{_CLOCK_TIME} ?(?:مساءا?|عصرا|م)\b", r"\1 PM"),
        # The era. Between a space and a 12-hour time without AM or PM, م may instead mean PM.
        (r"(?<=\d)م\b| م\b(?! ?(?:0?[1-9]|1[01]):[\d:]+$)|ميلادي[ةه]?", " "),
        *((rf"(?<![^\W\d])(?:{names})(?![^\W\d])", name) for name, names in _ARABIC_MONTHS.items()),
        (r"\b(?:ال(?:[أا]حد|[إا]ثنين|ثلاثاء|[أا]ربعاء|خميس|جمعة|سبت|ساعة)|يوم|في)\b", " "),
        (r"\(?(?:星期|礼拜|禮拜|[周週])[一二三四五六日天]\)?|(?<=\d) ?(?:来自|來自|发布于).*", " "),
        ("[〇零一二两兩三四五六七八九十]+", _convert_chinese_numeral),
        (
            r"(?<!\d)(\d{2,4}) ?年 ?(\d\d?) ?月(?: ?(\d\d?)(?![\d:]) ?[日号號]?)?",
            _convert_chinese_date,
        ),
        (r"(?<!\d)(\d{4}) ?年$", r"\1"),
        (r"(\d\d?)[点點时時](?:(半)|(\d\d?)分?(?:(\d\d?)秒)?)?", _convert_chinese_time),
        (rf"(?P<period>{_PERIOD}) *(?P<hour>\d\d?)(?P<minutes>:[\d:]+)", _convert_to_24_hours),
        (rf"(?P<hour>\d\d?)(?P<minutes>:[\d:]+) ?(?P<period>{_PERIOD})", _convert_to_24_hours),
        (r"\(?(?:北京时间|中国标准时间)\)?(.*)", r"\1 Beijing Time"),
    ]
]
