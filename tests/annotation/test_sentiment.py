import pytest
from hypothesis import given
from hypothesis import strategies as st

from siyaq.annotation import vocabulary
from siyaq.annotation.annotator import Annotator
from siyaq.annotation.sentences.splitter import split_sentences
from siyaq.lexicon.sentiment import detect_lexicon_language
from siyaq.text.arabic import from_buckwalter
from siyaq.text.markup import render_text
from siyaq.text.words import find_word_spans

ANNOTATOR = Annotator()


def annotate_text(text, language=None):
    """Annotate in `language`, which defaults to the language of the text's script."""
    return ANNOTATOR.annotate(text, language or detect_lexicon_language(text))


def get_tags(text, language=None):
    return [token.tag for token in annotate_text(text, language).tokens]


def test_token_has_affixes_and_transliteration():
    (word,) = annotate_text("وَالمُمْتَازَات").tokens
    assert (word.prefix, word.stem, word.suffix, word.tag) == ("وال", "ممتاز", "ات", "POS")
    assert word.buckwalter == "waAlmumotaAzaAt"
    assert from_buckwalter(word.buckwalter) == "وَالمُمْتَازَات"


@pytest.mark.parametrize(
    ("tag", "words"),
    [
        ("POS", "جميل الجميلة وبالجميل جميلاً جَمِيلٌ جمـــيل ﺟﻤﻴﻞ رااااائع ممتاززززة يعجبني أعجبتني"),
        ("NEG", "سيء سيئة السيئين فاشلون يكرهون خذلتنا"),
        ("NULL", "من على أن شركة الشركات كرة فكرة النفط لاعب الله"),
        ("POS", "Good GREAT goooood 漂亮 優秀"),
        ("NEG", "awful Terrible 糟糕"),
    ],
)
def test_tag_ignores_clitics_inflection_and_spelling(tag, words):
    assert {word: get_tags(word) for word in words.split()} == {
        word: [tag] for word in words.split()
    }


def filter_negations(words):
    return [word for word in words.split() if any(tag.endswith("-NGTN") for tag in get_tags(word))]


@pytest.mark.parametrize(
    "words",
    [
        "لا لم لن ليس غير مش not isn't isn’t never 不 没有",
        "ولا ولم فلن وليست",
        "لامسؤول اللاعضوي لاإنساني لامبالاة لايوجد ماعجبنيش 不满意 不好",
    ],
)
def test_negation_is_found_as_word_clitic_or_prefix(words):
    assert filter_negations(words) == words.split()


def test_negation_ignores_similar_prefixes():
    assert not filter_negations(
        "لأن لان لاعب اللاعبين لاحظ لاجئ لازم لاحقا لاتيني لإصلاح لاصلاح لامريكا"
    )
    assert not filter_negations("لاستقبال موجود مشكور ماهر مارس لماذا فيلم note 不错 非常 未来")


@pytest.mark.parametrize(
    ("text", "negates"),
    [
        ("ما عجبني الفيلم", True),
        ("ما في ماء", True),
        ("هذا ما يريده", False),
        ("ما أجمل البحر", False),
    ],
)
def test_ma_negation_depends_on_context(text, negates):
    assert any(tag.endswith("-NGTN") for tag in get_tags(text)) == negates


def test_negation_tag_marks_only_the_negator():
    assert get_tags("الفيلم ليس جميلا") == ["NULL", "NULL-NGTN", "POS"]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("الخدمة ممتازة", "positive"),
        ("رائعة", "positive"),
        ("الخدمة ليست ممتازة", "negative"),
        ("الطعام سيء", "negative"),
        ("الطعام ليس سيئا", "positive"),
        ("لا أعتقد أن هذا الفيلم جيد", "negative"),
        ("لم أتأخر، الخدمة ممتازة", "positive"),
        ("تصرف لاإنساني", "negative"),
        ("تصرف لامسؤول", "negative"),
        ("المكان جميل لكن الأكل سيء", "negative"),
        ("The food was good", "positive"),
        ("The food was not good", "negative"),
        ("I don't think that it is good", "negative"),
        ("It is not cold, it is wonderful", "positive"),
        ("Not only good but wonderful", "positive"),
        ("It is not worth the money", "negative"),
        ("The view is nice but the room is awful", "negative"),
        ("Tuesday 😡😡", "negative"),
        ("这家餐厅很好", "positive"),
        ("這家餐廳不好", "negative"),
        ("我不喜欢这部电影", "negative"),
        ("我对结果不满意", "negative"),
        ("我不得不说这很精彩", "positive"),
        ("اجتمع الوزير مع الوفد يوم الثلاثاء.", "neutral"),
        ("لم يحضر السفير الاجتماع.", "neutral"),
        ("عقدت جماعة الإخوان مؤتمرا في القاهرة.", "neutral"),
        ("قال ترامب إنه سيزور إيران في مارس.", "neutral"),
        ("Crude oil fell as the vice president led the talks.", "neutral"),
        ("会议将于周二在北京举行。", "neutral"),
        ("يتكون القلب من أربع حجرات.", "neutral"),
        ("12345 ...", "neutral"),
    ],
)
def test_sentiment_label_matches_expected(text, label):
    annotations = annotate_text(text)
    assert annotations.sentiment == label
    if label != "neutral":
        assert (annotations.score > 0) == (label == "positive")
    assert bool(annotations.words) == (label != "neutral")


