"""Tests of which posts a query matches, and in which order."""

import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from siyaq.analysis.search import building
from siyaq.analysis.search.index import SearchIndex
from siyaq.analysis.search.ranking import search_index
from siyaq.analysis.search.word_table import build_word_table
from siyaq.analysis.search.words import fold_text
from siyaq.errors import SiyaqError

POSTS = {
    "aleppo": "Aleppo's markets reopened after the civil war",
    "halab": "عاد السكان إلى حَلَب",
    "bi-halab": "انقطعت الكهرباء بحلب",
    "wa-halab": "زرت دمشق وحلب",
    "hashtag": "#حلب_اليوم",
    "mahlab": "اجتمع محلب مع الوزراء",
    "ring": "صعد الملاكم إلى الحلبة",
    "howard": "Howard won an award",
    "wars": "Wars are never civil",
    "harb": "انتهت الحرب في سوريا",
    "war in syria": "The war in Syria",
    "war, syria": "Syria fears war",
    "zhanzheng": "這場戰爭結束了",
    "tunis": "وصل الوفد إلى تونس",
    "tunisian": "فاز المنتخب التونسي",
    "tunisia": "Flights to Tunisia",
    "aobama": "奥巴马政府发表声明",
    "obama": "Barack Obama spoke",
    "ubama": "تصريح لأوباما",
    "lebanon": "الثلج في لبنان",
    "milk": "اشتريت اللبن",
    "turkey": "土耳其发生地震",
    "bird": "我们吃了火鸡",
    "student": "نجح الطالب",
    "taliban": "تقدمت طالبان",
    "us": "US troops left",
    "pronoun": "Join us",
    "meiguo": "美国大选",
    "comma": "她很美，国家也很大",
    "dog": "我的狗很可爱",
    "hot dog": "我想吃热狗",
    "handle": "Thanks @Microsoft",
    "email": "Write to sam@microsoft.com",
    "tag": "#ClimateChange is real",
    "lower-case tag": "#climatechange again",
    "climate": "تغير المناخ خطر",
    "prices": "ارتفعت أسعار النفط",
    "accent": "Beyoncé sang soooo well during COVID-19",
    "sound": "حفلة بيونسيه",
    "unknown name": "فاز كروزنبرغ بالسباق",
    "ali": "جاء علي",
    "preposition": "لا شيء على الطاولة",
    "state": "سافر إلى الولاية",
    "will smith": "Will Smith smiled",
    "smith": "Adam Smith wrote",
    "trump": "خطاب ترامب",
    "stop words": "to be or not to be",
    "empty": "",
    "null": None,
}
ALEPPO = {"aleppo", "halab", "bi-halab", "wa-halab", "hashtag"}
WAR = {"aleppo", "wars", "harb", "war in syria", "war, syria", "zhanzheng"}
TUNISIA, OBAMA = {"tunis", "tunisian", "tunisia"}, {"aobama", "obama", "ubama"}


@pytest.fixture(scope="module")
def index():
    return SearchIndex.from_texts(list(POSTS.values()))


@pytest.fixture(scope="module")
def table(index):
    return build_word_table(index)


