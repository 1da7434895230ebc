import random

import pyarrow as pa
import pytest

import siyaq
from siyaq.annotation.arrow_tables import SCHEMAS
from siyaq.annotation.linking.aliases import read_aliases
from siyaq.annotation.linking.corpus import link_mentions
from siyaq.annotation.linking.post import link_post
from siyaq.annotation.linking.tables import link_tables
from siyaq.annotation.spans import Entity
from siyaq.annotation.tables import annotate_texts
from siyaq.errors import SiyaqError


def parse_post(post):
    """Parse "Paris/LOC; Jane Miller" into mentions. The default type is PER."""
    return [(*f"{mention}/PER".split("/")[:2],) for mention in post.split("; ")]


def link_corpus(*posts, aliases=None):
    links, indices = link_mentions(map(parse_post, posts), aliases or {})
    return [links[index] for index in indices]


def get_entities(*posts, aliases=None):
    return [link and link[0] for link in link_corpus(*posts, aliases=aliases)]


def get_post_entities(post):
    spans = [Entity(0, 1, name, name, entity_type) for name, entity_type in parse_post(post)]
    return [entity.entity for entity in link_post(spans, [])[0]]


@pytest.fixture
def load_aliases(tmp_path):
    def write_and_read(rows, header="name,entity,type"):
        path = tmp_path / "aliases.csv"
        path.write_text(f"{header}\n{rows}\n")
        return read_aliases(path)

    return write_and_read


@pytest.mark.parametrize(
    ("entity", "names"),
    [
        ("Barack Obama", "Obama; #Obama; OBAMA; Obama's; #BarackObama; President Obama"),
        ("Barack Obama", "أوباما; اوباما; باراك أوباما; باراك_أوباما; 奥巴马/LOC; 奧巴馬"),
        ("United States", "US/LOC; U.S./LOC; the United States/LOC; أمريكا/LOC; 美国/LOC"),
        ("Peru", "PERU/LOC; بيرو/LOC; 秘鲁/LOC"),
        ("Nanjing", "南京/LOC; 南京市/LOC; nanjing/LOC"),
    ],
)
def test_well_known_name_links_alone_and_in_corpus(entity, names):
    posts = names.split("; ")
    assert {get_post_entities(post)[0] for post in posts} == {entity}
    assert set(get_entities(*posts)) == {entity}


@pytest.mark.parametrize(
    "names",
    [
        "Zoë Brightwell; Zoe Brightwell; ZOE BRIGHTWELL; #zoebrightwell; Ms Brightwell",
        "Norvane/ORG; Norvane Inc./ORG; Norvane Corp/ORG",
        "عبد الله الخروصي; عبدالله الخروصي; الخروصي",
        "Martin Brandt; مارتن براندت; براندت; Brandt",
        "Karina Mikelson; 卡丽娜·米克尔森; 米克尔森",
        "Luo Tianming; 罗天明; 羅天明",
        "Hana Maria Kovac; Hana Kovac; Kovac",
        "Harbour Safety Inspection Board/ORG; HSIB/ORG",
        "صحارستان/LOC; صحارستان/LOC; وصحارستان/LOC",
    ],
)
def test_unlisted_name_links_across_posts(names):
    assert len(set(get_entities(*names.split("; ")))) == 1


@pytest.mark.parametrize(
    "names",
    [
        "Bill Clinton; Hillary Clinton; Clinton",
        "Barack Obama; Michelle Obama; Mrs Obama",
        "بيل كلينتون; Hillary Clinton; 克林顿",
        "Anna Kovac; Peter Kovac; Kovac",
        "محمد الخروصي; سالم الخروصي; الخروصي",
        "Wang Wei; 王伟; 王薇",
        "Manchester/LOC; Manchester United/ORG; Manchester City/ORG",
        "George Washington; Washington/LOC",
        "Harbour Safety Board/ORG; HSB/ORG",
        "C/MISC; C++/MISC; C#/MISC",
    ],
)
def test_different_referents_stay_apart(names):
    posts = names.split("; ")
    assert len(set(get_entities(*posts))) == len(posts)


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        ("Bill Clinton; Clinton", ["Bill Clinton"] * 2),
        ("Michelle Obama; Obama", ["Michelle Obama"] * 2),
        ("Obama; Michelle Obama", ["Barack Obama", "Michelle Obama"]),
        ("Kovac/LOC; Anna Kovac; Anna", ["Anna Kovac"] * 3),
        ("Anna Kovac; Peter Kovac; Kovac", ["Anna Kovac", "Peter Kovac", "Kovac"]),
        ("Harbour Safety Board/ORG; HSB/ORG", ["Harbour Safety Board"] * 2),
        ("Roy Norvane; Norvane/ORG", ["Roy Norvane", "Norvane"]),
        ("Union Station/LOC; US/LOC", ["Union Station", "United States"]),
    ],
)
def test_short_form_resolves_in_own_post(post, expected):
    assert get_post_entities(post) == get_entities(post) == expected


def test_surname_resolves_by_post_before_dominance():
    entities = get_entities(*["Anna Kovac"] * 9, "Peter Kovac; Kovac", "Kovac")
    assert entities[-2:] == ["Peter Kovac", "Anna Kovac"]


def test_single_bearer_does_not_take_surname_in_large_corpus():
    others = [f"Given{index} Family{index}" for index in range(600)]
    assert get_entities("Kovac", "Anna Kovac", *others)[0] == "Kovac"


def test_given_name_resolves_only_if_distinctive():
    posts = ["Harry", "Zoltan", *["Harry Kovac; Zoltan Brandt"] * 9, "Harry Mikelson"]
    assert get_entities(*posts)[:2] == ["Harry", "Zoltan Brandt"]


