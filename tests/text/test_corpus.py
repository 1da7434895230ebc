import json
import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from siyaq import Corpus, SiyaqError, tokenize
from siyaq.paths import RESOURCES
from siyaq.text import Preprocessor, preprocess
from siyaq.text.pruning import Pruning
from siyaq.text.stopwords import StopWords
from siyaq.text.user_lists import read_entries

DEMO_LINES = (RESOURCES / "demo/posts.jsonl").read_text(encoding="utf-8").splitlines()
DEMO_TEXTS = [json.loads(line)["text"] for line in DEMO_LINES]
FRENCH = "Le gouvernement annonce une baisse des impôts pour les familles"
ARABIC = "أعلنت الحكومة خطة جديدة لدعم الاقتصاد"


def get_document_forms(corpus, document):
    return [
        corpus.vocabulary.forms[word_id]
        for word_id in corpus.split_by_document(corpus.words)[document]
    ]


def preprocess_to_forms(texts, **settings):
    corpus, rows = preprocess(texts, **settings)
    return [
        get_document_forms(corpus, document) if document >= 0 else [] for document in rows.document
    ]


def generate_random_posts(post_count, seed=1):
    """Return posts of random words, with a vocabulary large enough to enable default pruning."""
    rng = random.Random(seed)
    words = ["".join(rng.choices("bcdfgklmnprt", k=7)) for _ in range(1500)]
    return [" ".join(rng.choices(words, k=20)) for _ in range(post_count)]


def test_preprocess_assigns_status_to_each_row():
    expected_statuses = {
        "": "empty",
        "   ": "empty",
        None: "empty",
        "😀😀": "no words",
        "https://t.co/x @name": "no words",
        "the of and": "only stop words",
        FRENCH: "rare language",
        ARABIC[::-1]: "backwards Arabic",
        ARABIC: "ok",
        "لا إله إلا الله أهلا وسهلا مستقبلا": "ok",
    }
    _, rows = preprocess([*expected_statuses, *DEMO_TEXTS])
    assert rows.status.tolist() == [*expected_statuses.values()] + ["ok"] * len(DEMO_TEXTS)
    assert ((rows.document >= 0) == (rows.status == "ok")).all()
    assert ((rows.token_count > 0) == (rows.status == "ok")).all()
    assert rows.language[list(expected_statuses).index(FRENCH)] == "fr"


def test_preprocess_identifies_demo_languages():
    assert preprocess(DEMO_TEXTS)[1].language.tolist() == [
        json.loads(line)["language"] for line in DEMO_LINES
    ]


@pytest.mark.parametrize(("other_count", "expected_status"), [(19, "ok"), (20, "rare language")])
def test_other_language_requires_5_percent_of_posts(other_count, expected_status):
    assert preprocess([FRENCH, *DEMO_TEXTS[:other_count]])[1].status[0] == expected_status


def test_short_text_gets_majority_language_of_its_script():
    _, rows = preprocess([FRENCH, FRENCH, "The price of oil is up", "Impôts", "نفط", ARABIC])
    assert rows.language.tolist() == ["fr", "fr", "en", "fr", "ar", "ar"]


def test_preprocess_identifies_only_missing_languages():
    _, rows = preprocess(["oil", "oil", ARABIC, ARABIC], ["ar-SA", "Chinese", "", None])
    assert rows.language.tolist() == ["ar", "zh", "ar", "ar"]


def test_duplicates_share_document_and_count_once_in_pruning():
    texts = ["Oil prices rise, zebra", "oil price rises!", *["zebra"] * 500, "prices of oil rise"]
    corpus, rows = preprocess(texts, pruning=Pruning(min_posts=3))
    assert len(corpus) == 2
    assert rows.document[0] == rows.document[1] != rows.document[-1]
    assert set(rows.status[2:-1]) == {"only rare or ubiquitous words"}


def test_default_pruning_applies_only_to_large_corpus():
    assert "zebra" in preprocess([*DEMO_TEXTS, "the zebra"])[0].vocabulary.terms
    texts = [f"{text} Reuter" for text in generate_random_posts(1000)] + ["zebra"]
    terms = preprocess(texts, ["en"] * len(texts))[0].vocabulary.terms
    assert len(terms) > 1400
    assert not {"zebra", "reuter"} & set(terms)