def find_posts(index, query, **options):
    return {list(POSTS)[row] for row in search_index(index, query, **options).rows}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        *((query, ALEPPO) for query in ("Aleppo", "aleppo", "حلب", "بحلب", "#حلب", "阿勒颇")),
        *((query, WAR) for query in ("war", "WAR", "الحرب", "战争", "戰爭")),
        *((query, TUNISIA) for query in ("Tunisia", "تونس", "突尼斯")),
        *((query, OBAMA) for query in ("Obama", "Barack Obama", "奥巴马", "أوباما")),
        ("Lebanon", {"lebanon"}),
        ("لبنان", {"lebanon"}),
        ("Turkey", {"turkey"}),
        ("turkey", {"turkey", "bird"}),
        ("students", {"student"}),
        ("US", {"us", "meiguo"}),
        ("U.S.", {"us", "meiguo"}),
        ("United States", {"us", "meiguo"}),
        ("美国", {"us", "meiguo"}),
        ("dog", {"dog"}),
        ("狗", {"dog", "hot dog"}),
        ("马政", {"aobama"}),
        ("Microsoft", {"handle"}),
        ("@microsoft", {"handle"}),
        ("climate change", {"tag", "lower-case tag", "climate"}),
        ('"oil prices"', {"prices"}),
        ("سعر", {"prices"}),
        ("beyonce", {"accent", "sound"}),
        ("Krosenberg", {"unknown name"}),
        ("Ali", {"ali"}),
        ("لا", {"preposition"}),
        ("covid19 so", {"accent"}),
        ("Will Smith", {"will smith"}),
        ("Donald Trump", {"trump"}),
        ('"not to be"', {"stop words"}),
        ('"civil war"', {"aleppo"}),
        ("“civil war", {"aleppo"}),
        ('"war civil"', set()),
        ("civil war", {"aleppo", "wars"}),
        ("war in Syria", {"war in syria", "harb"}),
        ("war -Syria", WAR - {"harb", "war in syria", "war, syria"}),
        ('war NOT "civil war"', WAR - {"aleppo"}),
        ("Aleppo OR Tunisia", ALEPPO | TUNISIA),
        ("war Aleppo OR Syria", {"aleppo", "harb", "war in syria", "war, syria"}),
        ("(Adam Smith) OR (Howard award)", {"smith", "howard"}),
        ("Tuni*", {"tunisia"}),
        ("tokens: war", set()),
        ("NEAR(war Syria)", set()),
        ("Howard AND ^award)", {"howard"}),
    ],
)
def test_query_matches_expected_posts(index, query, expected):
    assert find_posts(index, query) == expected


def test_translations_are_reported_and_can_be_left_out(index):
    assert set(search_index(index, "war").translations["war"]) == {"الحرب", "战争"}
    assert find_posts(index, "war", translate=False) == WAR - {"harb", "zhanzheng"}
    assert find_posts(index, "war", skipped=["حرب"]) == WAR - {"harb"}
    assert find_posts(index, "حلب", translate=False) == ALEPPO - {"aleppo"}


def test_hits_are_ranked_by_frequency_length_and_phrase():
    texts = [
        "oil and many other goods",
        "oil goods",
        "نفط goods",
        "oil oil",
        "oil goods",
        "goods oil",
    ]
    index = SearchIndex.from_texts(texts)
    assert search_index(index, "oil").rows.tolist() == [3, 1, 4, 5, 2, 0]
    assert search_index(index, "goods oil").rows[0] == 5


@pytest.mark.parametrize("query", ["", "  ", "-war", "😀", '""', "OR", "a " * 1001, "(" * 50, None])
def test_query_without_a_word_or_past_a_limit_is_rejected(index, query):
    with pytest.raises(SiyaqError, match="query"):
        search_index(index, query)


@given(
    st.lists(
        st.sampled_from([*"\"()-*@:^' \0\ud800", "OR", "NOT ", "war", "حلب", "国"])
        | st.text(max_size=2)
    )
)
def test_any_query_gives_hits_or_a_user_error(index, parts):
    try:
        hits = search_index(index, "".join(parts))
    except SiyaqError as error:
        assert "The query" in str(error)
    else:
        assert hits.scores.tolist() == sorted(hits.scores, reverse=True)


def test_index_does_not_depend_on_batches(monkeypatch):
    def build_database(batch_size):
        monkeypatch.setattr(building, "TEXTS_PER_BATCH", batch_size)
        connection = sqlite3.connect(":memory:")
        building.index_texts(connection, list(POSTS.values()))
        content = connection.serialize()
        connection.close()
        return content

    assert build_database(7) == build_database(1000)


@pytest.mark.parametrize(
    "query", ["aleppo", "حلب", "war", "战争", "obama", "Turkey", "students", "united states"]
)
def test_word_table_agrees_with_search(index, table, query):
    members = [member for group in table["queries"][query] for member in table["groups"][group]]
    phrases = [" ".join(fold_text(member)) for member in (query, *members)]
    folded = {name: f" {' '.join(fold_text(text or ''))} " for name, text in POSTS.items()}
    found = {name for name, text in folded.items() if any(f" {item} " in text for item in phrases)}
    assert found - {"comma"} == find_posts(index, query)
