from datetime import UTC, datetime, timedelta

import pytest
from sources.helpers import get_error_message, read_column

from siyaq.sources import documents
from siyaq.sources.dates import DateParser


@pytest.fixture
def write_dates(write_file):
    return lambda *dates: write_file(
        "a.tsv", "text\tdate\n" + "".join(f"a\t{date}\n" for date in dates)
    )


def make_march_date(day=5, hour=0):
    return datetime(2024, 3, day, hour, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            (day, make_march_date())
            for day in [
                "2024-03-05",
                "2024/3/5",
                "20240305",
                "5 March 2024",
                "Mar 5th, 2024",
                "05-MAR-24",
                "45356",
                "٥ مارس ٢٠٢٤",
                "الثلاثاء، 5 آذار 2024",
                "2024年3月5日",
            ]
        ),
        *(
            (timestamp, make_march_date(hour=7))
            for timestamp in [
                "2024-03-05T10:00:00+03:00",
                "2024-03-05T07:00:00.000Z",
                "2024-03-05 07:00:00 UTC",
                "Tue Mar 05 07:00:00 +0000 2024",
                "Tue Mar 05 2024 10:00:00 GMT+0300 (Arabian Standard Time)",
                "Tue, 05 Mar 2024 02:00:00 EST",
                "5 March 2024 10:00 GMT+3",
                "March 5, 2024 7:00 AM",
                "1709622000",
                "1709622000000",
                "45356.291666667",
            ]
        ),
        ("2024/3/5 下午7:00", make_march_date(hour=19)),
        ("5 Mar 2024 12:15:30.5 AM -03:30", datetime(2024, 3, 5, 3, 45, 30, 500_000, UTC)),
        ("March 2024", make_march_date(1)),
        ("2024-03", make_march_date(1)),
        *(
            (placeholder, None)
            for placeholder in ["", "0000-00-00", "0000-00-00 00:00:00", "N/A", "NULL"]
        ),
    ],
)
def test_date_parser_accepts_format(write_dates, text, expected):
    assert read_column(write_dates(text), "date") == [expected]


def test_timezone_applies_only_to_dates_without_offset(write_dates):
    path = write_dates("2024-03-05 10:00", "2024-03-05T10:00Z")
    assert read_column(path, "date", timezone="Asia/Riyadh") == [
        make_march_date(hour=7),
        make_march_date(hour=10),
    ]


def test_date_order_is_inferred_from_any_row(write_dates, monkeypatch):
    monkeypatch.setattr(documents, "ROWS_PER_BATCH", 2)
    days = ["05/03/2024", "5.3.24 07:00", "03/03/2024", "25/03/2024"]
    assert read_column(write_dates(*days), "date") == [
        make_march_date(),
        make_march_date(hour=7),
        make_march_date(3),
        make_march_date(25),
    ]
    assert read_column(write_dates("3/5/2024", "3/25/2024"), "date") == [
        make_march_date(),
        make_march_date(25),
    ]


def test_ambiguous_date_order_requires_setting(write_dates):
    path = write_dates("05/03/2024", "06/03/2024")
    assert "set source.date_order" in get_error_message(path)
    assert read_column(path, "date", date_order="day-first") == [
        make_march_date(5),
        make_march_date(6),
    ]
    assert "line 3: '03/25/2024' is not day-first" in get_error_message(
        write_dates("25/03/2024", "03/25/2024")
    )


