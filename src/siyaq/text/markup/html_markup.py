"""HTML tags and entities.

An HTML parser does not fit, because most posts are not HTML: it would drop `<String>` from
`List<String>`, and tickers such as `<DAL>`.
"""

import html
import re
from html.entities import html5

from siyaq.text.markup.escapes import decode_code_points
from siyaq.text.markup.rule import PARAGRAPH_BREAK, Rule

_BLOCK_ELEMENTS = (
    "article|aside|blockquote|body|br|caption|center|dd|details|div|dl|dt|figcaption|figure|footer"
    "|h1|h2|h3|h4|h5|h6|head|header|hr|html|li|main|nav|ol|p|pre|section|summary|table|tbody|td"
    "|tfoot|th|thead|title|tr|ul"
)
_INLINE_ELEMENTS = (
    "a|abbr|b|bdi|bdo|big|cite|code|del|em|font|i|ins|kbd|mark|q|s|small|span|strike|strong|sub"
    "|sup|tt|u|wbr"
)
_ELEMENTS = f"{_BLOCK_ELEMENTS}|{_INLINE_ELEMENTS}|iframe|img|noscript|script|style"
# Any other element, such as an image, separates words.
_TEXT_BY_ELEMENT = {
    **dict.fromkeys(_BLOCK_ELEMENTS.split("|"), PARAGRAPH_BREAK),
    **dict.fromkeys(_INLINE_ELEMENTS.split("|"), ""),
}
_NAME = r"[a-zA-Z][a-zA-Z0-9:_-]{0,40}+"
_ATTRIBUTES = r"""(?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+){0,200}+"""
# Each scan stops at the next opening delimiter, so that unclosed ones take linear time.
_HIDDEN = (
    r"(?i:(?P<hidden>script|style)\b[^<>]*+>(?:[^<]++|<(?!/?(?P=hidden)))*+</(?P=hidden)\s*>"
    r"|!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->|(?:!doctype|\?xml)[^<>]*+>|!\[CDATA\[)"
)
# An opening tag needs a known name in 1 letter case, a slash, or a quoted attribute.
_TAG_START = (
    rf"(?:{_ELEMENTS}|{_ELEMENTS.upper()}|Br)\s*+>|/{_NAME}\s*+>|{_NAME}\s*+/>"
    rf"|(?i:{_ELEMENTS})\s++{_NAME}\s*+=|{_NAME}(?:\s++{_NAME}){{1,4}}+\s*+=\s*+[\"']|o:p>"
    r"|(?:blockquote|details|div|span|table|td)\s++(?:expandable|hidden|nowrap|open)>"
)
# Weibo and X write an emoticon or emoji as an image, with its text in `alt`.
_EMOTICON_ALT = re.compile(
    r"""\salt=["']?(\[\w{1,8}\]|[\u2600-\u27bf\U0001f000-\U0001faff][^\w\s"'>]{0,9})"""
)


def _render_tag(match: re.Match[str]) -> str:
    element = (match["element"] or "").lower()
    if element == "img" and (alt := _EMOTICON_ALT.search(match[0])):
        return alt[1]
    return _TEXT_BY_ELEMENT.get(element, " ")


def _decode_entity(match: re.Match[str]) -> str | None:
    if match["high"]:
        return decode_code_points([int(match["high"]), int(match["low"])])
    if match["name"] and match["name"] not in html5:
        return None  # `html.unescape` would decode a prefix: the `&not` of `&notes;`
    return html.unescape(match[0]).replace("\xa0", " ")


TAG_RULE = Rule(
    ("<",),
    re.compile(rf"<(?:{_HIDDEN}|(?={_TAG_START})/?(?P<element>{_NAME}){_ATTRIBUTES}>)"),
    _render_tag,
)
ENTITY_RULE = Rule(
    ("&",),
    re.compile(
        r"&(?:#(?P<high>5[56][0-9]{3});&#(?P<low>5[67][0-9]{3});"
        r"|#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|(?P<name>[a-zA-Z][a-zA-Z0-9]{1,30};)"
        r"|(?:amp|gt|lt|nbsp|quot)(?![\w=]))"
    ),
    _decode_entity,
)
