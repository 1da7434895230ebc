from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from siyaq import tokenize
from siyaq.text import identify_language, preprocess
from siyaq.text.markup import render_post, render_text

MASTODON_POST = (
    '<p><span class="h-card"><a href="https://a.example/@sam" class="u-url mention" '
    'target="_blank">@<span>sam</span></a></span> Late <a href="https://a.example/tags/x" '
    'class="mention hashtag" rel="tag">#<span>FerryStrike</span></a> <a href="https://b.example/'
    'news/timetable"><span class="invisible">https://</span><span class="ellipsis">b.example/news/'
    'time</span><span class="invisible">table</span></a></p>'
)


@pytest.mark.parametrize(
    ("original", "expected"),
    [
        ("isn&#39;t &#x27;a&apos; caf&eacute;", "isn't 'a' café"),
        ("isn&amp;#39;t &amp;amp;quot;", "isn't \""),
        ("oil&nbsp;gas &amp coal &#55357;&#56832;", "oil gas & coal 😀"),
        ("Not today<br>Great<BR/>ferry", "Not today\n\nGreat\n\nferry"),
        ("<b>F</b>erry <em>late</em>", "Ferry late"),
        ("&lt;p&gt;isn&amp;#39;t&lt;/p&gt;", "\n\nisn't\n\n"),
        ('<a title="a > b" href=/x>oil</a>', "oil"),
        ('<a title="a &gt; &quot;b&quot;">oil</a>', "oil"),
        ("oil<script>if (a<b) go('x')</script>gas", "oil gas"),
        ('oil<STYLE type="text/css">p {color: red}</STYLE>gas<!-- a > b -->', "oil gas "),
        ('oil<img src="data:' + "A" * 9000 + '">gas', "oil gas"),
        ('停了<span class="url-icon"><img alt=[泪] src="//a.example/b.png" /></span>', "停了😭"),
        (MASTODON_POST, "\n\n@sam Late #FerryStrike https://b.example/news/timetable\n\n"),
        (r"again\nNot\tgood\r\nat \"all\"", 'again\nNot\tgood\r\nat "all"'),
        (r"again\\nnot good", "again\nnot good"),
        (r"Plan B:\nWalk to C:\new\nNow", "Plan B:\nWalk to C:\\new\nNow"),
        (r"\u0627\u0644 \ud83d\ude00 \U0001f600 \ud83d", "ال 😀 😀 \ufffd"),
        (r"isn\xe2\x80\x99t", "isn’t"),
        ("<U+0627><U+0644> <U+0001F600> <U+D83D><U+DE00> <f0><9f><98><80>", "ال 😀 😀 😀"),
        ("<U+FFFFFFFF>", "\ufffd"),
        ('[the plan](https://a.example/b_(c) "title") ![gif](giphy|x1)', "the plan "),
        (
            "&gt; Ferry late\n>> again\n\nIt **is** ~~not~~ >!so!<",
            "Ferry late\nagain\n\nIt is not so",
        ),
        ("RT @sam_1: Ferry late", "Ferry late"),
        ("True RT @sam.bsky.social: Ferry", "True \n\nFerry"),
        ("渡轮又停了[泪][怒][淚][doge] 转发微博", "渡轮又停了😭😡😭🐶  "),
        ("好//@Blue天空_88:停了//@UNIQ-王一 :唉", "好\n\n停了\n\n唉"),
        ("Ferry late\n\n[removed]", "Ferry late\n\n"),
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_render_text_returns_displayed_text(original, expected):
    assert render_text(original) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d",
        "a<b and c>d",
        "x<y and z=3>2",
        "List<String> and Map<K, V> and List<Table>",
        "I <3 you",
        "Delta <DAL> <Acme Holdings>",
        "AT&T; R&D and &notes; ?a=1&lt=2",
        r"C:\new\table and D:\Program Files\node\readme and C:\\temp",
        r"\\nas\reports and .\tools and src\test\run.py",
        r"$a \times \theta$",
        ">50% agree, f**k and s**t, 2*3*4",
        "It was [good] and a[0](1)",
        "The word [deleted] appears, and this message was deleted by mistake",
        "START @sam",
        "他转发微博称[北京]很冷",
        "我很喜欢他的微博视频",
    ],
)
def test_render_text_preserves_plain_text(text):
    assert render_text(text) == text