def test_evidence_words_keep_spelling_and_negator():
    assert annotate_text("الفيلم ليس جميلاً").words[0] == "ليس جميلاً"
    assert annotate_text("A nice room, and a really WONDERFUL view").words[:2] == (
        "WONDERFUL",
        "nice",
    )


def test_sentences_are_scored_independently():
    annotations = annotate_text(
        "We did not fly. Great hotel! The food was awful 😡. We left on Monday."
    )
    assert [sentence.sentiment for sentence in annotations.sentences] == [
        "neutral",
        "positive",
        "negative",
        "neutral",
    ]
    assert annotations.sentences[2].words == ("awful", "😡")


def test_phrase_match_stops_at_punctuation():
    assert get_tags("ما شاء الله") == ["POS"] * 3
    assert get_tags("let down") == ["NEG", "NEG"]
    assert get_tags("let, down") == ["NULL", "NULL"]


@pytest.mark.parametrize(
    ("text", "language"), [("C'est terrible 😡", "fr"), ("", "en"), (" ?! ", "ar"), ("@sam", "zh")]
)
def test_unjudged_text_has_no_sentiment(text, language):
    annotations = annotate_text(text, language)
    for prediction in (annotations, *annotations.sentences):
        assert (prediction.sentiment, prediction.score, prediction.words) == (None, None, ())


@pytest.mark.parametrize(
    "names",
    [
        "Trump Obama Syria Israel ISIS",
        "ترامب سوريا إسرائيل داعش غزة",
        "武汉 特朗普 叙利亚 日本 张伟",
    ],
)
def test_name_alone_is_neutral(names):
    assert {annotate_text(name).sentiment for name in names.split()} == {"neutral"}


def test_replacing_name_preserves_score():
    scores = [annotate_text(f"{name} spoke today").score for name in ("Trump", "Obama", "Syria")]
    assert scores == pytest.approx([scores[0]] * 3, abs=0.01)


def test_unsupported_language_has_no_tags():
    assert get_tags("terrible pain", "fr") == ["NULL", "NULL"]
    assert annotate_text("الخدمة ممتازة", "ar-SA").sentiment == "positive"


def test_clearing_vocabulary_cache_preserves_results(monkeypatch):
    text = "المكان جميل لكن الأكل ليس جيدا ولا أنصح به"
    expected, annotator = annotate_text(text), Annotator()
    monkeypatch.setattr(vocabulary, "MAX_FORM_CHARACTERS", 2)
    annotator.annotate("المكان ليس بعيدا", "ar")
    assert annotator.annotate(text, "ar") == expected


@pytest.mark.parametrize("fragment", ["لا ", "not good but ", "😀", "ا", "不", "ما "])
def test_score_is_bounded_for_long_text(fragment):
    assert -1 <= annotate_text(fragment * 50_000).score <= 1


FRAGMENTS = "لا ما لكن جميل سيء ـ ً \u200f ﷲ not but good bad 不 好 很 😀 . ، ! 5"


@given(
    st.lists(st.sampled_from([*FRAGMENTS.split(), " ", " ", "\n"]) | st.text(max_size=3)).map(
        "".join
    )
)
def test_sentiment_invariants_hold_for_arbitrary_text(text):
    annotations = annotate_text(text)
    assert len(annotations.tokens) == len(list(find_word_spans(text)))
    assert len(annotations.sentences) == len(split_sentences(render_text(text)))
    for prediction in (annotations, *annotations.sentences):
        assert (prediction.score is None) == (prediction.sentiment is None)
        assert -1 <= (prediction.score or 0) <= 1
        assert all(word in render_text(text) for word in prediction.words)
