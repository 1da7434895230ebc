import csv

import pytest

from siyaq.annotation.batch import Batch
from siyaq.annotation.sentiment.analyser import SentimentAnalyser
from siyaq.annotation.sentiment.review import write_review_sheet
from siyaq.errors import SiyaqError
from siyaq.lexicon import wordnet
from siyaq.lexicon.sentiment import FIRST_SENSE_ORIGIN, SentimentLexicon, fold_word
from siyaq.lexicon.sentiment_lists import build_lexicon, read_word_list


def write_file(path, text):
    path.write_text(text, encoding="utf-8", newline="")
    return path


def analyse_text(lexicon, text):
    return SentimentAnalyser(lexicon).score_batch(Batch([text]), [None])


def read_lines(path):
    return path.read_text("utf-8").splitlines()


@pytest.fixture(scope="module")
def lexicon_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("lists")
    positive_path = write_file(
        directory / "good.dic", "\ufeff; a comment\r\nProfit\r\n\r\nharvest\r\nrain\r\n"
    )
    negative_path = write_file(directory / "bad.dic", "debt\nrain\ndrought\nunemployment\n")
    lexicon = build_lexicon(positive_path, negative_path)
    lexicon.write_word_lists(directory)
    lexicon.save(directory)
    return directory


def test_user_lists_are_translated_through_first_senses(lexicon_directory):
    offset = wordnet.get_senses("drought", "n")[0].removesuffix("-n")
    for name, language, word in ("arabic", "ar", "جفاف"), ("chinese", "zh", "干旱"):
        assert word in [
            fold_word(line, language)
            for line in read_lines(lexicon_directory / f"{name}_negative.dic")
        ]
        rows = [
            line.split("\t")
            for line in read_lines(lexicon_directory / f"{name}_negative_matched.dic")
        ]
        assert [word, "drought", "n", offset] in [
            [fold_word(row[0], language), *row[1:]] for row in rows
        ]
        assert {row[0] for row in rows} == set(
            read_lines(lexicon_directory / f"{name}_negative.dic")
        )


def test_word_in_both_lists_is_omitted(lexicon_directory):
    assert read_lines(lexicon_directory / "english_positive.dic") == ["harvest", "profit"]
    assert read_lines(lexicon_directory / "english_negative.dic") == [
        "debt",
        "drought",
        "unemployment",
    ]


@pytest.mark.parametrize("text", ["More debts this year", "هذا عام البطالة", "今年很多人失业"])
def test_user_words_determine_label(lexicon_directory, text):
    assert analyse_text(lexicon_directory, text).post_predictions.labels[0] == "negative"


def test_shipped_lexicon_has_no_conflicts_or_function_words():
    matches = SentimentLexicon.load().matches["ar"]
    positive = {fold_word(entry.word, "ar") for entry in matches if entry.weight > 0}
    negative = {fold_word(entry.word, "ar") for entry in matches if entry.weight < 0}
    assert not positive & negative
    assert not {"من", "علي", "ان", "شركه", "نفط"} & (positive | negative)
    assert sum(entry.pos == "a" and entry.origin == FIRST_SENSE_ORIGIN for entry in matches) > 300


def test_everyday_words_can_be_disabled():
    assert analyse_text(build_lexicon(), "خايس").tagged.get_tags()[0] == "NEG"
    assert analyse_text(build_lexicon(everyday_words=False), "خايس").tagged.get_tags()[0] == "NULL"


@pytest.mark.parametrize(
    "content",
    [
        "word,polarity\nممتاز,negative\nسيء,neutral\nsick,positive\n",
        "\ufeffFixes\r\nPolarity;Word\r\nNEG;مُمْتَاز\r\n\r\nneutral;سيئ\r\nPositive;Sick\r\n",
        "ممتاز\tسلبي\nسيء\t0\nsick\t+1\n",
    ],
)
def test_corrections_override_every_layer(tmp_path, content):
    lexicon = build_lexicon(corrections_path=write_file(tmp_path / "fixes.csv", content))
    assert analyse_text(lexicon, "الخدمة ممتازة").post_predictions.labels[0] == "negative"
    assert analyse_text(lexicon, "الخدمة سيئة").post_predictions.labels[0] == "neutral"
    assert analyse_text(lexicon, "that was sick").post_predictions.labels[0] == "positive"
    lexicon.write_word_lists(tmp_path)
    words_by_polarity = {
        polarity_name: {
            fold_word(word, "ar") for word in read_lines(tmp_path / f"arabic_{polarity_name}.dic")
        }
        for polarity_name in ("positive", "negative")
    }
    assert "ممتاز" in words_by_polarity["negative"] - words_by_polarity["positive"]
    assert "سيء" not in words_by_polarity["negative"]


def test_correction_applies_to_verb_inflections(tmp_path):
    lexicon = build_lexicon(corrections_path=write_file(tmp_path / "fixes.csv", "أزعج,positive\n"))
    assert analyse_text(lexicon, "يزعجون").tagged.get_tags()[0] == "POS"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,polarity\ngood,positive\nbad,grim\n", "line 3: 'grim' is not positive"),
        ("good,positive\nbad\n", "line 2: '' is not positive"),
        ("good,positive\nGood,negative\n", "line 2: Good has another polarity on line 1"),
        ("word,polarity,weight\ngood,positive,nan\n", "line 2: the weight 'nan'"),
        ("word,polarity\n,positive\n", "line 2: the word is missing"),
        ("good\nbad\n", "no header row with the columns word, polarity"),
    ],
)
def test_build_lexicon_rejects_malformed_corrections(tmp_path, content, message):
    with pytest.raises(SiyaqError, match=message):
        build_lexicon(corrections_path=write_file(tmp_path / "fixes.csv", content))


@pytest.mark.parametrize(
    ("content", "message"),
    [("good\nfine\t2\n", "line 2"), ("good\nجيد\n", "line 2.*not English"), ("; no\n", "no words")],
)
def test_read_word_list_rejects_malformed_file(tmp_path, content, message):
    with pytest.raises(SiyaqError, match=message):
        read_word_list(write_file(tmp_path / "list.dic", content))


def test_review_sheet_yields_only_edited_rows(tmp_path):
    posts = [("فيلم جميل وقصة جميلة", "ar"), ("الجميل", "ar"), (None, None), ("terrible", "fr")]
    sheet = tmp_path / "sheet.csv"
    write_review_sheet(sheet, SentimentLexicon.load(), posts)
    rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    assert [(row["word"], row["frequency"]) for row in rows if row["frequency"] != "0"] == [
        ("جميل", "3")
    ]
    assert "beautiful" in rows[0]["english"]
    assert rows[0]["forms"] == "الجميل, جميل, جميلة"
    assert build_lexicon(corrections_path=sheet).corrections == []
    write_file(sheet, sheet.read_text("utf-8").replace("جميل,positive", "جميل,neutral", 1))
    assert [
        (entry.word, entry.weight) for entry in build_lexicon(corrections_path=sheet).corrections
    ] == [("جميل", 0)]


def test_correction_matches_mixed_han_and_latin_phrase(tmp_path):
    (tmp_path / "own.csv").write_text("word,polarity\n打call,positive\n", encoding="utf-8")
    lexicon = build_lexicon(corrections_path=tmp_path / "own.csv")
    assert analyse_text(lexicon, "打call").tagged.get_tags() == ["POS", "POS"]