def test_entity_is_named_by_usual_full_name():
    posts = ["Chancellor Anna Kovac; Anna Kovac", "Anna Kovac", "Anna Kovac", "Ms Kovac"]
    assert set(get_entities(*posts)) == {"Anna Kovac"}


def test_type_follows_corpus_majority():
    links = link_corpus(*["Kovac"] * 4, "Kovac/LOC", *["Norvane/ORG"] * 10, "Norvane")
    assert set(links) == {("Kovac", "PER"), ("Norvane", "ORG")}


def test_name_of_person_and_place_keeps_both_types():
    links = link_corpus("Michael Jordan", "Jordan", "Jordan/LOC", "Jordan/LOC", "约旦")
    assert links[1:] == [("Michael Jordan", "PER"), *[("Jordan", "LOC")] * 3]


def test_links_do_not_depend_on_post_order():
    posts = ["Anna Kovac", "ANNA KOVAC", "Kovac/LOC", "Kovac", "Norvane/ORG", "NORVANE/MISC"]
    expected = dict(zip(posts, link_corpus(*posts), strict=True))
    for seed in range(5):
        random.Random(seed).shuffle(posts)
        assert dict(zip(posts, link_corpus(*posts), strict=True)) == expected


@pytest.mark.parametrize(
    ("rows", "posts", "expected"),
    [
        ("#POTUS,Barack Obama", ["POTUS", "أوباما"], ["Barack Obama"] * 2),
        ("POTUS,Obama", ["POTUS", "Barack Obama", "奥巴马"], ["Obama"] * 3),
        ("Barack Obama,أوباما", ["Obama", "اوباما", "奥巴马"], ["أوباما"] * 3),
        ("Kovac,Kovac", ["Anna Kovac; Kovac", "Kovac"], ["Anna Kovac", "Kovac", "Kovac"]),
        ("Obama,Obama", ["Obama", "Barack Obama"], ["Obama", "Barack Obama"]),
        ("Kovac,Peter Kovac", ["Anna Kovac", "Kovac"], ["Anna Kovac", "Peter Kovac"]),
        ("Ann,Anna\nAnna,Anna Kovac", ["Ann", "Anna Kovac"], ["Anna Kovac"] * 2),
        ("Ann,Anna\nAnna,Ann", ["Ann", "Anna"], ["Anna"] * 2),
        ("Good Morning,,none", ["Good Morning; Morning"], [None, "Morning"]),
    ],
)
def test_alias_corrects_entity(load_aliases, rows, posts, expected):
    assert get_entities(*posts, aliases=load_aliases(rows)) == expected


def test_alias_retypes_whole_entity(load_aliases):
    aliases = load_aliases("Fleetwood Mac;organisation", header="Name;Type")
    links = link_corpus("Fleetwood Mac; Mac", "FLEETWOOD MAC/MISC", aliases=aliases)
    assert {entity_type for _, entity_type in links} == {"ORG"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Kovac", "line 2: a row needs a name, and an entity or a type"),
        (",Anna Kovac", "line 2: a row needs a name"),
        ("Kovac,Anna Kovac\nKOVAC,Peter Kovac", "line 3: KOVAC contradicts line 2"),
    ],
)
def test_read_aliases_rejects_invalid_row(load_aliases, rows, message):
    with pytest.raises(SiyaqError, match=message):
        load_aliases(rows)


def test_dropped_name_is_no_speaker_entity(load_aliases):
    mentions = [
        {"id": "a", "start": start, "end": start + 5, "name": name, "type": "PER"}
        for start, name in [(0, "Hello"), (9, "Obama")]
    ]
    quotes = [{"id": "a", "speaker_start": start, "speaker_end": start + 5} for start in (0, 9)]
    rows = {"entities": mentions, "quotes": [*quotes, {}]}
    (_, entities), (_, linked) = link_tables(
        lambda name, _: [pa.Table.from_pylist(rows[name], SCHEMAS[name])],
        load_aliases("hello,,none"),
    )
    assert entities["name"].to_pylist() == ["Obama"]
    assert linked["speaker_entity"].to_pylist() == [None, "Barack Obama", None]


def test_annotate_fills_speaker_entity():
    quotes = siyaq.annotate("قال باراك أوباما إن الوضع مستقر. وقال مسؤول إن الوضع صعب.").quotes
    assert [quote.speaker_entity for quote in quotes] == ["Barack Obama", None]


def test_annotate_texts_links_across_texts():
    texts = ["Senator Jane Miller spoke in Ohio.", None, 'Ms Miller said: "We will win."']
    tables = annotate_texts(texts)
    assert tables["sentiment"]["id"].to_pylist() == ["0", "1", "2"]
    assert tables["quotes"].select(["id", "speaker_entity"]).to_pylist() == [
        {"id": "2", "speaker_entity": "Jane Miller"}
    ]


def test_annotate_texts_accepts_empty_corpus():
    assert [len(table) for table in annotate_texts([]).values()] == [0, 0, 0]


def test_forms_past_the_graph_limit_keep_their_own_or_known_name(monkeypatch):
    posts = ["Jane Millward"] * 3 + ["Millward", "Obama"]
    assert link_corpus(*posts)[3] == ("Jane Millward", "PER")
    monkeypatch.setattr("siyaq.annotation.linking.corpus.MAX_GRAPH_FORMS", 1)
    assert link_corpus(*posts)[3:] == [("Millward", "PER"), ("Barack Obama", "PER")]
