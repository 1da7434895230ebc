import gzip

import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from siyaq.text import arabic
from siyaq.text.terms import is_stop_word

LETTERS = st.characters(min_codepoint=0x600, max_codepoint=0x6FF)
PRESENTATION_FORMS = st.characters(min_codepoint=0xFB50, max_codepoint=0xFEFF)
WORDS = st.text(LETTERS | PRESENTATION_FORMS | st.sampled_from("الوهيةنتـَٔ\u200f"), max_size=10)


def test_normalization_and_stemming_match_lucene(data_directory):
    with gzip.open(data_directory / "arabic/lucene_golden.tsv.gz", "rt", encoding="utf-8") as lines:
        words, normalized, stems = zip(
            *(line.rstrip("\n").split("\t") for line in lines), strict=True
        )
    assert len(words) == 20_000
    assert tuple(map(arabic.apply_light_normalization, words)) == normalized
    assert tuple(arabic.split(word).stem for word in normalized) == stems
    # A term differs from Lucene's only if `normalize_spelling` changes the word, as for Persian
    # yeh.
    terms = arabic.stem_column(pa.array(words)).to_pylist()
    for term, expected, word in zip(terms, stems, normalized, strict=True):
        assert term == expected or arabic.normalize_spelling(word) != word


@pytest.mark.parametrize(
    ("word", "expected_parts"),
    [
        ("والحكومة", ("وال", "حكوم", "ه")),
        ("للمعلمين", ("لل", "معلم", "ين")),
        ("سياراتها", ("", "سيار", "اتها")),
        ("وقت", ("", "وقت", "")),
        ("فلسطين", ("", "فلسط", "ين")),
        ("الم", ("", "الم", "")),
    ],
)
def test_split_returns_prefix_stem_and_suffix(word, expected_parts):
    assert arabic.split(arabic.normalize(word)) == expected_parts


def test_normalize_spelling_composes_combining_hamza():
    assert arabic.normalize_spelling("مسو\u0654ول") == "مسؤول"
    assert (
        arabic.normalize_spelling("ري\u064e\u0654يس")
        == arabic.normalize_spelling("ری\u0654یس")
        == "رئيس"
    )


@given(WORDS)
@example("\u08fbـ\u1cd6")
def test_normalize_is_idempotent_and_split_is_lossless(word):
    normalized = arabic.normalize(word)
    assert arabic.normalize(normalized) == normalized
    assert "".join(arabic.split(normalized)) == normalized


@given(st.lists(WORDS))
def test_batch_stemming_matches_stem_word(words):
    expected = list(map(arabic.stem_word, words))
    assert arabic.stems(words) == expected
    assert (
        arabic.stem_column(pa.array([*words, None], pa.large_string())).to_pylist()[:-1] == expected
    )


def test_buckwalter_converts_in_both_directions():
    assert arabic.to_buckwalter("الْحُكُومَةُ أَعْلَنَتْ") == "AloHukuwmapu >aEolanato"
    assert arabic.from_buckwalter("ma$oruwEN |xar") == "مَشْرُوعٌ آخَر"
    assert arabic.to_buckwalter("ﻛﺘﺎﺏ") == arabic.to_buckwalter("کتاب") == "ktAb"


@given(st.text("ءآأؤإئابةتثجحخدذرزسشصضطظعغـفقكلمنهوىيًٌٍَُِّْٰٱپ "))
def test_buckwalter_round_trip(text):
    assert arabic.from_buckwalter(arabic.to_buckwalter(text)) == text


@pytest.mark.parametrize("word", "وفي فإنها ولكنهم بأنه لهذه وعليها الى فى عَلَى وكانت بعضهم".split())  # noqa: SIM905
def test_is_stop_word_accepts_function_words_with_clitics(word):
    assert is_stop_word(word, "ar")


@pytest.mark.parametrize("word", "علي ولاية فهم فلك قوة آية والي نفسي إمام كلية لبنان وزير".split())  # noqa: SIM905
def test_is_stop_word_rejects_similar_content_words(word):
    assert not is_stop_word(word, "ar")
