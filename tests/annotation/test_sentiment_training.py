import csv
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet as pq
import pytest
from commands import get_executed_rules, run_siyaq

from siyaq.annotation.batch import Batch
from siyaq.annotation.sentiment.analyser import SentimentAnalyser
from siyaq.annotation.sentiment.classifier import KIND, VERSION, SentimentClassifier
from siyaq.annotation.sentiment.features import MATCH_KIND_COUNT, FeatureTable
from siyaq.annotation.sentiment.training import SentimentExample, read_examples, train_classifier
from siyaq.errors import SiyaqError
from siyaq.io.archive import read_archive, write_archive

# Words that are in no lexicon, so that only training can distinguish them.
CUES = {"positive": "zorbly", "negative": "quangish", "neutral": "timetable"}
VEHICLES = ["bus", "tram", "ferry", "taxi", "train", "coach", "plane", "metro", "cable", "barge"]
EXAMPLES = [
    SentimentExample(f"the {vehicle} {verb} {cue}", label)
    for label, cue in CUES.items()
    for vehicle in VEHICLES
    for verb in ("was", "seems", "is")
]
EMPTY_PRIOR = SentimentClassifier(
    {}, np.zeros(MATCH_KIND_COUNT, complex), FeatureTable("", np.zeros(0, complex))
)
STORED_VERSION_2 = Path(__file__).parents[1] / "faults/stored_v2/classifier"


def predict_sentiment(analyser, text):
    labels, _, words = analyser.score_batch(Batch([text]), [None]).post_predictions
    return SimpleNamespace(label=labels[0], words=words[0])


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("sentiment") / "model"
    train_classifier(EXAMPLES).save(path)
    return path


def test_classifier_learns_and_reports_cue_words(model_path):
    analyser = SentimentAnalyser(classifier=model_path)
    for label, cue in CUES.items():
        assert predict_sentiment(analyser, f"our rickshaw was {cue}").label == label
    assert predict_sentiment(analyser, "our rickshaw was quangish").words[0] == "quangish"


def test_untrained_language_uses_default_model(model_path):
    assert (
        predict_sentiment(SentimentAnalyser(classifier=model_path), "الخدمة ممتازة").label
        == "positive"
    )


def test_classifier_uses_lexicon_words_absent_from_training(model_path):
    assert (
        predict_sentiment(SentimentAnalyser(classifier=model_path), "the bus was wonderful").label
        == "positive"
    )
    assert (
        predict_sentiment(SentimentAnalyser(classifier=model_path), "the bus was terrible").label
        == "negative"
    )


def test_classifier_keeps_default_weights_of_words_outside_lexicon(model_path):
    analyser = SentimentAnalyser(classifier=model_path)
    assert predict_sentiment(analyser, "ugh the bus, smh").label == "negative"


def test_train_classifier_ignores_example_order(tmp_path):
    for name, examples in ("forward", EXAMPLES), ("reversed", EXAMPLES[::-1]):
        train_classifier(examples, prior=EMPTY_PRIOR).save(tmp_path / name)
    assert (tmp_path / "forward").read_bytes() == (tmp_path / "reversed").read_bytes()


def test_version_2_classifier_reproduces_predictions():
    analyser = SentimentAnalyser(classifier=STORED_VERSION_2)
    assert predict_sentiment(analyser, "our rickshaw was quangish").label == "negative"
    assert predict_sentiment(analyser, "our rickshaw was zorbly").label == "positive"


def test_unknown_emoji_alone_is_not_judged():
    assert predict_sentiment(SentimentAnalyser(classifier=STORED_VERSION_2), "🐰").label is None


def test_train_classifier_accepts_two_labels():
    analyser = SentimentAnalyser(
        classifier=train_classifier(example for example in EXAMPLES if example.label != "neutral")
    )
    assert predict_sentiment(analyser, "so quangish").label == "negative"
    assert predict_sentiment(analyser, "so zorbly").label == "positive"
    assert predict_sentiment(analyser, "").label is None


def test_train_classifier_rejects_too_few_examples():
    with pytest.raises(SiyaqError, match="5 different negative texts, not 0"):
        train_classifier(example for example in EXAMPLES if example.label == "positive")


def test_read_examples_handles_spreadsheet_export(tmp_path):
    path = tmp_path / "labels.csv"
    rows = "My labels\r\nLabel;Text\r\nPOS;#great day\r\n-1;awful\r\n;not yet\r\nمحايد;كتاب\r\n"
    path.write_text(rows, encoding="utf-8-sig", newline="")
    assert read_examples({"path": str(path)}) == [
        SentimentExample("#great day", "positive"),
        SentimentExample("awful", "negative"),
        SentimentExample("كتاب", "neutral"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\nfine,positive\nhmm,4\n", "line 3: '4' is not positive"),
        ("text,mood\nfine,positive\n", r"no column 'label' \(sentiment.train.label\)"),
    ],
)
def test_read_examples_rejects_malformed_labels(tmp_path, content, message):
    (tmp_path / "labels.csv").write_text(content)
    with pytest.raises(SiyaqError, match=message):
        read_examples({"path": str(tmp_path / "labels.csv")})


@pytest.mark.parametrize("name", ["biases", "lexicon", "weights", "pair_weights", "length_norm"])
def test_classifier_load_rejects_invalid_array(name, tmp_path):
    header, arrays = read_archive(STORED_VERSION_2, KIND, VERSION)
    for array in (arrays[name][1:], arrays[name] * np.nan):
        write_archive(tmp_path / "model", KIND, VERSION, header, arrays | {name: array})
        with pytest.raises(SiyaqError, match="damaged"):
            SentimentClassifier.load(tmp_path / "model")


def test_workflow_applies_training_data_and_corrections(tmp_path):
    with (tmp_path / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *(example[:2] for example in EXAMPLES)])
    posts = "text,language\nthe boat was quangish,en\nالفيلم طحينة,ar\n"
    (tmp_path / "posts.csv").write_text(posts, encoding="utf-8")
    (tmp_path / "fixes.csv").write_text("word,polarity\nطحينة,positive\n", encoding="utf-8")
    (tmp_path / "my.yaml").write_text(
        "name: mine\nsource: {path: posts.csv}\n"
        "sentiment: {train: {path: labels.csv}, corrections: fixes.csv}\n"
    )
    run = run_siyaq(tmp_path, "run", "lexicon", "annotate", "--configfile", "my.yaml")
    assert "train_sentiment" in get_executed_rules(run)
    results = tmp_path / "results" / "mine"
    table = pq.read_table(results / "annotations" / "sentiment.parquet")
    assert table["sentiment"].to_pylist() == ["negative", "positive"]
    assert "طحينة" in (results / "lexicon" / "arabic_positive.dic").read_text("utf-8").split("\n")
    sheet = (results / "lexicon" / "sentiment_review.csv").read_text("utf-8-sig")
    assert "طحينة,positive,2.0,ar,correction,,1,طحينة" in sheet
