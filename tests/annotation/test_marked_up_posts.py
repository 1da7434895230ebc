import pytest

from siyaq import annotate
from siyaq.annotation.annotator import Annotator
from siyaq.annotation.arrow_tables import annotate_to_tables
from siyaq.annotation.names.examples import retokenize_sentences
from siyaq.annotation.names.labelled import LabelledSentence

ARTICLE = (
    '<p class="lead">It isn&#39;t late.</p><p>&quot;The <a href="/x" target="_blank">new ferry</a> '
    "is very good,&quot; said <b>Jane</b> O&#39;Brien.</p>"
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The service isn&#39;t good", "negative"),
        ("The service isn&amp;#39;t good", "negative"),
        ("Not today<br>Great ferry", "positive"),
        (r"Ferry again\nNot good", "negative"),
        ("渡轮又停了[泪][怒] 转发微博", "negative"),
        ("渡轮来了[心]", "positive"),
        ("I dont like it", "negative"),
        ("It doesnt work", "negative"),
        ("I cant wait", "positive"),
        ("I <3 you", "positive"),
        *(
            (f"Ferry again {face}", "negative")
            for face in (":(", ":-((", ":'(", ":/", "</3", "-_-", "T_T")
        ),
        *((f"Ferry again {face}", "positive") for face in (":)", ":-)", ";)", ":D", "=)", "^_^")),
        ("Ferry again:( see you", "negative"),
        ("Ferries:(a) one, x <3, in <3 days, http://a.example D:/x y=(1+2) std::(", "neutral"),
        ("渡轮如下:(一)港口", "neutral"),
    ],
)
def test_sentiment_uses_displayed_text(text, expected):
    assert annotate(text).sentiment == expected


@pytest.mark.parametrize("separator", ["<br>", "</p><p>", "</li><li>", r"\n"])
def test_line_markup_ends_sentence(separator):
    sentences = annotate(f"Not today{separator}Great ferry").sentences
    assert [sentence.text for sentence in sentences] == ["Not today", "Great ferry"]


def test_mastodon_mention_has_no_token_or_quotation():
    link = '<a href="https://a.example" class="u-url mention" target="_blank">@<span>sam</span></a>'
    annotations = annotate(f"{link} hello")
    assert [token.text for token in annotations.tokens] == ["hello"]
    assert annotations.quotes == annotations.entities == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [("RT @sam: وصل الوزير إلى القاهرة", "القاهرة"), ("@北京王文斌_88 我在上海", "上海")],
)
def test_retweet_prefix_and_handle_are_not_names(text, expected):
    assert [entity.name for entity in annotate(text).entities] == [expected]


def test_spans_slice_original_text():
    annotations = annotate(ARTICLE)
    (entity,), (quote,) = annotations.entities, annotations.quotes
    assert annotations.text == ARTICLE
    assert (entity.text, entity.name) == ("Jane</b> O&#39;Brien", "Jane O'Brien")
    assert quote.speaker == entity.name
    assert ARTICLE[quote.speaker_start : quote.speaker_end] == entity.text
    assert annotations.tokens[1].text == "isn&#39;t"
    for span in (*annotations.sentences, *annotations.tokens, entity, quote):
        assert ARTICLE[span.start : span.end] == span.text


def test_tables_match_annotate():
    texts = {"a": "Plain text", "b": ARTICLE, "c": "[deleted]", "d": "Rain<br>in <i>London</i>"}
    tables = annotate_to_tables(Annotator(), [(key, text, "en") for key, text in texts.items()])
    for name in ("sentences", "tokens", "entities", "quotes"):
        rows = tables[name].to_pylist()
        assert [(row["id"], row["start"], row["end"]) for row in rows] == [
            (key, span.start, span.end)
            for key, text in texts.items()
            for span in getattr(annotate(text, "en"), name)
        ]
        for row in rows if name != "sentences" else ():
            assert row["text"] == texts[row["id"]][row["start"] : row["end"]]
    assert tables["entities"]["sentence"].to_pylist() == [1, 1]


def test_name_labels_stay_aligned_after_markup():
    sentence = LabelledSentence(["RT", "@sam:", "&quot;", "زار", "مصر"], [*"OOOO", "B-LOC"])
    for retokenized in retokenize_sentences([sentence, sentence], "ar"):
        assert retokenized == (['"', "زار", "مصر"], ["O", "O", "B-LOC"])
