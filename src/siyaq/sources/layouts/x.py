"""X (Twitter): API v1.1 and v2, twarc, snscrape, and an account's archive."""

import html
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from siyaq.io.files import read_chunks
from siyaq.sources.fields import Record, get_field, get_first_field, list_objects
from siyaq.sources.layouts.layout import Expander, Layout, SkipReason
from siyaq.sources.paths import X_ACCOUNT_FILE, X_NOTES_FILE
from siyaq.sources.readers.json_stream import JsonStream

_SNOWFLAKE_EPOCH_MS = 1288834974657
_NOTE_PREFIX_LENGTH = 20


def _get_own_text(tweet: Any, prefix: str = "") -> Any:
    paths = ("extended_tweet.full_text", "note_tweet.text", "full_text", "text", "rawContent")
    return get_first_field(tweet, *([prefix + path for path in paths] if prefix else paths))


def _get_original_text(tweet: Record) -> Any:
    """Return the text of the post that `tweet` retweets, as a retweet's own text is truncated."""
    if original := tweet.get("retweeted_status") or tweet.get("retweetedTweet"):
        return _get_own_text(original)
    if "retweeted_status.id" in tweet:  # a table of flattened objects
        return _get_own_text(tweet, "retweeted_status.")
    references = list_objects(tweet, "referenced_tweets")
    return _get_own_text([item for item in references if item.get("type") == "retweeted"] or None)


def _get_date_from_id(tweet: Record) -> datetime | None:
    """Return the time in a Snowflake id. API v2 omits `created_at` unless it is requested."""
    tweet_id = str(tweet.get("id"))
    if not (tweet_id.isdecimal() and 15 <= len(tweet_id) <= 19):
        return None
    return datetime.fromtimestamp(((int(tweet_id) >> 22) + _SNOWFLAKE_EPOCH_MS) / 1000, UTC)


def _get_skip_reason(record: Record) -> SkipReason | None:
    return SkipReason.DELETION if type(record.get("delete")) is dict else None


def _expand_page(page: Record) -> Iterator[Record]:
    """Yield the posts of an API v2 response, joined with the users and posts in `includes`."""
    if "id" in page or not (tweets := list_objects(page, "data")):
        yield page
        return
    users = {str(user.get("id")): user for user in list_objects(page, "includes.users")}
    originals = {str(item.get("id")): item for item in list_objects(page, "includes.tweets")}
    for tweet in tweets:
        tweet.setdefault("author", users.get(str(tweet.get("author_id"))))
        for reference in list_objects(tweet, "referenced_tweets"):
            reference.update(originals.get(str(reference.get("id")), {}))
        yield tweet


def _create_archive_expander(path: Path) -> Expander:
    """Return a function that completes a post from the archive's account and long posts."""
    user_name = get_first_field(_read_records(path.with_name(X_ACCOUNT_FILE)), "account.username")
    notes = defaultdict(list)  # a note has no post id, so it is matched by its time and its text
    for note in _read_records(path.with_name(X_NOTES_FILE)):
        with suppress(ValueError, TypeError):
            created_at = datetime.fromisoformat(get_field(note, "noteTweet.createdAt"))
            text = get_first_field(note, "noteTweet.core.text", "noteTweet.noteTweetResults.text")
            notes[int(created_at.timestamp())].append(str(text or ""))

    def expand_entry(entry: Record) -> Iterator[Record]:
        tweet = next(iter(list_objects(entry, "tweet")), entry)
        tweet.setdefault("user", {"screen_name": user_name})
        if notes and "…" in (text := html.unescape(str(tweet.get("full_text")))):
            with suppress(ValueError):
                created_at = datetime.strptime(str(tweet.get("created_at")), "%a %b %d %X %z %Y")
                for offset in (-1, 0, 1):
                    for note_text in notes.get(int(created_at.timestamp()) + offset, ()):
                        if html.unescape(note_text)[:_NOTE_PREFIX_LENGTH] in text:
                            tweet["note_tweet"] = {"text": note_text}
        yield tweet

    return expand_entry


def _read_records(path: Path) -> list[Record]:
    if not path.is_file():
        return []
    return [record for _, record in JsonStream(path, read_chunks(path)).iter_records()]


_POSTS = Layout(
    "x",
    "X posts",
    signatures=(
        # API v1.1
        "text, id_str, created_at",
        "text, user.screen_name",
        "text, extended_tweet",
        "text, retweeted_status",
        "text, truncated, created_at",
        "full_text, id_str",
        "full_text, user.screen_name",
        "full_text, retweeted_status",
        "statuses.id_str",
        "results.id_str",
        "delete.status.id",
        # API v2, and twarc's flattened JSON and CSV
        "data.text, includes",
        "text, id, edit_history_tweet_ids",
        "text, id, referenced_tweets",
        "text, id, public_metrics",
        "text, id, public_metrics.like_count",
        "text, id, __twarc",
        "text, id, author.username, created_at",
        "text, id, author_id, created_at, lang",
        # snscrape
        "rawContent, id",
    ),
    containers=("statuses", "results"),
    create_expander=lambda _: _expand_page,
    text=(_get_original_text, _get_own_text),
    id=("id_str", "id"),
    date=("created_at", _get_date_from_id),
    author=("user.screen_name", "author.username", "user.username", "screen_name", "author_id"),
    get_skip_reason=_get_skip_reason,
)
LAYOUTS = (
    _POSTS,
    replace(  # without `includes`, a page of any size can be streamed
        _POSTS,
        signatures=[
            f"data.id, data.text, {path}"
            for path in (
                "meta.result_count",
                "data.created_at",
                "data.author_id",
                "data.edit_history_tweet_ids",
            )
        ],
        containers=("data",),
    ),
    replace(
        _POSTS,
        name="X archive",
        signatures=("tweet.full_text",),
        containers=(),
        create_expander=_create_archive_expander,
    ),
)
