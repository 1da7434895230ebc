"""Model-written exports in each platform's layout, with the documents that they must give."""

import csv
import io
import json
from datetime import UTC, datetime
from typing import NamedTuple

DATE = datetime(2024, 3, 5, 7, tzinfo=UTC)
ISO_DATE, UNIX_TIME, X_DATE = (
    "2024-03-05T07:00:00.000Z",
    1709622000,
    "Tue Mar 05 07:00:00 +0000 2024",
)
TEXT = "The ferry is late again, النفط 渡轮 😀"
MOJIBAKE = TEXT.encode().decode("latin-1")
ID = 1764909000000000001  # a float cannot represent it


class Sample(NamedTuple):
    """`posts` has the id, text and author of each document. The date of each is `DATE`."""

    content: str
    layout: str
    posts: list[tuple]
    skipped: dict[str, int] | None = None


def format_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def format_document(value):
    return json.dumps(value, indent=1)


def format_csv(*rows):
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def create_tweet(tweet_id, **fields):
    user = {"id": 9, "screen_name": "sam"}
    return {"created_at": X_DATE, "id": tweet_id, "user": user, "lang": "ja", **fields}


def create_youtube_comment(comment_id, text):
    snippet = {"textDisplay": "<b>", "textOriginal": text, "authorDisplayName": "@sam"}
    return {"id": comment_id, "snippet": snippet | {"publishedAt": ISO_DATE}}


def create_listing(*things):
    children = [{"kind": kind, "data": data} for kind, data in things]
    return {"kind": "Listing", "data": {"after": None, "children": children}}


def create_event(operation, collection="app.bsky.feed.post", key="3k", created_at=ISO_DATE):
    commit = {"operation": operation, "collection": collection, "rkey": key}
    if operation != "delete":
        commit["record"] = {"text": TEXT, "createdAt": created_at}
    return {"did": "did:plc:a", "time_us": UNIX_TIME * 10**6, "kind": "commit", "commit": commit}


EXTENDED_TWEET = create_tweet(ID, text="The fer…", extended_tweet={"full_text": TEXT})
V2_TWEET = {"id": str(ID), "text": "The…", "note_tweet": {"text": TEXT}, "author_id": "9"}
V2_TWEET["created_at"] = ISO_DATE
V2_RETWEET = {"id": "2", "text": "RT @kim: Wh…", "author_id": "9", "created_at": ISO_DATE}
V2_REFERENCE = {"type": "retweeted", "id": "1"}
TELEGRAM_FIELDS = {"type": "message", "date": "2024-03-05T10:00:00", "from": "Sam"}
TELEGRAM_FIELDS["date_unixtime"] = str(UNIX_TIME)
TELEGRAM_CHAT = {
    "name": "Ferry",
    "id": 77,
    "messages": [
        TELEGRAM_FIELDS | {"id": 1, "type": "service", "action": "pin_message", "text": ""},
        TELEGRAM_FIELDS
        | {"id": 2, "text": [TEXT[:4], {"type": "bold", "text": TEXT[4:]}, {"text": None}]},
        TELEGRAM_FIELDS | {"id": 3, "photo": "photos/1.jpg", "text": ""},
    ],
}
MESSAGE = {"sender_name": "سام".encode().decode("latin-1"), "timestamp_ms": UNIX_TIME * 1000}
REDDIT_FIELDS = {"author": "sam", "subreddit": "ferries", "created_utc": float(UNIX_TIME)}
SUBMISSION = REDDIT_FIELDS | {"id": "1e5", "title": "Late", "selftext": TEXT}
COMMENT = REDDIT_FIELDS | {"id": "k1", "body": TEXT, "parent_id": "t3_1e5"}
STATUS = {"id": "1", "created_at": ISO_DATE, "language": "en", "account": {"acct": "sam@a.example"}}
STATUS |= {"content": f"<p>{TEXT}</p>", "spoiler_text": "", "reblog": None}
POST_URI = "at://did:plc:a/app.bsky.feed.post/3k"
POST_RECORD = {"text": TEXT, "createdAt": ISO_DATE, "langs": ["en"]}
POST_VIEW = {"uri": POST_URI, "author": {"handle": "sam.example"}, "record": POST_RECORD}
WEIBO_POST = {"created_at": "Tue Mar 05 15:00:00 +0800 2024", "id": ID, "mid": str(ID)}
WEIBO_POST |= {"user": {"screen_name": "小明"}, "text": TEXT}
QUALTRICS_ROWS = [
    ["StartDate", "RecordedDate", "ResponseId", "RecipientEmail", "Q1", "Q1_4_TEXT", "Q2"],
    ["Start Date", "Recorded Date", "Response ID", "Email", "Route?", "Other", "Why,\nif so?"],
    [
        json.dumps({"ImportId": "startDate", "timeZone": "America/Denver"}),
        json.dumps({"ImportId": "recordedDate", "timeZone": "America/Denver"}),
        *(
            json.dumps({"ImportId": name})
            for name in ("_recordId", "recipientEmail", "QID1", "QID1_4_TEXT", "QID2_TEXT")
        ),
    ],
    ["2024-03-04 23:50:00", "2024-03-05 00:00:00", "R_1", "sam@a.example", "4", "North", TEXT],
]

