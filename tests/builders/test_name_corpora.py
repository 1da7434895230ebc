from siyaq.annotation.names.storage import load_default_model
from siyaq.builders.json_lines import read_json_lines, write_json_lines
from siyaq.builders.names.corpora import write_labelled_sentences, write_unlabelled_sentences
from siyaq.builders.names.selection import select_segments


def test_write_labelled_sentences_omits_test_text_and_unlabels_handles(tmp_path):
    sentences = [
        ("train", "@ sam met Jane", "B-PER B-PER O B-PER"),
        ("train", "In Ohio", "O B-LOC"),
        ("test", "In Ohio", "O B-LOC"),
    ]
    write_json_lines(
        tmp_path / "ner_en_btc.jsonl",
        (
            {"split": split, "tokens": text.split(), "tags": tags.split()}
            for split, text, tags in sentences
        ),
    )
    write_labelled_sentences([tmp_path / "ner_en_btc.jsonl"], "en", tmp_path / "output")
    assert [(row["tokens"], row["tags"]) for row in read_json_lines(tmp_path / "output")] == [
        (["@user", "met", "Jane"], ["O", "O", "B-PER"])
    ]


def test_write_unlabelled_sentences_omits_test_and_excluded_text(tmp_path):
    rows = [{"text": "kept"}, {"text": "held", "split": "test"}, {"text": "excluded"}]
    write_json_lines(tmp_path / "posts", [*rows, {"text": "autre", "language": "fr"}])
    write_json_lines(tmp_path / "other", rows[2:])
    write_unlabelled_sentences(
        [tmp_path / "posts"], [tmp_path / "other"], "en", tmp_path / "output"
    )
    assert read_json_lines(tmp_path / "output") == [{"tokens": ["kept"], "corpus": "posts"}]


def test_select_segments_prefers_uncertain_words_within_budget():
    texts = ["it is not here", "we met Zorblat today", "that was so good"]
    rows = [{"tokens": text.split(), "corpus": "posts"} for text in texts]
    selected = list(select_segments(load_default_model("en"), rows, {"posts": 4}, shard_count=2))
    assert [row["shard"] for row in selected] == [0, 1]
    assert selected[0]["tokens"] == rows[1]["tokens"]
