"""The text that a platform substitutes for a deleted post or an omitted attachment."""

import re

from siyaq.text.markup.rule import Rule

_MAX_NOTICE_LENGTH = 250
_BRACKETED = (
    r"\[ ?(?i:(?:comment |post |message )?(?:deleted|removed)(?: by [a-z ]{1,20})?|unavailable"
    r"|已删除|محذوف) ?\]"
)
_NOTICE = re.compile(
    r"[\s\u200e\u200f]*+(?i:"
    r"(?:this (?:comment|message|post|tweet) (?:was|has been|is) (?:deleted|removed|unavailable)"
    r"(?: by (?:the |a |an )?(?:post |tweet )?(?:admin|author|moderator|user))?"
    r"|you deleted this message|this content isn['’]t available right now)\.?(?: learn more)?"
    r"|<media omitted>|(?:audio|gif|image|sticker|video) omitted"
    r"|(?:تم حذف (?:هذه الرسالة|هذه التغريدة|هذا المنشور|هذا التعليق)|هذه التغريدة غير متاحة)\.?"
    r"|<تم استبعاد الوسائط>"
    r"|(?:抱歉，)?[此该](?:微博|评论|内容)(?:已被(?:作者)?删除|已不可见)(?:[。，]查看帮助.*|。)?"
    r"|抱歉，(?:作者已设置仅展示半年内微博|由于作者设置，你暂时没有这条微博的查看权限).*"
    r")[\s\u200e\u200f]*+"
)

# On its own line, or last: a title often outlives its deleted body.
RULES = (Rule(("[",), re.compile(rf"{_BRACKETED}(?=[ \t]*+(?:[\r\n]|\Z|{_BRACKETED}))")),)


def is_notice(text: str) -> bool:
    """Return whether the whole of `text` is a notice such as "This message was deleted"."""
    return len(text) <= _MAX_NOTICE_LENGTH and _NOTICE.fullmatch(text) is not None


def has_placeholder(text: str) -> bool:
    """Return whether the raw `text` is a notice, or contains a placeholder such as `[deleted]`."""
    return is_notice(text) or re.search(_BRACKETED, text) is not None
