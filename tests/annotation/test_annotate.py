import gc
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, pairwise

import commands
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import siyaq
from siyaq.annotation import annotator, tables, vocabulary
from siyaq.annotation.annotator import Annotator
from siyaq.annotation.arrow_tables import SCHEMAS
from siyaq.annotation.ngrams import NGramIndex
from siyaq.annotation.sentiment.features import extract_ngrams
from siyaq.text.words import find_word_spans

FRAGMENTS = [
    *"«»“”\"'‘’「」『』.,:!؟。，： \n\u200f\ufeffـ😀#@",
    *[
        " ",
        " قال ",
        " إن ",
        "مُحَمَّد",
        " وبغداد",
        "ﻣﺼﺮ",
        "ﷺ",
        " said ",
        "Jane Miller",
        " that ",
        "U.S.",
    ],
    *["表示", "王文斌", "北京", "𠮷", "3.5", "http://a.b/c.", "<br>", "&quot;", "according to "],
]
POSTS = [
    "قال محمد صلاح في القاهرة: «المباراة رائعة». ولم يكن الحكم سيئا.",
    None,
    'Oil fell. "It is a terrible day," said Jane Miller in London.',
    "😀",
    "王文斌在北京表示，合作很成功。",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join) | st.text())
def test_span_offsets_match_span_text(text):
    annotations = siyaq.annotate(text)
    for span in (
        *annotations.sentences,
        *annotations.tokens,
        *annotations.entities,
        *annotations.quotes,
    ):
        assert span.text == text[span.start : span.end] != ""
    for spans in (annotations.sentences, annotations.tokens, annotations.entities):
        assert all(first.end <= second.start for first, second in pairwise(spans))
    for first, second in combinations([quote for quote in annotations.quotes if quote.marked], 2):
        assert first.end <= second.start or second.end <= first.end


ANNOTATOR = Annotator()
OPINIONS = [
    "not ",
    "but ",
    "very ",
    "good",
    "let ",
    "down",
    "لا ",
    "ما ",
    "جميل ",
    "جدا",
    "不",
    "好",
]
MARKUP = ['<a href="x y">', "<b", "www.", "WWW.", "#ClimateChange", "@张三", "\t", "\ud83d", "U."]
TEXTS = st.lists(st.sampled_from(FRAGMENTS + 3 * OPINIONS + MARKUP), max_size=8).map("".join)


@given(st.lists(st.tuples(TEXTS, st.sampled_from(["en", "ar", "zh", "fr", None])), max_size=5))
@example(
    [
        ("it was not", "en"),
        ("good, very", "en"),
        ("good but", "en"),
        ("good, let", "en"),
        ("down", "en"),
    ]
)
@example([("جميل", "ar"), ("جدا ما", "ar"), ("عجبني", "ar"), ("لكن", "ar")])
def test_annotate_batch_matches_annotate(posts):
    texts, languages = [text for text, _ in posts], [language for _, language in posts]
    annotated_texts = list(ANNOTATOR.annotate_batch(texts, languages))
    assert annotated_texts == [siyaq.annotate(*post) for post in posts]
    for annotations in annotated_texts:
        assert [token[:2] for token in annotations.tokens] == list(
            find_word_spans(annotations.text)
        )


def test_results_ignore_batch_size_and_threads(monkeypatch):
    texts = [f"{text} {index} ب{'ا' * index}" for index in range(20) for text in POSTS]
    expected = list(ANNOTATOR.annotate_batch(texts))
    monkeypatch.setattr(annotator, "BATCH_CHARACTERS", 200)
    monkeypatch.setattr(vocabulary, "MAX_CHUNK_CHARACTERS", 100)
    monkeypatch.setattr(vocabulary, "MAX_FORM_CHARACTERS", 400)
    assert list(ANNOTATOR.annotate_batch(texts)) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ANNOTATOR.annotate, texts)) == expected


def test_ngram_index_matches_training_names():
    ngrams = extract_ngrams(["جميل", "¬good", "", "好", "𠮷祥"])
    names = ngrams.get_names()
    assert names[-7:] == ["𠮷", "祥", ">", "<𠮷", "𠮷祥", "祥>", "<𠮷祥>"] and "¬ood>" in names
    indexed_names = list(dict.fromkeys(names[::2]))
    expected = [indexed_names.index(name) + 1 if name in indexed_names else 0 for name in names]
    assert NGramIndex(indexed_names).find_ids(ngrams).tolist() == expected