def test_max_words_keeps_highest_document_frequencies():
    corpus, _ = preprocess(["oil gas", "oil coal", "oil gas tin"], pruning=Pruning(max_words=2))
    assert corpus.vocabulary.terms == ["gas", "oil"]


def test_preprocess_rejects_input_without_remaining_words():
    with pytest.raises(SiyaqError, match=r"No word is left.* 3 rows: 2 empty, 1 only stop words"):
        preprocess(["", None, "the of and"])


def test_vocabulary_uses_most_frequent_form():
    corpus, _ = preprocess(["prices, pricing, prices", "الْحُكُومَةُ حكومة الحكومة", "經濟 經濟 经济"])
    assert corpus.vocabulary.forms == ["الحكومة", "prices", "經濟"]


def test_sentence_start_survives_removal_of_first_word():
    corpus, _ = preprocess(["Mr. Smith sold U.S. oil. The price fell 2.5 points! Why?"])
    assert np.array(get_document_forms(corpus, 0))[corpus.opens_sentence].tolist() == [
        "Smith",
        "price",
    ]


def test_preprocess_is_invariant_to_row_order(tmp_path):
    texts = [*DEMO_TEXTS, "oil. gas", "oil gas", "Oil, Gas", None]
    order = np.random.default_rng(1).permutation(len(texts))
    first, rows = preprocess(texts, automatic_phrases=True)
    second, shuffled_rows = preprocess([texts[index] for index in order], automatic_phrases=True)
    first.save(tmp_path / "first")
    second.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    assert (rows.document[order] == shuffled_rows.document).all()


def test_tokenized_text_is_not_segmented_again():
    actual = preprocess_to_forms(["中国经济 的 发展 ，", "new_york e-mail the"], tokenized=True)
    assert actual == [["中国经济", "发展"], ["new_york", "e-mail"]]


def test_tokenized_text_drops_nul_and_lone_surrogates():
    assert preprocess_to_forms(["中\x00国 经\ud83d济 发展"], tokenized=True) == [
        ["中国", "经济", "发展"]
    ]


def test_user_stop_words_match_inflections_and_whole_phrases():
    stopwords = StopWords(words=["Price", "حكومة", "على", "New York Times", "經濟"])
    texts = ["New York Times on New York prices", "علي والحكومة", "中国经济"]
    assert preprocess_to_forms(texts, stopwords=stopwords) == [["New", "York"], ["علي"], ["中国"]]


def test_stop_words_can_keep_builtin_words_and_numbers():
    assert preprocess_to_forms(["the 3 ships."], stopwords=StopWords(False, False)) == [
        ["the", "3", "ships"]
    ]


def test_stop_phrase_with_period_does_not_span_texts():
    texts = ["Amazon.jobs grew", "the Amazon", "jobs"]
    actual = preprocess_to_forms(texts, stopwords=StopWords(words=["amazon.jobs"]))
    assert actual == [["grew"], ["Amazon"], ["jobs"]]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffWord\r\n# mine\r\n\r\nNew York \r\nنفط\r\nword\r\n",
        "New York\nنفط\nword",
        "New York, نفط، word",
        "My list\ncount;Stop words\n3;New York\n2;نفط\n1;word\n",
        "My list\nword\nNew York\nنفط\nword\n",
        "Mine\n\nword\nNew York\nنفط\nword\n",
        "Stop words,\ncount,word\n3,New York\n2,نفط\n1,word\n",
        "Values,Details\ncount,word\n3,New York\n2,نفط\n1,word\n",
        "Exported:,2024\ncount,word\n3,New York\n2,نفط\n1,word\n",
    ],
)
def test_read_entries_accepts_common_layouts(tmp_path, content):
    (tmp_path / "stop.csv").write_bytes(content.encode())
    assert list(read_entries(tmp_path / "stop.csv")) == ["New York", "نفط", "word"]


@pytest.mark.parametrize(
    ("content", "expected_entries", "expected_warning"),
    [
        ("My list\nword\noil", ["oil"], "line 2 is treated as a header"),
        ("gas\nword\noil", ["gas", "word", "oil"], "line 2: word is treated as an entry"),
        ("word\n\nterm\noil", ["term", "oil"], ""),
        ("stop word,count\nword,2\noil,1", ["word", "oil"], ""),
        ("New York\nterm\noil", ["New York", "term", "oil"], "line 2: term is treated as an entry"),
    ],
)
def test_read_entries_warns_about_ambiguous_header(
    tmp_path, monkeypatch, content, expected_entries, expected_warning
):
    warnings = []
    monkeypatch.setattr("siyaq.utils.logging.logger.warning", warnings.append)
    (tmp_path / "stop.txt").write_text(content)
    assert list(read_entries(tmp_path / "stop.txt")) == expected_entries
    assert [expected_warning in message for message in warnings] == [True] * bool(expected_warning)


