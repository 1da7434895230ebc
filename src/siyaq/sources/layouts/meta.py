"""Facebook's and Instagram's "Download your information" files, which have no ids."""

import re
from dataclasses import replace
from typing import Any

from siyaq.sources.fields import Record, get_first_field
from siyaq.sources.layouts.layout import Layout, SkipReason

_FACEBOOK_CONTAINERS = (
    *("comments", "comments_v2", "group_comments_v2"),
    *("status_updates", "status_updates_v2", "group_posts_v2"),
)
_INSTAGRAM_MEDIA_CONTAINERS = ("ig_stories", "ig_reels_media", "ig_archived_post_media")
_INSTAGRAM_COMMENT_CONTAINERS = (
    *("comments_media_comments", "comments_reels_comments", "comments_story_comments"),
)
# These have the fields of a message that a participant wrote.
_GENERATED_MESSAGE = re.compile(
    r"Liked a message|(?:.{1,60} r|R)eacted \S{1,30} to your message ?"
    r"|.{1,60} sent (?:an attachment|a photo|a link|a sticker|a voice message)\."
    r"|You are now connected on Messenger\.?",
    re.ASCII,
)


def _repair_encoding(value: Any) -> Any:
    """Decode a string in which each UTF-8 byte was written as 1 character."""
    if type(value) is not str:
        return value
    try:
        return value.encode("latin-1").decode()
    except UnicodeError:  # the string is already correct
        return value


def _get_message_skip_reason(message: Record) -> SkipReason | None:
    if message.get("is_unsent") or message.get("isUnsent"):
        return SkipReason.DELETION
    if (
        message.get("type") in ("Call", "Subscribe", "Unsubscribe")
        or "call_duration" in message
        or "users" in message
        or _GENERATED_MESSAGE.fullmatch(str(message.get("content")))
    ):
        return SkipReason.SERVICE_MESSAGE
    return None


def _list_labelled_values(comment: Record) -> list[Any]:
    """Return the entries of `string_map_data`, whose keys are in the account's language."""
    entries = comment.get("string_map_data")
    return list(entries.values()) if type(entries) is dict else []


def _get_localized_comment(comment: Record) -> Any:
    """Return the first entry's value, which is the comment in a file that is not in English."""
    entries = _list_labelled_values(comment)
    is_english = get_first_field(comment, "string_map_data.Media Owner") is not None
    return None if is_english else get_first_field(entries[:1], "value")


_MESSAGES = Layout(
    "facebook",
    "Facebook or Instagram messages",
    signatures=("messages.sender_name, messages.timestamp_ms", "messages.senderName, threadName"),
    containers=("messages",),
    text=("content", "text"),
    date=("timestamp_ms", "timestamp"),
    author=("sender_name", "senderName"),
    get_skip_reason=_get_message_skip_reason,
    repair_cell=_repair_encoding,
)
LAYOUTS = (
    _MESSAGES,
    replace(_MESSAGES, format="instagram"),
    Layout(
        "facebook",
        "Facebook posts and comments",
        signatures=(
            "timestamp, data.post",
            "timestamp, data.comment.comment",
            "timestamp, attachments.data.media",
            *(f"{key}.timestamp, {key}.data" for key in _FACEBOOK_CONTAINERS),
        ),
        containers=_FACEBOOK_CONTAINERS,
        text=("data.post", "data.comment.comment", "attachments.data.media.description"),
        date=("timestamp",),
        author=("data.comment.author",),
        repair_cell=_repair_encoding,
    ),
    Layout(
        "instagram",
        "Instagram posts",
        signatures=("media.uri, media.creation_timestamp", *_INSTAGRAM_MEDIA_CONTAINERS),
        containers=_INSTAGRAM_MEDIA_CONTAINERS,
        text=("title", "media.title"),
        date=("creation_timestamp", "media.creation_timestamp"),
        repair_cell=_repair_encoding,
    ),
    Layout(
        "instagram",
        "Instagram comments",
        signatures=(
            "string_map_data.Comment",
            "string_map_data, media_list_data",
            *_INSTAGRAM_COMMENT_CONTAINERS,
        ),
        containers=_INSTAGRAM_COMMENT_CONTAINERS,
        text=(
            "string_map_data.Comment.value",
            "string_list_data.value",
            _get_localized_comment,
        ),
        date=(
            "string_list_data.timestamp",
            lambda comment: get_first_field(_list_labelled_values(comment)[::-1], "timestamp"),
        ),
        repair_cell=_repair_encoding,
    ),
)