def test_annotate_restores_garbage_collector():
    siyaq.annotate("good")
    assert gc.isenabled()


@pytest.mark.parametrize("unit", ["«", '"a ', "ب", ".", "قال ", "said ", "Aa ", "说", "\n", "a. "])
def test_output_size_is_linear_for_repetitive_text(unit):
    text = unit * (100_000 // len(unit))
    annotations = siyaq.annotate(text)
    assert sum(len(span.text) for span in (*annotations.quotes, *annotations.entities)) <= 10 * len(
        text
    )


def test_reporting_verb_matches_after_direction_mark_but_not_in_url():
    assert siyaq.annotate("و\u202cقال الوزير إن السوق مستقرة").quotes[0].text == "السوق مستقرة"
    assert not siyaq.annotate("See http://a.org/he-said that page for the details").quotes


def test_annotate_rejects_list():
    with pytest.raises(siyaq.SiyaqError, match="one text"):
        siyaq.annotate(["a", "b"])


def annotate_into_directory(directory, texts, process_count):
    ids = [f"{index:03}" for index in range(len(texts))]
    pq.write_table(pa.table({"id": ids, "text": pa.array(texts, pa.string())}), directory / "posts")
    pq.write_table(pa.table({"language": ["und"] * len(texts)}), directory / "languages")
    outputs = {name: directory / name for name in SCHEMAS}
    tables.annotate_documents(
        Annotator(), directory / "posts", directory / "languages", outputs, process_count
    )
    return {name: pq.read_table(path).to_pylist() for name, path in outputs.items()}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_tables_match_annotate_for_any_batch_size_and_process_count(tmp_path, monkeypatch):
    texts = POSTS * 4
    single_batch_tables = annotate_into_directory(tmp_path, texts, 1)
    monkeypatch.setattr(tables, "BATCH_CHARACTERS", 100)
    monkeypatch.setattr("siyaq.io.table_writer.MAX_GROUP_ROWS", 10)
    assert annotate_into_directory(tmp_path, texts, 2) == single_batch_tables
    annotated_texts = {f"{index:03}": siyaq.annotate(text) for index, text in enumerate(texts)}
    assert [(row["id"], row["sentiment"]) for row in single_batch_tables["sentiment"]] == [
        (post_id, annotations.sentiment) for post_id, annotations in annotated_texts.items()
    ]
    for name in ("tokens", "entities", "quotes"):
        spans = [
            (post_id, span)
            for post_id, annotations in annotated_texts.items()
            for span in getattr(annotations, name)
        ]
        assert len(spans) >= 8
        for row, (post_id, span) in zip(single_batch_tables[name], spans, strict=True):
            if name != "quotes":
                sentence = annotated_texts[post_id].sentences[row.pop("sentence")]
                assert sentence.start <= span.start < sentence.end
            assert row == {"id": post_id, **span._asdict()}


def test_empty_posts_give_empty_tables(tmp_path):
    rows_by_table = annotate_into_directory(tmp_path, [None, ""], 1)
    assert [row["sentiment"] for row in rows_by_table.pop("sentiment")] == [None, None]
    assert not any(rows_by_table.values())


def test_annotate_target_uses_user_trained_models(tmp_path):
    files = {
        "posts.csv": "text\nاشترى مهن. خالد دواء بنادول أمس.\n",
        "names.txt": "اشترى خالد دواء <START:drug> بنادول <END> أمس .\n",
        "prose.txt": "".join(
            f"زار مهن. سعيد الموقع رقم {index} ثم عاد الى مكتبه\n" for index in range(40)
        ),
        "my.yaml": "name: own\nsource: {path: posts.csv}\n"
        "names: {train: [names.txt]}\nsentences: {train: [prose.txt]}\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    run = commands.run_siyaq(tmp_path, "run", "annotate", "--configfile", "my.yaml")
    assert run.returncode == 0, run.stderr
    directory = tmp_path / "results/own/annotations"
    assert pq.read_metadata(directory / "sentences.parquet").num_rows == 1
    (entity,) = pq.read_table(directory / "entities.parquet").to_pylist()
    assert (entity["id"], entity["text"], entity["type"]) == ("1", "بنادول", "DRUG")
