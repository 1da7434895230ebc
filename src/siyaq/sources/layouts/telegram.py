"""Telegram Desktop's result.json, for one chat or a whole account."""

from dataclasses import replace
from typing import Any

from siyaq.sources.fields import PARENT_KEY, Record, get_first_field
from siyaq.sources.layouts.layout import Layout, SkipReason

_CHAT_FIELDS = (f"{PARENT_KEY}.id", f"{PARENT_KEY}.name")


def _get_text(message: Record) -> Any:
    """Return the text, which is a list of strings and entities if any of it is formatted."""
    text = message.get("text")
    if type(text) is not list:
        return text
    parts = (part.get("text") if type(part) is dict else part for part in text)
    return "".join(map(str, filter(None, parts)))


def _get_qualified_id(message: Record) -> str | None:
    chat_id = get_first_field(message, *_CHAT_FIELDS) or ""
    return f"{chat_id}/{message['id']}" if "id" in message else None


def _get_skip_reason(message: Record) -> SkipReason | None:
    return SkipReason.SERVICE_MESSAGE if message.get("type") == "service" else None


_CHAT = Layout(
    "telegram",
    "Telegram chat",
    signatures=("messages.id, messages.type, messages.date",),
    containers=("messages",),
    text=(_get_text,),
    id=("id",),
    id_scope=_CHAT_FIELDS,
    date=("date_unixtime", "date"),  # `date` is in the exporting computer's time zone
    author=("from", "from_id"),
    get_skip_reason=_get_skip_reason,
)
LAYOUTS = (
    _CHAT,
    replace(
        _CHAT,
        name="Telegram account",
        signatures=("chats.list.messages", "left_chats.list.messages"),
        containers=("chats.list.messages", "left_chats.list.messages"),
        id=(_get_qualified_id,),
        id_scope=(),
    ),
)