SAMPLES = {
    "x_stream.json": Sample(
        format_lines(
            {"limit": {"track": 5}},
            EXTENDED_TWEET,
            {"delete": {"status": {"id": 5, "id_str": "5"}}},
            create_tweet(2, text="RT @sam: The…", retweeted_status=EXTENDED_TWEET),
            create_tweet(3, text="So true", quoted_status=EXTENDED_TWEET),
            EXTENDED_TWEET | {"favorite_count": 8},
        ),
        "X posts",
        [(ID, TEXT, "sam"), (2, TEXT, "sam"), (3, "So true", "sam")],
        {"notices": 1, "deletions": 1, "repeated_rows": 1},
    ),
    "x_stream.txt": Sample(format_lines(EXTENDED_TWEET), "X posts", [(ID, TEXT, "sam")]),
    "x_search.json": Sample(
        format_document({"statuses": [create_tweet(1.76e18, id_str=str(ID), full_text=TEXT)]}),
        "X posts",
        [(ID, TEXT, "sam")],
    ),
    "x_pages.jsonl": Sample(
        format_lines(
            {
                "data": [V2_TWEET, V2_RETWEET | {"referenced_tweets": [V2_REFERENCE]}],
                "includes": {
                    "users": [{"id": "9", "username": "sam"}],
                    "tweets": [{"id": "1", "text": "Whole"}],
                },
            },
            {"data": V2_RETWEET | {"id": "3", "text": "Streamed"}},
            {"meta": {"result_count": 0}},
        ),
        "X posts",
        [(ID, TEXT, "sam"), (2, "Whole", "sam"), (3, "Streamed", "9")],
        {"notices": 1},
    ),
    "x_page_without_dates.json": Sample(
        format_document(
            {"data": [{"id": "1764908703544246272", "text": TEXT}], "meta": {"result_count": 1}}
        ),
        "X posts",
        [(1764908703544246272, TEXT, None)],
    ),
    "twarc_flattened.jsonl": Sample(
        format_lines(
            V2_RETWEET
            | {"author": {"username": "sam"}, "referenced_tweets": [V2_REFERENCE | {"text": TEXT}]}
        ),
        "X posts",
        [(2, TEXT, "sam")],
    ),
    "twarc.csv": Sample(
        format_csv(
            ["id", "author_id", "created_at", "text", "author.username", "author.created_at"],
            [ID, 9, ISO_DATE, "Ferry\\nagain", "sam", "2010-01-01"],
        ),
        "X posts",
        [(ID, "Ferry\\nagain", "sam")],
    ),
    "tweets.js": Sample(
        "window.YTD.tweets.part0 = "
        + format_document(
            [{"tweet": {"id_str": str(ID), "full_text": TEXT, "created_at": X_DATE}}]
        ),
        "X archive",
        [(ID, TEXT, None)],
    ),
    "telegram_chat.json": Sample(
        format_document(TELEGRAM_CHAT),
        "Telegram chat",
        [(2, TEXT, "Sam")],
        {"service_messages": 1, "posts_without_text": 1},
    ),
    "telegram_account.json": Sample(
        format_document(
            {
                "contacts": {"list": [{"first_name": "Sam"}]},
                "chats": {"about": "", "list": [{"id": 5, "messages": []}, TELEGRAM_CHAT]},
                "left_chats": {"list": [TELEGRAM_CHAT | {"id": 78}]},
            }
        ),
        "Telegram account",
        [("77/2", TEXT, "Sam"), ("78/2", TEXT, "Sam")],
        {"service_messages": 2, "posts_without_text": 2},
    ),
    "facebook_messages.json": Sample(
        format_document(
            {
                "participants": [{"name": "Sam"}],
                "messages": [
                    MESSAGE | {"content": MOJIBAKE},
                    MESSAGE | {"content": "café"},
                    MESSAGE | {"is_unsent": True},
                    MESSAGE | {"content": "Sam called you.", "call_duration": 5},
                    MESSAGE | {"content": "Reacted ð\x9f\x98\x85 to your message "},
                    MESSAGE | {"photos": [{"uri": "1.jpg"}]},
                ],
            }
        ),
        "Facebook or Instagram messages",
        [(1, TEXT, "سام"), (2, "café", "سام")],
        {"deletions": 1, "service_messages": 2, "posts_without_text": 1},
    ),
    "facebook_posts.json": Sample(
        format_document(
            [
                {"timestamp": UNIX_TIME, "data": [{"update_timestamp": 1}, {"post": MOJIBAKE}]},
                {"timestamp": UNIX_TIME, "data": [], "title": "Sam shared a link."},
            ]
        ),
        "Facebook posts and comments",
        [(1, TEXT, None)],
        {"posts_without_text": 1},
    ),
    "facebook_comments.json": Sample(
        format_document(
            {
                "comments_v2": [
                    {
                        "timestamp": UNIX_TIME,
                        "data": [{"comment": {"comment": MOJIBAKE, "author": "Sam"}}],
                    }
                ]
            }
        ),
        "Facebook posts and comments",
        [(1, TEXT, "Sam")],
    ),
    "instagram_posts.json": Sample(
        format_document(
            [
                {"media": [{"uri": "1.jpg", "creation_timestamp": UNIX_TIME, "title": MOJIBAKE}]},
                {"media": [{"title": ""}], "creation_timestamp": UNIX_TIME, "title": "Album"},
            ]
        ),
        "Instagram posts",
        [(1, TEXT, None), (2, "Album", None)],
    ),
    "instagram_comments.json": Sample(
        format_document(
            {
                "comments_reels_comments": [
                    {"string_map_data": {text: {"value": MOJIBAKE}, time: {"timestamp": UNIX_TIME}}}
                    for text, time in (("Comment", "Time"), ("Kommentar", "Zeit"))
                ]
            }
        ),
        "Instagram comments",
        [(1, TEXT, None), (2, TEXT, None)],
    ),
    "reddit_dump.ndjson": Sample(
        format_lines(SUBMISSION, COMMENT, COMMENT | {"id": "k2", "body": "[deleted]"}),
        "Reddit posts and comments",
        [("1e5", f"Late\n\n{TEXT}", "sam"), ("k1", TEXT, "sam"), ("k2", "[deleted]", "sam")],
    ),
    "reddit_thread.json": Sample(
        format_document(
            [
                create_listing(("t3", SUBMISSION | {"selftext": ""})),
                create_listing(
                    ("t1", COMMENT | {"replies": create_listing(("t1", COMMENT | {"id": "k2"}))}),
                    ("more", {"id": "k3", "children": ["k3"]}),
                ),
            ]
        ),
        "Reddit posts and comments",
        [("1e5", "Late", "sam"), ("k1", TEXT, "sam"), ("k2", TEXT, "sam")],
        {"notices": 1},
    ),
    "reddit_request.csv": Sample(
        format_csv(
            ["id", "permalink", "date", "ip", "subreddit", "gildings", "title", "url", "body"],
            ["p1", "/r/ferries", "2024-03-05 07:00:00 UTC", "", "ferries", 0, "Late", "", TEXT],
        ),
        "Reddit posts and comments",
        [("p1", f"Late\n\n{TEXT}", None)],
    ),
    "mastodon.json": Sample(
        format_document(
            [
                STATUS | {"spoiler_text": "Travel"},
                STATUS | {"id": "2", "content": "", "reblog": STATUS},
            ]
        ),
        "Mastodon statuses",
        [(1, f"Travel\n\n<p>{TEXT}</p>", "sam@a.example"), (2, f"<p>{TEXT}</p>", "sam@a.example")],
    ),
    "outbox.json": Sample(
        format_document(
            {
                "orderedItems": [
                    {"id": "u/1/activity", "type": "Announce", "object": "https://a.example/5"},
                    {
                        "type": "Create",
                        "actor": "https://a.example/users/sam",
                        "object": {"id": "u/2", "published": ISO_DATE, "content": TEXT},
                    },
                ]
            }
        ),
        "Mastodon archive",
        [("u/2", TEXT, "https://a.example/users/sam")],
        {"posts_without_text": 1},
    ),
    "bluesky_feed.json": Sample(
        format_document({"feed": [{"post": POST_VIEW}, {"post": POST_VIEW, "reason": {}}]}),
        "Bluesky posts",
        [(POST_URI, TEXT, "sam.example")],
        {"repeated_rows": 1},
    ),
    "bluesky_views.jsonl": Sample(
        format_lines(POST_VIEW), "Bluesky posts", [(POST_URI, TEXT, "sam.example")]
    ),
    "bluesky_thread.json": Sample(
        format_document(
            {"thread": {"post": POST_VIEW, "replies": [{"post": POST_VIEW | {"uri": "at://b"}}]}}
        ),
        "Bluesky posts",
        [(POST_URI, TEXT, "sam.example"), ("at://b", TEXT, "sam.example")],
    ),
    "bluesky_records.json": Sample(
        format_document({"records": [{"uri": POST_URI, "value": POST_RECORD}]}),
        "Bluesky posts",
        [(POST_URI, TEXT, "did:plc:a")],
    ),
    "jetstream.jsonl": Sample(
        format_lines(
            create_event("create", "app.bsky.feed.like"),
            create_event("create"),
            create_event("create", key="3k2", created_at="yesterday 25:00"),
            create_event("delete"),
            {"did": "did:plc:a", "time_us": 1, "kind": "identity"},
        ),
        "Bluesky Jetstream",
        [(POST_URI, TEXT, "did:plc:a"), (f"{POST_URI}2", TEXT, "did:plc:a")],
        {"notices": 2, "deletions": 1},
    ),
    "youtube_threads.json": Sample(
        format_document(
            {
                "items": [
                    {
                        "snippet": {"topLevelComment": create_youtube_comment("Ug1", TEXT)},
                        "replies": {"comments": [create_youtube_comment("Ug1.2", "Yes")]},
                    }
                ]
            }
        ),
        "YouTube API comments",
        [("Ug1", TEXT, "@sam"), ("Ug1.2", "Yes", "@sam")],
    ),
    "video.info.json": Sample(
        json.dumps(
            {
                "id": "v1",
                "comments": [{"id": "Ug1", "text": TEXT, "timestamp": UNIX_TIME, "author": "@sam"}],
                "extractor": "youtube",
            }
        ),
        "YouTube downloaded comments",
        [("Ug1", TEXT, "@sam")],
    ),
    "youtube_takeout.csv": Sample(
        format_csv(
            ["Comment ID", "Channel ID", "Comment Create Timestamp", "Price", "Comment Text"],
            ["Ug1", "UC1", ISO_DATE, 0, '{"text":"@kim","mention":{}},{"text":" yes"}'],
            ["Ug2", "UC1", ISO_DATE, 0, json.dumps({"takeoutSegments": [{"text": TEXT}]})],
            ["Ug3", "UC1", ISO_DATE, 0, "100"],
        ),
        "YouTube Takeout comments",
        [("Ug1", "@kim yes", "UC1"), ("Ug2", TEXT, "UC1"), ("Ug3", "100", "UC1")],
    ),
    "weibo_search.csv": Sample(
        format_csv(
            ["id", "bid", "用户昵称", "微博正文", "发布时间"],
            [f"{ID}\t", "O3", "小明", TEXT, "2024-03-05 15:00"],
        ),
        "Weibo posts",
        [(ID, TEXT, "小明")],
    ),
    "weibo_user.csv": Sample(
        format_csv(
            ["id", "bid", "正文", "日期", "源微博正文"],
            [1, "O3", "转发微博", "2024-03-05T15:00:00", TEXT],
            [2, "O4", "同意", "2024-03-05T15:00:00", TEXT],
        ),
        "Weibo posts",
        [(1, TEXT, None), (2, "同意", None)],
    ),
    "weibo_comments.csv": Sample(
        format_csv(
            ["微博id", "用户昵称", "评论内容", "评论时间"],
            *([ID, "小明", text, "2024-03-05 15:00"] for text in (TEXT, "同意")),
        ),
        "Weibo comments",
        [(1, TEXT, "小明"), (2, "同意", "小明")],
    ),
    "weibo_api.json": Sample(
        format_document(
            {"statuses": [WEIBO_POST | {"text": "The…", "longText": {"longTextContent": TEXT}}]}
        ),
        "Weibo posts",
        [(ID, TEXT, "小明")],
    ),
    "weibo_mobile.json": Sample(
        format_document({"ok": 1, "data": {"cards": [{"card_type": 11}, {"mblog": WEIBO_POST}]}}),
        "Weibo posts",
        [(ID, TEXT, "小明")],
    ),
    "weibo_crawler.json": Sample(
        format_document(
            {
                "user": {"nickname": "小明"},
                "weibo": [{"id": "O3", "content": TEXT, "publish_time": "2024-03-05 15:00"}],
            }
        ),
        "Weibo posts",
        [("O3", TEXT, "小明")],
    ),
    "whatsapp_android.txt": Sample(
        "25/02/2024, 09:00 - Messages and calls are end-to-end encrypted.\n"
        '05/03/2024, 06:59 - Sam changed the subject to "Ferry: news"\n'
        f"05/03/2024, 07:00 - Sam: {TEXT}\n\nNote: 2 lines\n"
        "05/03/2024, 07:00 - Kim: <Media omitted>\n"
        "05/03/2024, 07:00 - Kim: This message was deleted\n"
        "05/03/2024, 07:00 - +1 555 0100: IMG-20240305-WA0001.jpg (file attached)\nThe pier\n"
        "25/03/2024, 07:00 - Kim: null\n",
        "WhatsApp chat",
        [(1, f"{TEXT}\n\nNote: 2 lines", "Sam"), (2, "The pier", "+1 555 0100")],
        {"service_messages": 2, "posts_without_text": 2, "deletions": 1},
    ),
    "whatsapp_ios.txt": Sample(
        "[05.03.24, 06:00:00] Ferry: \u200eMessages and calls are end-to-end encrypted.\r\n"
        f"[05.03.24, 07:00:00] ~\u202fSam: {TEXT} \u200e<This message was edited>\r\n"
        "\u200e[05.03.24, 07:00:00] Kim: \u200eimage omitted\r\n"
        "\u200e[05.03.24, 07:00:00] Kim: The pier \u200e<attached: 1-PHOTO.jpg>\r\n",
        "WhatsApp chat",
        [(1, TEXT, "Sam"), (2, "The pier", "Kim")],
        {"service_messages": 1, "posts_without_text": 1},
    ),
    "qualtrics.csv": Sample(
        format_csv(*QUALTRICS_ROWS), "Qualtrics responses", [("R_1", TEXT)], {"header_rows": 2}
    ),
}
