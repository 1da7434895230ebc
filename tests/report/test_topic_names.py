import pytest

from siyaq.outputs.topics import TopicWord, write_topic_words
from siyaq.report.names import TopWordIndex, name_topics

CRUDE = {"en": "oil prices crude barrel", "ar": "النفط أسعار"}
PALM = {"en": "oil prices crude palm"}
FOOTBALL = {"en": "match goal team", "zh": "足球 比赛"}


@pytest.fixture
def write_topics(tmp_path):
    def write_topics(*topics):
        rows = [
            TopicWord(index, rank, word, language, weight=0.1)
            for index, topic in enumerate(topics)
            for language, words in topic.items()
            for rank, word in enumerate(words.split(), start=1)
        ]
        write_topic_words(tmp_path / "topics.csv", rows)
        return tmp_path / "topics.csv"

    return write_topics


def test_name_topics_follows_words_when_indices_change(write_topics):
    names = {"Energy": ["oil", "barrel"], "Sport": ["goal", "足球"]}
    assert name_topics(write_topics(CRUDE, FOOTBALL), names).names == {0: "Energy", 1: "Sport"}
    assert name_topics(write_topics(FOOTBALL, PALM, CRUDE), names).names == {
        2: "Energy",
        0: "Sport",
    }


@pytest.mark.parametrize("words", [["OIL", "price", "barrels"], ["نِفْط", "الاسعار"]])
def test_name_topics_matches_any_spelling(write_topics, words):
    assert name_topics(write_topics(PALM, CRUDE), {"Energy": words}).names == {1: "Energy"}


@pytest.mark.parametrize(
    ("topics", "names", "cause"),
    [
        ([PALM, FOOTBALL], {"Energy": ["oil", "crude", "barrel"]}, "no topic has all"),
        ([PALM, FOOTBALL, CRUDE], {"Energy": ["oil", "crude"]}, "topics 0, 2 each have"),
        ([PALM], {"Energy": ["oil", "crude"], "Food": ["palm", "oil"]}, "they all fit topic 0"),
    ],
)
def test_name_topics_reports_ambiguous_name(write_topics, topics, names, cause):
    naming = name_topics(write_topics(*topics), names)
    assert naming.names == {}
    (problem,) = naming.problems
    assert "Energy" in problem
    assert cause in problem


def test_suggest_anchors_identifies_one_topic(write_topics):
    words = TopWordIndex(write_topics(CRUDE, PALM, FOOTBALL, FOOTBALL))
    assert words.suggest_anchors(0, "en") == ["oil", "prices", "crude", "barrel"]
    assert words.suggest_anchors(1, "en") == ["oil", "prices", "crude", "palm"]
    assert words.suggest_anchors(2, "en") == words.suggest_anchors(4, "en") == []
