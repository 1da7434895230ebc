import csv
from itertools import combinations

import numpy as np
import pytest
from commands import get_error_line, run_siyaq

from siyaq import Corpus, SiyaqError
from siyaq.lexicon import cooccurrence, wordnet
from siyaq.lexicon.coverage import compute_coverage
from siyaq.lexicon.dictionaries import read_dictionary
from siyaq.lexicon.linking import find_links
from siyaq.lexicon.links import Links
from siyaq.lexicon.transliteration import NameIndex
from siyaq.text import preprocess


def make_corpus(**texts):
    return preprocess(list(texts.values()), list(texts))[0]


def find_linked_forms(corpus, *arguments, **options):
    entries = find_links(corpus, *arguments, **options).get_entries()
    return {frozenset(corpus.vocabulary.forms[word_id] for word_id in entry) for entry in entries}


def parse_groups(*entries):
    return {frozenset(entry.split()) for entry in entries}


def write_dictionary(tmp_path, text):
    path = tmp_path / "words.csv"
    path.write_bytes(text.encode())
    return path


def test_find_links_matches_inflections_in_3_languages():
    corpus = make_corpus(en="governments elections", ar="والحكومة الانتخابات", zh="政府 選舉")
    assert find_linked_forms(corpus) == parse_groups(
        "governments والحكومة 政府", "elections الانتخابات 選舉"
    )


def test_find_links_joins_arabic_and_chinese_without_english():
    assert find_linked_forms(make_corpus(ar="النفط المستشفى", zh="石油 医院")) == parse_groups(
        "النفط 石油", "المستشفى 医院"
    )


def test_find_links_is_empty_for_monolingual_corpus():
    assert find_linked_forms(make_corpus(ar="النفط البترول")) == set()


def test_find_links_matches_identical_latin_spelling():
    corpus = make_corpus(en="Zorblat 5G", ar="أطلقت Zorblat 5G")
    languages = np.array(corpus.vocabulary.languages)
    assert find_linked_forms(corpus) == parse_groups("Zorblat", "5G")
    assert [languages[entry].tolist() for entry in find_links(corpus).get_entries()] == [
        ["ar", "en"]
    ] * 2


def test_find_links_ignores_false_friends():
    corpus = Corpus.from_tokens([["pain", "g7"], ["pain", "g7"]], ["en", "fr"])
    assert find_linked_forms(corpus) == parse_groups("g7")


def test_find_links_matches_transliterated_names():
    corpus = make_corpus(en="Verstappen Saipov", ar="وفيرستابن سايبوف", zh="赛波夫")
    assert find_linked_forms(corpus) == parse_groups("Verstappen وفيرستابن", "Saipov سايبوف 赛波夫")


@pytest.mark.parametrize(
    ("word", "language", "name"),
    [
        ("غوارديولا", "ar", "Guardiola"),
        ("جوارديولا", "ar", "Guardiola"),
        ("ريهانا", "ar", "Rihanna"),
        ("روني", "ar", "Rooney"),
        ("آيبود", "ar", "iPod"),
        ("تشيلسي", "ar", "Chelsea"),
        ("كريستوفر", "ar", "Christopher"),
        ("沙利文", "zh", "Sullivan"),
        ("贝克汉姆", "zh", "Beckham"),
        ("宁波", "zh", "Ningbo"),
    ],
)
def test_name_index_ranks_same_name_first(word, language, name):
    names = [name, "Ryan", "Rana", "iPad", "Charles", "Sylvia", "Buckingham"]
    scores = NameIndex(names, language).find_matches(word)
    assert max(scores, key=scores.get) == 0


def test_find_links_rejects_chance_similarity():
    assert find_linked_forms(make_corpus(en="Furyk Michigan", ar="لفريق مزعج")) == set()


def test_sound_match_replaces_encoder_neighbours():
    corpus = make_corpus(en="Beyonce Claremont Saratoga", ar="بيونسيه")
    assert find_linked_forms(corpus) == parse_groups("Beyonce بيونسيه")


def test_find_links_ignores_other_names_of_same_kind():
    corpus = make_corpus(en="Trump Bush Obama Aleppo Syria", ar="ترامب حلب")
    assert find_linked_forms(corpus) == parse_groups("Trump ترامب", "Aleppo حلب")


def make_subject_posts(arabic_subject):
    """Return posts in which بيري occurs with 1 of the subjects of Perry and Berry."""
    subjects = {
        "Perry": ("song music album singer concert", "أغنية موسيقى ألبوم مغني حفل"),
        "Berry": ("army war soldier weapon missile", "جيش حرب جندي سلاح صاروخ"),
    }
    texts = []
    for name, (english, arabic) in subjects.items():
        for size in (2, 3, 4):
            texts += [" ".join([name, *words]) for words in combinations(english.split(), size)]
            prefix = ["بيري"] if name == arabic_subject else []
            texts += [" ".join([*prefix, *words]) for words in combinations(arabic.split(), size)]
    return texts, ["en" if text.isascii() else "ar" for text in texts]