@pytest.mark.parametrize(
    "text", ["2024-02-30", "2024-13-05", "31/31/2024", "5 March", "10:30", "12", "3 days ago"]
)
def test_date_parser_rejects_invalid_date(write_dates, text):
    assert f"line 3: {text!r} is not a date" in get_error_message(write_dates("2024-03-05", text))
    assert len(read_column(write_dates(text), "text", date=None)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "24年3月5日 22:00",
        "2024年3月5日 星期二 晚上10:00",
        "2024年03月05日（周二）22时00分",
        "二〇二四年三月五日晚上十点",
        "２０２４／３／５　２２：００",
        "2024/3/5 10:00 下午",
        "2024年03月05日 22:00 来自 iPhone 15",
        "24-3-5 22:00",
        "Tue Mar 05 22:00:00 +0800 2024",
        "Tue Mar 05 22:00:00 CST 2024",
        "Tue Mar 5 17:00:00 2024 +0300",
        "2024-03-05 22:00:00 CST",
        "2024-03-05 22:00:00 China Standard Time",
        "2024-03-05 17:00:00 AST+03:00",
        "2024-03-05 09:00:00 (EST)",
        "2024-03-05 09:00:00 (Eastern Standard Time)",
        "Tue, 05 Mar 2024 09:00:00 -0500 (EST)",
        "2024-03-05 14:00:00 +0000 UTC",
        "2024-03-05 19:30:00.000000000 +0530 IST",
        "2024-03-05 17:00:00 (UTC+03:00)",
        "2024-03-05T17:00:00+03:00[Asia/Riyadh]",
        "2024-03-05 09:00 America/New_York",
        "2:00 PM UTC · Mar 5, 2024",
        "5 MARCH 2024 AT 9 AM EST",
        "5 March 2024 9 a.m. -05:00",
        "2024/03/05T140000Z",
        "5 مارس 2024م 22:00",
        "5 مارس 2024 م، الساعة 10:00 مساءً",
        "[05.03.24, 22:00:00]",
        "1709647200",
        "1709647200.000",
        "1709647200000",
        "1709647200000000000",
    ],
)
def test_date_parser_reads_zones_and_platform_formats(write_dates, text):
    assert read_column(write_dates(text), "date", timezone="Asia/Shanghai") == [
        make_march_date(hour=14)
    ]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Wed Oct 10 20:19:24 +0000 2018", datetime(2018, 10, 10, 20, 19, 24)),
        (1709622000, datetime(2024, 3, 5, 7)),
        (1709622000.25, datetime(2024, 3, 5, 7, 0, 0, 250_000)),
        (1709622000123, datetime(2024, 3, 5, 7, 0, 0, 123_000)),
        (1.709622e18, datetime(2024, 3, 5, 7)),
        (946684800000, datetime(2000, 1, 1)),
        ("5 مارس 2024م", datetime(2024, 3, 5)),
        ("24年3月5日", datetime(2024, 3, 5)),
        ("2024年3月5日 星期二 晚上8:00", datetime(2024, 3, 5, 20)),
        ("2024年3月5日 凌晨12:30", datetime(2024, 3, 5, 0, 30)),
        ("2024年3月5日 中午12:30", datetime(2024, 3, 5, 12, 30)),
        ("2024年3月5日 中午1点半", datetime(2024, 3, 5, 13, 30)),
        ("2024年3月5日 晚上12:30", datetime(2024, 3, 6, 0, 30)),
        ("05.03.24, 22:00:15", datetime(2024, 3, 5, 22, 0, 15)),
    ],
)
def test_date_parser_reads_cell(cell, expected):
    microseconds = DateParser("UTC", None, lambda: [cell]).parse_cell(cell)
    assert datetime(1970, 1, 1) + timedelta(microseconds=microseconds) == expected


@pytest.mark.parametrize(
    "dates",
    [
        ["3/5/24, 10:00\u202fPM", "3/25/24, 9:00\u202fAM"],
        ["05/03/24, 10:00\u202fp.\xa0m.", "25/03/24, 9:00\u202fa.\xa0m."],
        ["٥\u200f/٣\u200f/٢٠٢٤، ١٠:٠٠ م", "٢٥\u200f/٣\u200f/٢٠٢٤، ٩:٠٠ ص"],
        ["05/03/2024 22.00", "25/03/2024 09.00"],
        ["24/03/05 22:00", "24/3/25 9:00", "24/3/5"],
    ],
)
def test_date_parser_reads_phone_formats(write_dates, dates):
    assert read_column(write_dates(*dates), "date")[:2] == [
        make_march_date(5, 22),
        make_march_date(25, 9),
    ]


def test_two_digit_years_require_evidence_of_order(write_dates):
    path = write_dates("24/03/05", "24/03/06")
    assert "date_order to day-first or year-first" in get_error_message(path)
    assert read_column(path, "date", date_order="year-first") == [
        make_march_date(5),
        make_march_date(6),
    ]
    for template in ("24/03/{:02}", "{:02}/03/24", "03/{:02}/24"):
        path = write_dates(*map(template.format, range(1, 21)))
        assert read_column(path, "date") == list(map(make_march_date, range(1, 21)))


@pytest.mark.parametrize(
    ("timezone", "text", "expected"),
    [
        ("America/Chicago", "2024-07-01 10:00 CST", datetime(2024, 7, 1, 16, tzinfo=UTC)),
        ("Asia/Riyadh", "2024-03-05 10:00 AST", make_march_date(hour=7)),
        ("Asia/Jakarta", "2024-03-05 10:00 WIB", make_march_date(hour=3)),
    ],
)
def test_timezone_resolves_ambiguous_abbreviation(write_dates, timezone, text, expected):
    assert read_column(write_dates(text), "date", timezone=timezone) == [expected]
    assert "is ambiguous or unknown: set timezone" in get_error_message(write_dates(text))


@pytest.mark.parametrize(
    "text",
    [
        "1445/08/24",
        "1445-02-30",
        "24/08/1445",
        "14450824",
        "1445",
        "٢٤ شعبان ١٤٤٥هـ",
        "1445/8/24 AH",
    ],
)
def test_date_parser_rejects_hijri_date(write_dates, text):
    assert f"line 2: {text!r} is a Hijri date" in get_error_message(write_dates(text))


@pytest.mark.parametrize(
    "text", ["5分钟前", "今天 15:00", "03月05日 15:00", "03-05 15:00", "113年3月5日", "240305"]
)
def test_date_parser_rejects_date_without_gregorian_year(write_dates, text):
    assert f"{text!r} is not a date" in get_error_message(write_dates(text))
