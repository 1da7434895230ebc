"""Mastodon: the API's statuses, and outbox.json of an account's archive."""

from siyaq.sources.fields import Record, get_field
from siyaq.sources.layouts.layout import Layout, SkipReason, join_paragraphs

_STATUS_CONTAINERS = ("statuses", "ancestors", "descendants")


def _get_status_text(status: Record) -> str:
    original = status["reblog"] if type(status.get("reblog")) is dict else status
    return join_paragraphs(original.get("spoiler_text"), original.get("content"))


def _get_activity_text(activity: Record) -> str:
    return join_paragraphs(*(get_field(activity, f"object.{k}") for k in ("summary", "content")))


def _get_activity_skip_reason(activity: Record) -> SkipReason | None:
    return SkipReason.DELETION if activity.get("type") == "Delete" else None


LAYOUTS = (
    Layout(
        "mastodon",
        "Mastodon statuses",
        signatures=(
            "content, account.acct",
            "content, account.username",
            "content, spoiler_text",
            "content, reblogs_count",
            *(f"{key}.content, {key}.account" for key in _STATUS_CONTAINERS),
        ),
        containers=_STATUS_CONTAINERS,
        text=(_get_status_text,),
        id=("id",),
        date=("created_at",),
        author=("account.acct", "account.username"),
        ignores_language=True,  # it defaults to the language of the author's interface
    ),
    Layout(
        "mastodon",
        "Mastodon archive",
        signatures=("orderedItems",),
        containers=("orderedItems",),
        text=(_get_activity_text,),
        id=("object.id", "id"),
        date=("object.published", "published"),
        author=("object.attributedTo", "actor"),
        get_skip_reason=_get_activity_skip_reason,
    ),
)
