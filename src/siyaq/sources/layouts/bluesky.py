"""Bluesky: feeds, post views, threads and repository records, and Jetstream's events."""

from collections.abc import Iterator
from datetime import datetime

from siyaq.sources.fields import Record, get_field, get_first_field, list_objects
from siyaq.sources.layouts.layout import Layout, SkipReason

_POST_COLLECTION = "app.bsky.feed.post"


def _expand_view(view: Record) -> Iterator[Record]:
    """Yield the post of a feed item, or the posts of a thread."""
    for parent in list_objects(view, "parent"):
        yield from _expand_view(parent)
    yield from list_objects(view, "post") or [view]
    for reply in list_objects(view, "replies"):
        yield from _expand_view(reply)


def _get_creation_time(post: Record) -> datetime | None:
    """Return `createdAt` if it is valid. Clients write it, and servers do not all validate it."""
    paths = ("record.createdAt", "commit.record.createdAt", "value.createdAt", "record.created_at")
    try:
        return datetime.fromisoformat(get_first_field(post, *paths))
    except TypeError, ValueError:
        return None


def _get_repository_id(post: Record) -> str:
    return str(post.get("uri", "")).removeprefix("at://").partition("/")[0]


def _get_event_uri(event: Record) -> str:
    return f"at://{event.get('did')}/{_POST_COLLECTION}/{get_field(event, 'commit.rkey')}"


def _get_event_skip_reason(event: Record) -> SkipReason | None:
    if get_field(event, "commit.collection") != _POST_COLLECTION:
        return SkipReason.NOTICE
    operation = get_field(event, "commit.operation")
    if operation == "delete":
        return SkipReason.DELETION
    return SkipReason.NOTICE if operation == "update" else None


LAYOUTS = (
    Layout(
        "bluesky",
        "Bluesky posts",
        signatures=(
            *(
                f"{prefix}uri, {prefix}record.text"
                for prefix in ("", "post.", "posts.", "feed.post.", "thread.post.")
            ),
            "records.uri, records.value.text",
        ),
        containers=("feed", "posts", "thread", "records"),
        create_expander=lambda _: _expand_view,
        text=("record.text", "value.text"),
        id=("uri",),
        date=(_get_creation_time, "indexedAt", "indexed_at"),
        author=("author.handle", _get_repository_id),
    ),
    Layout(
        "bluesky",
        "Bluesky Jetstream",
        signatures=("did, time_us, kind", "did, commit.collection"),
        text=("commit.record.text",),
        id=(_get_event_uri,),
        date=(_get_creation_time, "time_us"),
        author=("did",),
        get_skip_reason=_get_event_skip_reason,
    ),
)
