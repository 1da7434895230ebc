from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from siyaq import tokenize
from siyaq.text import identify_language
from siyaq.text.language_codes import parse_language_code
from siyaq.text.terms import compute_term
from siyaq.text.words import find_word_spans

FRAGMENTS = [
    "中國",
    "经济",
    "الْحُكُومَةُ",
    "ـ",
    "ﷺ",
    "ﻻ",
    "U.S.",
    "5G",
    "\u200f",
    " ",
    "#",
    "@",
    "&amp;",
]
TEXTS = st.lists(st.sampled_from([*FRAGMENTS, "<br>", ".", "'s"]) | st.text(max_size=3)).map(
    "".join
)


@pytest.mark.parametrize(
    ("plain", "variant"),
    [
        ("الحكومة", "الْحُكُومَةُ"),
        ("الحكومة", "الحكـــومة"),
        ("الحكومة", "والحكومة"),
        ("الحكومة", "ﺍﻟﺤﻜﻮﻣﺔ"),
        ("الإسلام", "ﺍﻹﺳﻼﻡ"),
        ("كتاب سياسة", "کتاب سیاسة"),
        ("الكتاب الجديد في السياسة الدولية", "الکتاب الجدید فی السیاسة الدولیة"),
        *(("الحكومة", f"الحك{mark}ومة") for mark in "\u200f\u061c\u200d\ufeff"),
        ("economy 中国经济", "eco\u00adno\u200dmy 中\u200f国经\ufeff济"),
        ("النفط الغاز", "النفط،الغاز"),
        ("中国经济", "中國經濟"),
        ("人民银行", "⼈民银行"),
        ("5G COVID-19", "５Ｇ covid‑19"),
        ("5G", "٥G"),
        ("US", "U.S."),
        ("Iran prices", "IRAN’S price"),
        ("café", "cafe\u0301"),
        ("café AT&T", "caf&eacute; AT&amp;T"),
        ("رؤية السعودية", "#رؤية_السعودية"),
        ("climate change", "#ClimateChange"),
        ("oil gas", "oil<br>gas &amp;amp; &lt;br&gt; https://t.co/Ab3?x=1&y=z @trader_1"),
        ("oil gas", '<a href="http://x.org/a b" class="link">oil</a> bit.ly/abc a.b@x.org gas'),
        ("石油上涨", "石油http://t.cn/A6x上涨 @张三: "),
        ("oil rose", "Oil rose 3.5 percent on the 21st to $40bn in the 1990s 😀"),
    ],
)
def test_tokenize_normalizes_spelling_variants(plain, variant):
    assert tokenize(variant) == tokenize(plain) != []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("中国经济", ["中国", "经济"]),
        ("أطلقت Huawei شبكة 5G في 北京", ["اطلقت", "huawei", "شبك", "5g", "北京"]),
        ("They told us that the US won't", ["US"]),
        ("The WHO said who runs IT", ["WHO", "run", "IT"]),
        ("FIRM SAYS IT WILL SELL", ["firm", "sell"]),
        ("Delta <DAL> <Acme Holdings>", ["delta", "dal", "acm", "hold"]),
        ("null nan NA", ["null", "nan", "na"]),
        (
            "L'économie française ralentit dans les régions",
            ["économie", "française", "ralentit", "régions"],
        ),
        ("", []),
        (None, []),
    ],
)
def test_tokenize_returns_expected_terms(text, expected):
    assert tokenize(text) == expected


@pytest.mark.parametrize("context", ["The talks about {}", "تحدث الوزير عن {}", "我们讨论{}的问题"])
def test_tokenize_keeps_acronyms_in_every_language(context):
    assert {"US", "eu", "5g", "covid-19"} <= set(tokenize(context.format("US, EU, 5G, COVID-19")))


def test_tokenize_keeps_content_words():
    english = "computer world information state work home research system interest bill fire"
    assert len(tokenize(english)) == len(english.split())
    assert tokenize("他们的 人民 问题 安全 企业 水") == ["人民", "问题", "安全", "企业", "水"]


def test_compute_term_matches_tokenize():
    words = {"en": "Prices", "ar": "الْحُكُومَةُ", "zh": "經濟"}
    assert [[compute_term(word, code)] for code, word in words.items()] == list(
        map(tokenize, words.values())
    )


def test_word_spans_index_original_text():
    text = "\u200fالحك\u200dومةُ: 中\u200f國經濟 <b>oil</b> 3.5"
    actual = [text[start:end] for start, end in find_word_spans(text)]
    assert actual == ["الحك\u200dومةُ", "中\u200f國", "經濟", "oil", "3.5"]


@given(TEXTS)
def test_spans_are_ordered_and_terms_have_no_whitespace(text):
    offsets = [offset for span in find_word_spans(text) for offset in span]
    assert all(previous <= current for previous, current in pairwise([0, *offsets, len(text)]))
    assert all(start < end for start, end in find_word_spans(text))
    assert all(term.split() == [term] for term in tokenize(text))


@pytest.mark.parametrize(
    "unit", ["a", "ب", "a.", "<a ", "a@", "a-", "1,", "&", "中", "\u064e", "«", "\u0301\u0323"]
)
def test_tokenize_handles_long_text_without_spaces(unit):
    assert len(tokenize("oil " + unit * 50_000)) >= 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Je n'aime pas ce gouvernement", "fr"),
        ("Le prix du pétrole augmente, selon The Wall Street Journal", "fr"),
        ("El gobierno anunció nuevas medidas para la economía", "es"),
        ("قیمت نفت در بازار جهانی افزایش یافت", "fa"),
        ("قيمت نفت در بازار جهاني افزايش يافت", "fa"),
        ("حکومت نے تیل کی قیمتوں میں اضافہ کر دیا ہے", "ur"),
        ("政府は新しい経済対策を発表した", "ja"),
        ("Правительство объявило о новых мерах", "ru"),
        ("ACME CORP <ACM> 3RD QTR NET Shr 12 cts vs 9 cts Revs 4,100,000 vs 3,900,000", "en"),
        ("GULF CRUDE OUTPUT STEADY", "en"),
        ("Barack Obama met Angela Merkel in Berlin", "en"),
        ("De minister sprak met de koning over het nieuwe beleid", "nl"),
        ("انا مش عارف اعمل ايه دلوقتي", "ar"),
        ("شاهد Apple iPhone الجديد", "ar"),
        ("😀 123", "und"),
    ],
)
def test_identify_language_returns_expected_code(text, expected):
    assert identify_language(text) == expected


def test_parse_language_code_accepts_names_and_tags():
    names = [
        "EN",
        "ar-SA",
        "zh_CN",
        "Arabic",
        " French ",
        "zh-Hant-TW",
        "ara",
        "Chinese (Simplified)",
    ]
    assert list(map(parse_language_code, names)) == ["en", "ar", "zh", "ar", "fr", "zh", "ar", "zh"]
    assert set(map(parse_language_code, ["", "und", "unknown", "NA", "null", "qme", "?"])) == {None}
