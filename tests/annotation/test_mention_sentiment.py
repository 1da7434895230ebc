import numpy as np
import pytest

import siyaq
from siyaq.annotation.batch import Batch, BatchSentences
from siyaq.annotation.sentiment.analyser import SentimentAnalyser
from siyaq.annotation.sentiment.mentions import load_mention_classifier
from siyaq.lexicon.sentiment_lists import build_lexicon

ANALYSER = SentimentAnalyser()


def predict_mentions(texts, names, language, analyser=ANALYSER):
    """Return the sentiment toward each of `names`, which occur once in all of `texts`."""
    batch = Batch(texts)
    starts = np.array([batch.text.index(name) for name in names])
    scorer = analyser.score_batch(batch, [language] * len(texts))
    ends = starts + list(map(len, names))
    return load_mention_classifier().predict_labels(scorer, BatchSentences(batch), starts, ends)


@pytest.mark.parametrize(
    ("language", "text", "liked", "disliked"),
    [
        ("en", "I love Paris but hate London", "Paris", "London"),
        ("en", "I hate Paris but love London", "London", "Paris"),
        ("en", "Nadal was superb. Federer was dreadful.", "Nadal", "Federer"),
        ("en", "Canada 😍 but Norway 😡", "Canada", "Norway"),
        ("ar", "أحب بيروت لكن أكره باريس", "بيروت", "باريس"),
        ("ar", "ميسي مبدع. رونالدو مغرور وفاشل.", "ميسي", "رونالدو"),
        ("zh", "我喜欢北京，但是讨厌上海", "北京", "上海"),
        ("zh", "华为太棒了，三星真垃圾", "华为", "三星"),
    ],
)
def test_mentions_in_one_text_have_opposite_sentiment(language, text, liked, disliked):
    assert predict_mentions([text], [liked, disliked], language) == ["positive", "negative"]


@pytest.mark.parametrize(
    ("language", "text", "name", "expected"),
    [
        ("en", "Merkel arrives in the capital on Tuesday", "Merkel", "neutral"),
        ("ar", "وصل الوفد إلى القاهرة يوم الثلاثاء", "القاهرة", "neutral"),
        ("zh", "会议将于周二在北京举行", "北京", "neutral"),
        ("en", "I don't like Boston", "Boston", "negative"),
        ("en", "Happy Valley", "Happy Valley", "neutral"),
        ("en", "@sam you are wonderful", "@sam", "positive"),
        ("en", "I hate you @sam", "@sam", "negative"),
        ("en", "@sam", "@sam", "neutral"),
        ("fr", "Je déteste Paris", "Paris", None),
    ],
)
def test_mention_sentiment_matches_expected(language, text, name, expected):
    assert predict_mentions([text], [name], language) == [expected]


def test_adjacent_posts_do_not_affect_mention():
    texts = ["awful, horrible 😡", "Oslo", "😡 terrible, disgusting"]
    assert predict_mentions(texts, ["Oslo"], "en") == ["neutral"]


def test_correction_changes_mention_sentiment(tmp_path):
    (tmp_path / "fixes.csv").write_text("word,polarity\nawful,positive\n")
    analyser = SentimentAnalyser(build_lexicon(corrections_path=tmp_path / "fixes.csv"))
    assert predict_mentions(["Oslo is awful"], ["Oslo"], "en") == ["negative"]
    assert predict_mentions(["Oslo is awful"], ["Oslo"], "en", analyser) == ["positive"]


def test_annotate_sets_entity_sentiment_in_marked_up_text():
    entities = siyaq.annotate("<p>We love <b>Barack Obama</b> but hate Donald Trump</p>").entities
    assert [entity.sentiment for entity in entities] == ["positive", "negative"]
