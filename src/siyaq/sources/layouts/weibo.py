"""Weibo: the JSON of its APIs, and the tables and JSON of crawlers."""

from collections.abc import Iterator
from typing import Any

from siyaq.sources.fields import PARENT_KEY, Record, get_first_field, list_objects
from siyaq.sources.layouts.layout import Layout

_TIMEZONE = "Asia/Shanghai"
_TEXT_FIELDS = (
    *("longText.longTextContent", "longTextContent", "text_raw", "text", "content"),
    *("微博正文", "微博内容", "博文内容", "正文", "内容"),
)
_AUTHOR_COLUMNS = ("用户昵称", "发布者昵称", "博主昵称", "用户名", "昵称", "发布者", "用户id")
_REPOST_PLACEHOLDERS = (None, "转发微博", "转发微博。", "轉發微博", "Repost")


def _get_text(post: Record) -> Any:
    """Return the post's text, or that of the original if it is a repost without a comment."""
    text = get_first_field(post, *_TEXT_FIELDS)
    if text not in _REPOST_PLACEHOLDERS:
        return text
    original = get_first_field(post, "retweeted_status", "retweet")
    return get_first_field(original, *_TEXT_FIELDS) or post.get("源微博正文") or text


def _expand_comments(post: Record) -> Iterator[Record]:
    comments = list_objects(post, "comments")
    if not comments or "id" in post:
        yield post
    yield from comments


LAYOUTS = (
    Layout(
        "weibo",
        "Weibo comments",
        signatures=[f"评论内容, {name}" for name in ("评论id", "微博id", "评论时间", "发布时间")],
        text=("评论内容",),
        id=("评论id", "id"),
        date=("评论时间", "发布时间"),
        author=("评论用户名", "评论者昵称", "评论者", *_AUTHOR_COLUMNS),
        timezone=_TIMEZONE,
    ),
    Layout(
        "weibo",
        "Weibo posts",
        signatures=(
            *("微博正文", "微博内容", "博文内容", "正文, bid", "正文, 转发数", "内容, 转发数"),
            *(f"text, created_at, {key}" for key in ("idstr", "mid", "bid", "attitudes_count")),
            *("text_raw, created_at", "text, text_raw", "content, mblogid"),
            *("statuses.idstr", "statuses.mid", "comments.idstr", "weibo.id"),
            *("data.text_raw", "data.list.text_raw", "data.data.mid", "data.mid"),
            *("data.cards.mblog", "data.cards.card_group.mblog"),
        ),
        containers=(
            *("statuses", "weibo", "data", "data.list", "data.data"),
            *("data.cards.mblog", "data.cards.card_group.mblog"),
        ),
        create_expander=lambda _: _expand_comments,
        text=(_get_text,),
        id=("idstr", "id", "微博id", "mid", "_id", "bid"),
        date=("created_at", "publish_time", "完整日期", "发布时间", "日期", "时间"),
        author=(
            *("user.screen_name", "user.nick_name", "screen_name", *_AUTHOR_COLUMNS),
            *(f"{PARENT_KEY}.user.screen_name", f"{PARENT_KEY}.user.nickname"),
        ),
        timezone=_TIMEZONE,
    ),
)