def test_stop_words_are_picklable():
    stopwords = StopWords(words=["oil"])
    texts = ["the oil price", "the gas price", "gas and oil"]
    before = preprocess(texts, stopwords=stopwords)[0]
    after = preprocess(texts, stopwords=pickle.loads(pickle.dumps(stopwords)))[0]
    assert after.vocabulary.terms == before.vocabulary.terms == ["gas", "price"]


def test_read_entries_rejects_space_separated_list(tmp_path):
    (tmp_path / "stop.txt").write_text("oil\n" + "gas " * 20)
    with pytest.raises(SiyaqError, match="line 2: 20 words"):
        list(read_entries(tmp_path / "stop.txt"))


def test_preprocess_merges_listed_phrases():
    texts = [
        "the Bank of England rate",
        "bank, of England",
        "الأمم المتحدة",
        "中国经济发展",
        "bank of",
        "England",
    ]
    phrases = ["bank of england", "England rate", "أمم متحدة", "中国经济"]
    assert preprocess_to_forms(texts, phrases=phrases)[:5] == [
        ["Bank of England", "rate"],
        ["bank", "England"],
        ["الأمم المتحدة"],
        ["中国经济", "发展"],
        ["bank"],
    ]


def test_stop_words_remove_listed_phrase():
    stopwords = StopWords(words=["Wall Street"])
    assert preprocess_to_forms(
        ["Wall Street oil"], phrases=["Wall Street"], stopwords=stopwords
    ) == [["oil"]]


def test_automatic_phrases_ignore_duplicate_posts():
    texts = generate_random_posts(300)
    for index in range(40):
        texts[index] += " Hong Kong" if index % 2 else " chief executive officer"
    texts += ["pink zebra"] * 50
    corpus, _ = preprocess(texts, ["en"] * len(texts), automatic_phrases=True)
    actual = [form for form in corpus.vocabulary.forms if " " in form]
    assert actual == ["chief executive officer", "Hong Kong"]


@pytest.fixture(scope="module")
def training_result():
    stopwords = StopWords(words=["central bank"])
    corpus, rows = preprocess(
        DEMO_TEXTS, phrases=["price of oil"], automatic_phrases=True, stopwords=stopwords
    )
    stored = json.loads(json.dumps(corpus.preprocessing))
    return corpus, rows, Preprocessor(stored, corpus.vocabulary)


def test_encode_reproduces_training_corpus(training_result):
    corpus, rows, preprocessor = training_result
    encoded, _ = preprocessor.encode(DEMO_TEXTS)
    expected = corpus.take(rows.document)
    for field in ("words", "starts", "languages", "opens_sentence"):
        assert np.array_equal(getattr(encoded, field), getattr(expected, field))


@given(
    st.lists(
        st.sampled_from([*DEMO_TEXTS[:9], "", "price of", "oil", "IT", "OIL", FRENCH]) | st.text()
    )
)
def test_encode_is_independent_of_batch(training_result, texts):
    encode = training_result[2].encode
    batch, statuses = encode(texts)
    for text, words, status in zip(
        texts, batch.split_by_document(batch.words), statuses, strict=True
    ):
        single, (single_status,) = encode([text])
        assert (single.words.tolist(), single_status) == (words.tolist(), status)
        assert (status == "ok") == (words.size > 0)


def test_encode_returns_failure_statuses(training_result):
    _, statuses = training_result[2].encode([None, "the", "zebras", FRENCH, ARABIC[::-1]])
    assert statuses == [
        "empty",
        "only stop words",
        "no known words",
        "language not in the model",
        "backwards Arabic",
    ]


@pytest.mark.parametrize("split", [str.split, tokenize])
def test_encode_matches_user_tokenization(split):
    texts = ["The prices are rising", ARABIC]
    corpus = Corpus.from_tokens(map(split, texts))
    encoded, statuses = Preprocessor(None, corpus.vocabulary).encode([*texts, "zebra"])
    assert encoded.words.tolist() == corpus.words.tolist()
    assert statuses == ["ok", "ok", "no known words"]
