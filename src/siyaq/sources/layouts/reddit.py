"""Reddit: Pushshift and Arctic Shift dumps, API listings, and the CSV files of a data request."""

from collections.abc import Iterator

from siyaq.sources.fields import Record, get_first_field, list_objects
from siyaq.sources.layouts.layout import Layout, SkipReason, join_paragraphs


def _get_text(post: Record) -> str:
    # A table of comments may repeat their submission's title in each row.
    is_comment = post.get("parent_id") or post.get("link_id")
    title = None if is_comment else post.get("title")
    return join_paragraphs(title, get_first_field(post, "body", "selftext"))


def _expand_thing(thing: Record) -> Iterator[Record]:
    """Yield the posts in one of the API's `{kind, data}` objects, each followed by its replies."""
    if "id" in thing or not (items := list_objects(thing, "data")):
        yield thing
        return
    for item in items:
        is_listing = thing.get("kind") == "Listing"
        if not is_listing:
            yield item | {"kind": thing.get("kind")}
        for child in list_objects(item, "children" if is_listing else "replies"):
            yield from _expand_thing(child)


def _get_skip_reason(post: Record) -> SkipReason | None:
    return SkipReason.NOTICE if post.get("kind") == "more" else None


LAYOUTS = (
    Layout(
        "reddit",
        "Reddit posts and comments",
        signatures=(
            "body, subreddit",
            "body, created_utc",
            "title, selftext",
            "title, subreddit, created_utc",
            "kind, data.children",
            "data.subreddit, data.created_utc",
        ),
        create_expander=lambda _: _expand_thing,
        text=(_get_text,),
        id=("id",),
        date=("created_utc",),
        author=("author",),
        get_skip_reason=_get_skip_reason,
    ),
)