@pytest.mark.parametrize(
    ("plain", "variant"),
    [
        ("Late ferry strike", MASTODON_POST),
        ("Ferry again good", r"Ferry again\nNot good"),
        ("hello", "@sam.bsky.social hello"),
        ("hello", "@my-name.bsky.social @sam@mastodon.example @sam.smith, /u/sam_1 u/sam hello"),
        ("Great ferry", "@sam.Great ferry"),
        ("渡轮又停了", "渡轮又停了[泪][怒] 转发微博"),
        ("渡轮又停了", "@Blue天空_88: 渡轮又停了 @张三，"),
        ("渡轮又停了", "回复@Blue天空_88:渡轮又停了...展开全文c O网页链接"),
        ("渡轮又停了", "渡轮又停了 人民日报的微博视频"),
        ("渡轮又停了", "渡轮又停了L港口新闻频道的微博视频"),
        ("渡轮 港口 停运", "#渡轮[超话]##港口#停运"),
        ("السعر", "<U+0627><U+0644><U+0633><U+0639><U+0631>"),
        ("COVID vaccine war vision", "#COVIDVaccine #NoWar #Vision2030"),
        ("stand Ukraine save whales", "#IStandWithUkraine #Save_TheWhales"),
        ("iPhone McDonalds NGOs MeToo", "#iPhone #McDonalds #NGOs #MeToo"),
    ],
)
def test_tokenize_ignores_markup(plain, variant):
    assert tokenize(variant) == tokenize(plain) != []


@pytest.mark.parametrize(
    "text",
    [
        "[deleted]",
        " [removed]\n",
        "<p>[deleted]</p>",
        "[ Removed by Reddit ]",
        "[deleted by user]\n\n[removed]",
        "This message was deleted.",
        "<Media omitted>",
        "تم حذف هذه الرسالة",
        "抱歉，此微博已被作者删除。查看帮助： 网页链接",
    ],
)
def test_placeholder_has_deleted_status(text):
    corpus, rows = preprocess([text, "Ferry late\n\n[removed]"])
    assert rows.status.tolist() == ["deleted", "ok"]
    assert sorted(corpus.vocabulary.terms) == ["ferri", "late"]


def test_retweet_is_duplicate_of_original():
    _, rows = preprocess(
        ["Ferry late", "RT @sam: Ferry late", "تأخر القارب", "RT @sam: تأخر القارب"]
    )
    first, second, third, fourth = rows.document.tolist()
    assert first == second != third == fourth


def test_language_is_identified_from_displayed_text():
    assert identify_language(r"\u0627\u0644\u0633\u0639\u0631") == "ar"
    assert identify_language("<script>var the = this || that</script><p>渡轮又停了</p>") == "zh"


FRAGMENTS = (
    r"<b> </b> <br> & amp; &amp; #39; &lt; &gt; \ n \u0627 <U+0627> [ ] ](http://a) * > RT @a : "
    "泪 [泪] [deleted] 转发微博 // a <script> </script>"
)


@given(st.lists(st.sampled_from([*FRAGMENTS.split(), " ", "\n"])).map("".join))
def test_character_bounds_are_ordered_and_match_original(original):
    post = render_post(original)
    bounds = [post.map_to_original(index, index + 1) for index in range(len(post.text))]
    assert all(first <= second for first, second in pairwise(bounds))
    for character, (start, end) in zip(post.text, bounds, strict=True):
        assert 0 <= start < end <= len(original)
        assert end - start > 1 or original[start] == character


@pytest.mark.parametrize(
    "unit",
    ["<script>", "<!--", '<a b="', "<a b='<", "[", "[a](/a", "\\", "\\a", "*a ", ">!", "> ", "视"],
)
def test_render_text_handles_long_unclosed_markup(unit):
    assert render_text(f"oil {unit * 50_000}").startswith("oil ")
