"""YouTube comments: the Data API, yt-dlp, youtube-comment-downloader and Google Takeout."""

import json
from collections.abc import Iterator
from typing import Any

from siyaq.sources.fields import Record, get_field, list_objects
from siyaq.sources.layouts.layout import Layout


def _expand_thread(thread: Record) -> Iterator[Record]:
    yield from list_objects(thread, "snippet.topLevelComment") or [thread]
    yield from list_objects(thread, "replies.comments")


def _get_takeout_text(comment: Record) -> Any:
    """Join the cell's JSON segments, which are either comma-separated or in `takeoutSegments`."""
    cell = comment.get("comment text")
    try:
        segments = json.loads(f"[{cell}]", strict=False)
        segments = get_field(segments, "0.takeoutSegments") or segments
        return "".join(get_field(segments, "text"))
    except ValueError, TypeError, RecursionError:
        return cell


LAYOUTS = (
    Layout(
        "youtube",
        "YouTube API comments",
        signatures=[
            f"{prefix}snippet.{key}"
            for prefix in ("", "items.")
            for key in ("topLevelComment", "textDisplay", "textOriginal")
        ],
        containers=("items",),
        create_expander=lambda _: _expand_thread,
        text=("snippet.textOriginal", "snippet.textDisplay"),
        id=("id",),
        date=("snippet.publishedAt",),
        author=("snippet.authorDisplayName",),
    ),
    Layout(
        "youtube",
        "YouTube downloaded comments",
        signatures=(
            "comments.text, comments.parent",
            "comments.text, comments.author, comments.timestamp",
            "extractor, webpage_url",
            "text, cid, votes",
            "text, parent, author_is_uploader",
        ),
        containers=("comments",),
        text=("text",),
        id=("id", "cid"),
        date=("timestamp", "time_parsed"),
        author=("author",),
    ),
    Layout(
        "youtube",
        "YouTube Takeout comments",
        signatures=(
            "comment id, comment text, channel id",
            "comment text, comment create timestamp",
        ),
        text=(_get_takeout_text,),
        id=("comment id",),
        date=("comment create timestamp",),
        author=("channel id",),
    ),
)
