"""WhatsApp's exported chats, from Android and iOS."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from siyaq.errors import SiyaqError
from siyaq.io.files import MAX_TEXT_LENGTH
from siyaq.sources.layouts.layout import SkipReason
from siyaq.sources.readers.plain_text import read_source_lines
from siyaq.sources.settings import Source
from siyaq.sources.table import NumberedRows, Table

_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\u2068\u2069\ufeff"
_MARKS = f"[{_DIRECTION_MARKS}]*"
_AM = r"a\.?\s?m\.?|ص|上午|凌晨|清晨|早上|半夜|午前|오전|vorm\.|ÖÖ"
_PM = r"p\.?\s?m\.?|م|下午|中午|傍晚|晚上|午後|오후|nachm\.|ÖS"
_MESSAGE_START = re.compile(
    rf"{_MARKS}(?P<bracket>\[)?{_MARKS}"
    rf"(?P<first>\d{{1,4}}){_MARKS}(?P<separator>[./-]) ?(?P<second>\d\d?){_MARKS}[./-] ?"
    rf"(?P<third>\d{{1,4}})\.?{_MARKS}(?P<comma>[,،]?)\s(?:(?:klo|kl\.|à|um)\s)?{_MARKS}"
    rf"(?:(?P<prefix>{_AM}|{_PM})\s?)?(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<seconds>\d\d))?"
    rf"(?:\s?(?P<suffix>{_AM}|{_PM}))?{_MARKS}(?(bracket)\]|\s[-–])\s",
    re.IGNORECASE,
)
# A quotation mark before the colon belongs to a service message, such as a change of subject.
_SENDER = re.compile(r'([^\n"“«„]{1,100}?):(?:[ \xa0]|$|(?=\n))')
_DELETION = re.compile(
    r"(?:This message was deleted|You deleted this message|تم حذف هذه الرسالة|لقد حذفت هذه الرسالة"
    r"|(?:此|这条|這則|該)(?:消息|信息|訊息)已被?(?:删除|刪除)|[你您]已?(?:删除|刪除)了?(?:此|这条)(?:消息|訊息)"
    r"|Se eliminó este mensaje|Eliminaste este mensaje|Diese Nachricht wurde gelöscht"
    r"|Du hast diese Nachricht gelöscht|Ce message a été supprimé|Vous avez supprimé ce message"
    r"|Mensagem apagada)[.。]?"
)
_PLACEHOLDER = re.compile(
    r"\A(?:null|(?:image|video|audio|sticker|GIF|document) omitted)\Z"
    rf"|\A{_MARKS}(?:<(?![A-Za-z]+>)[^\W\d_][^<>\n]{{3,99}}>"  # <Media omitted>, in any language
    r"|[^\n]{0,200}\.\w{3,4} \((?:file attached|الملف مرفق)\)"
    r"|[A-Z]{3}-\d{8}-WA\d+\.\w+ \([^()\n]{1,40}\))$"
    r"|\u200e(?:<[^<>\n]{1,200}>|\w{1,20} omitted)\Z|<This message was edited>\Z"
    r"|<تم تعديل هذه الرسالة>\Z",
    re.MULTILINE,
)


def is_whatsapp_chat(first_lines: Sequence[str]) -> bool:
    """Return whether these non-blank lines start with a timestamp, and include a sender."""
    matches = list(map(_MESSAGE_START.match, first_lines))
    return bool(matches and matches[0]) and any(
        match and _SENDER.match(match.string, match.end()) for match in matches
    )


def read_whatsapp_table(path: Path, source: Source) -> Table:
    """Return a table with 1 row per message that a participant wrote."""
    skipped_counts: Counter[str] = Counter()

    def iter_rows(column_indices: Sequence[int]) -> NumberedRows:
        date_order = source.get("date_order") or _find_date_order(read_source_lines(path, source))
        for line_number, start, content in _iter_messages(path, read_source_lines(path, source)):
            sender = _SENDER.match(content)
            body = content[sender.end() :] if sender else ""
            text = _PLACEHOLDER.sub("", body).strip()
            if _DELETION.fullmatch(body.strip(_DIRECTION_MARKS)):
                skipped_counts[SkipReason.DELETION] += 1
            elif sender and not text.strip(_DIRECTION_MARKS):
                skipped_counts[SkipReason.NO_TEXT] += 1
            # iOS gives its own messages a sender, and starts them with a left-to-right mark.
            elif not sender or (start["bracket"] and text.startswith("\u200e")):
                skipped_counts[SkipReason.SERVICE_MESSAGE] += 1
            else:
                author = sender[1].strip(f"{_DIRECTION_MARKS}~ \u202f")
                cells = [text, _format_timestamp(start, date_order), author]
                yield line_number, [cells[index] for index in column_indices]

    return Table(
        str(path),
        ["text", "date", "author"],
        iter_rows,
        "line",
        layout_name="WhatsApp chat",
        default_columns={"author": [2]},
        skipped_counts=skipped_counts,
    )


def _iter_messages(path: Path, lines: Iterable[str]) -> Iterator[tuple[int, re.Match[str], str]]:
    """Yield each message's line number, timestamp, and content with its continuation lines."""
    start, start_line_number, length = None, 0, 0
    parts: list[str] = []
    for line_number, line in enumerate(lines, 1):
        match = _MESSAGE_START.match(line)
        # A timestamp in the other system's style was pasted into a message.
        if match and (not start or match["bracket"] == start["bracket"]):
            if start:
                yield start_line_number, start, "\n".join(parts).rstrip()
            start, start_line_number, length, parts = match, line_number, 0, []
            line = line[match.end() :]
        elif not start and not line.isspace():
            raise SiyaqError(f"{path}, line {line_number} does not start with a WhatsApp timestamp")
        parts.append(line.rstrip("\r\n"))
        if (length := length + len(line)) > MAX_TEXT_LENGTH:
            raise SiyaqError(
                f"{path}, line {start_line_number}: a text has more than {MAX_TEXT_LENGTH:,} "
                "characters"
            )
    if start:
        yield start_line_number, start, "\n".join(parts).rstrip()


def _find_date_order(lines: Iterable[str]) -> str | None:
    """Return the order that the first unambiguous date implies. Service messages count too."""
    for start in filter(None, map(_MESSAGE_START.match, lines)):
        if (first := int(start["first"])) > 12:
            return "day-first" if first <= 31 else None
        if int(start["second"]) > 12:
            return "month-first"
    return None


def _format_timestamp(start: re.Match[str], date_order: str | None) -> str:
    """Return the time in 24-hour form, after a date that is in ISO form if its order is known."""
    hour = int(start["hour"])
    if period := start["prefix"] or start["suffix"]:
        is_pm = re.fullmatch(_PM, period, re.IGNORECASE) and (period, hour) != ("中午", 11)
        hour = hour % 12 + (12 if is_pm else 0)
    time = f"{hour:02}:{int(start['minute']):02}:{int(start['seconds'] or 0):02}"
    first, second, third = (int(start[name]) for name in ("first", "second", "third"))
    if first > 31 or date_order == "year-first":
        return f"{first if first > 99 else 2000 + first}-{second:02}-{third:02} {time}"
    year = third if third > 99 else 2000 + third
    is_arabic = start["comma"] == "،" or period in ("ص", "م") or not start["first"].isascii()
    # Every locale that writes dots or Arabic puts the day first.
    if date_order == "day-first" or (not date_order and (start["separator"] == "." or is_arabic)):
        return f"{year}-{second:02}-{first:02} {time}"
    if date_order == "month-first":
        return f"{year}-{first:02}-{second:02} {time}"
    return f"{first}/{second}/{year} {time}"
