import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from siyaq.analysis.word_screening import screen_vocabulary
from siyaq.corpus import Corpus, Vocabulary
from siyaq.text.terms import compute_term


@pytest.fixture
def screen_words(tmp_path):
    def screen_words(forms, language="en", mentions=(), post_count=20, **columns):
        """Return the reasons of `forms`, given (name, type, post count) `mentions`."""
        corpus = Corpus.from_tokens([forms] * post_count, [language] * post_count)
        forms = corpus.vocabulary.forms
        terms = [compute_term(form, language) for form in forms]
        vocabulary = Vocabulary(terms, corpus.vocabulary.languages, forms)
        corpus = Corpus(corpus.words, corpus.starts, corpus.languages, vocabulary)
        ids = list(map(str, range(post_count)))
        entities = [
            {"id": id_, "text": name, "name": name, "type": kind}
            for name, kind, count in mentions
            for id_ in ids[:count]
        ]
        schema = pa.schema(dict.fromkeys(["id", "text", "name", "type"], pa.string()))
        tables = {
            "documents": pa.table({"id": ids} | {c: [v] * post_count for c, v in columns.items()}),
            "rows": pa.table({"id": ids, "document": range(post_count)}),
            "entities": pa.Table.from_pylist(entities, schema),
        }
        for name, table in tables.items():
            pq.write_table(table, tmp_path / name)
        rows = screen_vocabulary(corpus, *(tmp_path / name for name in tables))
        return {row.word: row.reason for row in rows if row.word}

    return screen_words


@pytest.mark.parametrize(("post_count", "reason"), [(4, "rare"), (5, None)])
def test_rare_threshold_counts_posts_not_tokens(screen_words, post_count, reason):
    assert screen_words(["oil"] * 9, post_count=post_count) == {"oil": reason}


def test_person_needs_10_percent_of_posts_and_covers_phrases(screen_words):
    mentions = [("Ann Baker", "PER", 4), ("Oil", "PER", 1)]
    reasons = screen_words(["baker", "baker report", "oil"], mentions=mentions)
    assert reasons == {"baker": "person", "baker report": "person", "oil": None}


def test_capitalised_word_is_withheld_unless_location_or_organisation(screen_words):
    mentions = [
        ("Oslo", "LOC", 20),
        ("Sandvik", "MISC", 20),
        ("Jordan", "LOC", 15),
        ("Jordan", "PER", 5),
    ]
    reasons = screen_words(["Oslo", "Sandvik", "Jordan"], mentions=mentions)
    assert reasons == {"Oslo": None, "Sandvik": "capitalised", "Jordan": "person"}


@pytest.mark.parametrize(
    "value", ["Peter Lindqvist", "@peter_lindqvist84", "PeterLindqvist", "lindqvist@example.org"]
)
@pytest.mark.parametrize("column", ["author", "screenName", "posted_by"])
def test_author_column_withholds_its_words(screen_words, column, value):
    reasons = screen_words(["lindqvist", "forum"], source="forum", **{column: value})
    assert reasons == {"lindqvist": "author", "forum": None}


def test_name_in_gloss_withholds_word(screen_words):
    assert screen_words(["姚明", "石油"], "zh") == {"姚明": "capitalised", "石油": None}
    assert screen_words(["أوباما"], "ar", author="Obama") == {"أوباما": "gloss"}
