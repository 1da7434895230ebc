import pytest

from siyaq.corpus import Vocabulary
from siyaq.lexicon.glosses import gloss_words, list_possible_glosses
from siyaq.text.terms import compute_term


def make_vocabulary(**forms_by_language):
    words = [(form, code) for code, forms in forms_by_language.items() for form in forms]
    forms, languages = map(list, zip(*words, strict=True))
    return Vocabulary([compute_term(*word) for word in words], languages, forms)


@pytest.mark.parametrize(
    ("word", "language", "expected"),
    [
        ("الحكومة", "ar", "government"),
        ("بالانتخابات", "ar", "election"),
        ("واشنطن", "ar", "Washington"),
        ("الدوري", "ar", "league"),
        ("الدور", "ar", "role"),
        ("الزيتون", "ar", "olive"),
        ("بحلب", "ar", "Aleppo"),
        ("والسيسي", "ar", "Sisi"),
        ("دلوقتي", "ar", "now"),
        ("فودافون", "ar", "Vodafone"),
        ("الزغبي", "ar", "Al-Zaghbi"),
        ("مجلس الأمن", "ar", "Security Council"),
        ("أسعار النفط", "ar", "oil prices"),
        ("الرئيس السيسي", "ar", "president Sisi"),
        ("الجيش السوري", "ar", "Syrian army"),
        ("بشار الأسد", "ar", "Bashar Assad"),
        ("價格", "zh", "price"),
        ("中学", "zh", "middle school"),
        ("香港", "zh", "Hong Kong"),
        ("成都", "zh", "Chengdu"),
        ("曾小贤", "zh", "Zeng Xiaoxian"),
        ("石油 价格", "zh", "oil price"),
        ("Huawei", "ar", ""),
        ("oil", "en", ""),
        ("pétrole", "fr", ""),
    ],
)
def test_gloss_words_returns_expected_gloss(word, language, expected):
    assert gloss_words(make_vocabulary(**{language: [word]}), [0]) == [expected]


@pytest.mark.parametrize(
    ("language", "words", "expected"),
    [
        ("ar", "جدة الدمام الطائف مدينة", "Jeddah"),
        ("ar", "جدة طفل عائلة حفيد", "grandmother"),
        ("ar", "الاخوان مصر مرسي الدستور", "Muslim Brotherhood"),
        ("ar", "الشعر بشرة تجميل وجه", "hair"),
        ("ar", "الشعر قصيدة أدب رواية", "poetry"),
        ("zh", "苹果 手机 电脑 软件", "Apple"),
        ("zh", "苹果 水果 香蕉 好吃", "apple"),
    ],
)
def test_gloss_words_selects_sense_by_context(language, words, expected):
    assert gloss_words(make_vocabulary(**{language: words.split()}), range(4))[0] == expected


def test_gloss_words_uses_english_context_words():
    vocabulary = make_vocabulary(ar=["ريال"], en=["Madrid", "league", "price", "dollar"])
    assert gloss_words(vocabulary, [0], [1, 2]) == ["Real"]
    assert gloss_words(vocabulary, [0], [3, 4]) == ["riyal"]
    assert list_possible_glosses(vocabulary, 0) == ["riyal", "Real"]


def test_gloss_words_spells_name_as_corpus_does():
    vocabulary = make_vocabulary(ar=["سايبوف", "بيبر"], zh=["赛波夫"], en=["Saipov", "Bieber"])
    assert gloss_words(vocabulary, range(5)) == ["Saipov", "Bieber", "Saipov", "", ""]


def test_gloss_words_accepts_no_words():
    assert gloss_words(make_vocabulary(ar=["النفط"]), []) == []