@pytest.mark.parametrize("name", ["Perry", "Berry"])
def test_cooccurrence_selects_between_names_of_same_sound(name):
    groups = find_linked_forms(preprocess(*make_subject_posts(name))[0])
    assert {group for group in groups if "بيري" in group} == parse_groups(f"{name} بيري")


def test_find_links_is_independent_of_row_order(monkeypatch):
    monkeypatch.setattr(cooccurrence, "MAX_SAMPLED_TOKENS", 250)
    corpus = preprocess(*make_subject_posts("Perry"))[0]
    shuffled = corpus.take(np.random.default_rng(0).permutation(len(corpus)))
    assert find_links(shuffled).compute_digest() == find_links(corpus).compute_digest()


def test_entries_with_shared_word_are_not_merged(tmp_path):
    corpus = make_corpus(en="bank shore lender", ar="ضفة مصرف")
    path = write_dictionary(tmp_path, "en,ar\nbank|shore,ضِفَّة\nbanks|lender,المصرف\nabsent,ضفة\n")
    assert find_linked_forms(corpus, [path], builtin=False) == parse_groups(
        "bank shore ضفة", "bank lender مصرف"
    )


def test_user_dictionary_overrides_builtin_links(tmp_path):
    corpus = make_corpus(en="hair verse oil", ar="الشعر النفط")
    assert parse_groups("hair الشعر") <= find_linked_forms(corpus)
    assert find_linked_forms(corpus, [write_dictionary(tmp_path, "verse,شعر")]) == parse_groups(
        "verse الشعر", "oil النفط"
    )


def test_user_dictionary_links_any_language(tmp_path):
    corpus = make_corpus(en="bread", fr="pain")
    assert find_linked_forms(
        corpus, [write_dictionary(tmp_path, "en,fr\nbread,pain")]
    ) == parse_groups("bread pain")


@pytest.mark.parametrize(
    "text",
    [
        "en,ar\noil|crude,نفط\n",
        "oil|crude\tنفط",
        "\ufeffEN;AR\r\n\r\noil / crude;النفط\r\n",
        'My words\nEnglish,Arabic,note\n"Oil, crude",نِفْط,from the glossary\n',
        "English,العربية\noil|crude,نفط",
        "# a comment\nMy own words\noil|crude,نفط",
    ],
)
def test_read_dictionary_accepts_common_layouts(text, tmp_path):
    assert read_dictionary(write_dictionary(tmp_path, text)) == [
        [("en", "oil"), ("en", "crude"), ("ar", "نفط")]
    ]


def test_read_dictionary_keeps_first_entry_without_header(tmp_path):
    assert len(read_dictionary(write_dictionary(tmp_path, "oil,نفط\ngas,غاز"))) == 2
    assert len(read_dictionary(write_dictionary(tmp_path, "Arabic,العربية\nsea,بحر"))) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("en,ar\noil,نفط\n\ngas\n", "line 4: an entry needs words in two languages"),
        ("en,ar\noil,نفط,石油\n", "line 2: 3 cells, but the header has 2"),
        ("bread,хлеб\n", "line 1: .* or a header row"),
        ("src,tgt\noil,نفط\n", "line 1: two columns in Latin letters need a header"),
        ("oil,نفط,noun\n", "line 1: two columns in Latin letters need a header"),
        ("gas\noil,نفط\n", "line 1: an entry needs words in two languages"),
        ("en,ar\nنفط,oil\n", "line 2: `نفط` is in the column for `en`"),
        ("en,ar\n", "has no entries"),
    ],
)
def test_read_dictionary_rejects_malformed_file(text, message, tmp_path):
    with pytest.raises(SiyaqError, match=f"words.csv,? {message}"):
        read_dictionary(write_dictionary(tmp_path, text))


def test_links_round_trip_and_coverage(tmp_path):
    corpus = make_corpus(en="oil oil oil zorblat", ar="النفط")
    original = find_links(corpus)
    original.save(tmp_path / "links")
    links = Links.load(tmp_path / "links")
    assert (links.get_entries(), links.synsets) == (original.get_entries(), original.synsets)
    assert "oil" in wordnet.get_lemmas(links.synsets[0], "en")
    assert compute_coverage(links, corpus) == {"ar": (1, 1, 1, 1), "en": (2, 1, 4, 3)}


def test_find_links_rule_validates_dictionary_and_writes_coverage(tmp_path):
    (tmp_path / "posts.csv").write_text("text,language\nbread wine,en\npain fromage,fr\n", "utf-8")
    (tmp_path / "my.yaml").write_text(
        "name: my\nsource: {path: posts.csv}\nlinks: {dictionaries: [words.csv]}"
    )
    target = "results/my/lexicon/link_coverage.csv"
    write_dictionary(tmp_path, "en,fr\nbread\n")
    run = run_siyaq(tmp_path, "run", target, "--configfile", "my.yaml")
    assert "words.csv, line 2" in get_error_line(run)
    write_dictionary(tmp_path, "en,fr\nbread,pain\n")
    assert run_siyaq(tmp_path, "run", target, "--configfile", "my.yaml").returncode == 0
    with (tmp_path / target).open(encoding="utf-8-sig") as file:
        shares = {row["language"]: row["share"] for row in csv.DictReader(file)}
    assert shares == {"en": "0.5", "fr": "0.5"}
