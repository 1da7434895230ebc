from pathlib import Path

import pyarrow.parquet as pq
import pytest

import siyaq
from siyaq import tokenize
from siyaq.corpus import Vocabulary
from siyaq.lexicon.translations import LINKS_DIRECTORY
from siyaq.text import Preprocessor, compute_term, identify_language, preprocess
from siyaq.text.stopwords import StopWords

STORED_DIRECTORY = Path(__file__).parents[1] / "faults" / "stored_v1"


@pytest.mark.parametrize(
    ("plain", "elongated"),
    [
        ("good cool love happy goal free", "gooooood coool LOOOOVE happyyyy goooaaal freeee"),
        ("missed please", "misssed pleaseee sooooo"),
        ("مبروك رائع حلو جميل", "مبرووووك راائع حلوووو جمييييل"),
        ("الله ممتاز المملكة", "اللللله ممممتاااز الممملكة"),
        ("加油", "加油油油油"),
        ("太好了", "太太太太好了"),
        ("谢谢", "谢谢谢谢谢"),
    ],
)
def test_elongated_word_has_plain_term(plain, elongated):
    assert tokenize(elongated) == tokenize(plain) != []


@pytest.mark.parametrize(
    "spellings",
    [["哈哈", "哈哈哈", "哈哈哈哈", "哈" * 9], ["ههه", "ه" * 9, "هاهاها"], ["haha", "Hahahaaa"]],
)
def test_laughter_has_one_term_without_stop_list(spellings):
    corpus, _ = preprocess(spellings, stopwords=StopWords(builtin=False))
    assert corpus.words.size == len(corpus.vocabulary) == 1


@pytest.mark.parametrize(
    ("word", "other"),
    [
        ("good", "god"),
        ("loose", "lose"),
        ("AAA", "AA"),
        ("AAAS", "as"),
        ("IEEE", "IE"),
        ("VIII", "VI"),
        ("1000", "10"),
        ("ممثل", "مثل"),
        ("نووي", "نوي"),
        ("تتتبع", "تبع"),
        ("妈妈", "妈"),
    ],
)
def test_real_repeated_letters_are_preserved(word, other):
    assert compute_term(word) != compute_term(other)


@pytest.mark.parametrize(
    ("language", "word", "english"), [("ar", "مبرووووك", "congratul"), ("zh", "谢谢谢谢", "thank")]
)
def test_elongated_word_matches_link_table(language, word, english):
    filters = [("term", "=", compute_term(word, language))]
    table = pq.read_table(LINKS_DIRECTORY / f"{language}.parquet", filters=filters)
    assert english in table["english"].to_pylist()


@pytest.mark.parametrize(
    ("filler", "language"),
    [
        ("lol loool hahaha LMAO omg ugh hmmmm couldnt whats", "en"),
        ("هههههه خخخخ دلوقتي عايز شلون الحين هلق بدي كتييير", "ar"),
        ("el ya3ni awi", "ar"),
        ("哈哈哈哈哈 呵呵 啊啊啊啊 哎呀 呜呜呜", "zh"),
        ("نے کو میں سے", "ur"),
    ],
)
def test_filler_is_removed(filler, language):
    assert tokenize(filler, language) == []


def test_stop_lists_keep_subject_words():
    assert len(tokenize("فرح فيلا أمم بدو فلول هادي", "ar")) == 6
    assert tokenize("حکومت نے تیل کی قیمتوں میں اضافہ کر دیا ہے") == [
        "حکومت",
        "تیل",
        "قیمتوں",
        "اضافہ",
    ]


@pytest.mark.parametrize(
    "text",
    ["el as3ar ghalya awi", "ana mesh 3aref a3mel eh", "shu 3am ta3mel", "wach nta m3a l7okouma"],
)
def test_arabizi_is_identified_as_arabic(text):
    assert identify_language(text) == "ar"


@pytest.mark.parametrize(
    "text",
    [
        "b2b sales gr8 2day c u l8r",
        "3rd ferry 7pm 5stars 3days 49ers",
        "PS5 mp3s log4j i18n win7 H5N1",
        "Using w3schools and s3cmd with the new server",
        "Ana bought a mesh fence in LA",
    ],
)
def test_english_with_digits_is_not_arabizi(text):
    assert identify_language(text) == "en"


def test_version_1_model_infers_marked_up_text_like_plain_text():
    texts = ["Fish by the river bank", "RT @loan.market: <p>Fiiiish by the r&#105;ver\\nbank</p>"]
    plain, marked_up = siyaq.load(STORED_DIRECTORY / "lda").infer(texts)["topic_0"]
    assert marked_up == plain


def test_version_1_vocabulary_keeps_terms_that_rules_no_longer_produce():
    corpus = siyaq.Corpus.load(STORED_DIRECTORY / "corpus")
    stored = corpus.vocabulary
    words, languages = (
        ["goooal", "omg", "مبرووووك", "هههه", "哈哈哈"],
        ["en", "en", "ar", "ar", "zh"],
    )
    vocabulary = Vocabulary(
        [*stored.terms, *words], [*stored.languages, *languages], [*stored.forms, *words]
    )
    encoded, statuses = Preprocessor(corpus.preprocessing, vocabulary).encode(words, languages)
    assert [vocabulary.terms[word_id] for word_id in encoded.words] == words
    assert set(statuses) == {"ok"}
