import numpy as np
import pytest

import siyaq
from siyaq import Corpus, SiyaqError, Tree
from siyaq.evaluate import clustering_scores, score_language_mixing
from siyaq.lexicon.links import Links
from siyaq.models import limits
from siyaq.models.constraints_file import read_constraints
from siyaq.models.tree import SAMPLERS
from siyaq.text import preprocess
from siyaq.text.statuses import NO_MODELLED_WORD

NO_LINKS = Links.from_entries([])
TRUE_TOPICS = np.arange(120) % 3
LANGUAGES = ["ar"] * 60 + ["en"] * 60


def generate_corpus(languages=LANGUAGES, order=slice(None)):
    """Return 3 topics of 5 words each, with the word `unlinked` in every document."""
    rng = np.random.default_rng(0)
    docs = [
        [*(f"w{topic}{n}" for n in rng.integers(5, size=20)), "unlinked"] for topic in TRUE_TOPICS
    ]
    docs[-1] = ["unlinked"]
    return Corpus.from_tokens(docs[order], languages[order])


def link_translations(corpus):
    word_ids = corpus.vocabulary.build_word_index()
    terms = sorted(set(corpus.vocabulary.terms) - {"unlinked"})
    return Links.from_entries([word_ids["ar", term], word_ids["en", term]] for term in terms)


def get_topic_counts(model, term, language="en"):
    return model.word_topic[model.vocabulary.build_word_index()[language, term]]


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_default_settings_align_topics_across_languages(sampler):
    corpus = generate_corpus()
    model = Tree(3, links=link_translations(corpus), sampler=sampler).fit(corpus, 50)
    assert clustering_scores(TRUE_TOPICS[:-1], model.doc_topics[:-1].argmax(1))["f_measure"] == 1
    assert score_language_mixing(model.doc_topics, LANGUAGES) == 1
    assert model.word_topic.sum() == 119 * 20


@pytest.mark.parametrize(
    ("languages", "words", "is_modelled"),
    [
        (LANGUAGES, "auto", False),
        (LANGUAGES, "all", True),
        (["ar"] * 3 + ["en"] * 117, "auto", True),
    ],
)
def test_unlinked_words_are_excluded_only_in_multilingual_corpus(languages, words, is_modelled):
    corpus = generate_corpus(languages)
    model = Tree(3, links=link_translations(corpus), words=words).fit(corpus, 2)
    assert get_topic_counts(model, "unlinked").any() == is_modelled


def test_fit_is_independent_of_document_order():
    links = link_translations(generate_corpus())
    forward = Tree(5, links=links).fit(generate_corpus(), 20)
    reversed_fit = Tree(5, links=links, threads=2).fit(
        generate_corpus(order=slice(None, None, -1)), 20
    )
    assert np.array_equal(forward.doc_topics, reversed_fit.doc_topics[::-1])


def test_partitioned_fit_is_independent_of_threads_and_obeys_cannot_links():
    rng = np.random.default_rng(0)
    corpus = Corpus.from_tokens([list(map(str, doc)) for doc in rng.integers(400, size=(2600, 40))])
    links = Links.from_entries([n, n + 1] for n in range(20, 300))  # one chain of ambiguous words
    cannot_links = [["0", "1"], ["1", "10"], ["10", "100"]]
    serial, parallel = (
        Tree(40, links=links, cannot_link=cannot_links, threads=threads).fit(corpus, 60)
        for threads in (1, 3)
    )
    assert np.array_equal(serial.token_topics, parallel.token_topics)
    assert np.array_equal(serial.parameters["counts"], parallel.parameters["counts"])
    for first, second in cannot_links:
        assert not (
            get_topic_counts(serial, first, "und") * get_topic_counts(serial, second, "und")
        ).any()


def test_memory_estimate_includes_branch_lists(monkeypatch):
    corpus = Corpus.from_tokens([list(map(str, range(1000)))])
    monkeypatch.setattr(limits, "get_memory_limit", lambda: 16 * 1000 * 100)
    Tree(100, links=NO_LINKS).fit(corpus, 1)
    with pytest.raises(SiyaqError, match="reduce `topics`"):
        Tree(100, links=NO_LINKS, sampler="fast").fit(corpus, 1)


def test_loaded_model_infers_identically(tmp_path):
    corpus = generate_corpus()
    model = Tree(3, links=link_translations(corpus)).fit(corpus, 50)
    model.save(tmp_path / "model")
    loaded = siyaq.load(tmp_path / "model")
    proportions = loaded.transform(corpus)
    assert np.array_equal(proportions, model.transform(corpus))
    assert np.array_equal(proportions[:-1].argmax(1), model.doc_topics[:-1].argmax(1))
    assert loaded.emissions.sum(axis=0) == pytest.approx([2, 2, 2])  # one for each language


@pytest.mark.parametrize("name", ["first_paths", "parents", "priors", "counts"])
def test_load_rejects_malformed_tree(tmp_path, name):
    model = Tree(2, links=NO_LINKS).fit(generate_corpus(), 1)
    model.parameters[name] = model.parameters[name] * 0 - (name == "counts")
    model.save(tmp_path / "model")
    with pytest.raises(SiyaqError, match="tree is malformed"):
        siyaq.load(tmp_path / "model")


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_cannot_link_separates_words_and_translations(sampler):
    corpus = generate_corpus()
    links = [["w00", "w01"], ["w01", "w02"]]
    model = Tree(4, links=link_translations(corpus), cannot_link=links, sampler=sampler).fit(
        corpus, 50
    )
    for language in ("ar", "en"):
        first, middle, last = (get_topic_counts(model, f"w0{n}", language) for n in range(3))
        assert not (middle * (first + last)).any()
        assert (first * last).any()


def test_must_link_joins_words_that_never_cooccur():
    corpus = generate_corpus(["en"] * 120)
    for partner in (1, 2):
        links = [[f"w0{n}", f"w{partner}{n}"] for n in range(5)]
        model = Tree(3, links=NO_LINKS, must_link=links).fit(corpus, 100)
        first, linked, unlinked = (
            get_topic_counts(model, f"w{s}0") for s in (0, partner, 3 - partner)
        )
        assert first @ linked > 5 * (first @ unlinked)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"must_link": [["0", "1"], ["1", "2"]], "cannot_link": [["0", "2"]]}, "'0' and '2'"),
        ({"cannot_link": [[str(n), str(n + 1)] for n in range(100)]}, "over 1,000 sets"),
        ({"cannot_link": [list(map(str, range(300)))]}, "limit is 200"),
        ({"must_link": ["oil", "gas"]}, "lists of 2 or more words"),
        ({"sampler": "quick"}, "one of vector"),
        ({"words": "linked"}, "no word has a link"),
    ],
)
def test_tree_rejects_invalid_settings(settings, message):
    with pytest.raises(SiyaqError, match=message):
        Tree(2, links=NO_LINKS, **settings).fit(Corpus.from_tokens([list(map(str, range(300)))]), 1)


def test_fit_warns_of_unknown_linked_word(caplog):
    Tree(2, links=NO_LINKS, must_link=[["w00", "typo"]]).fit(generate_corpus(), 1)
    assert "'typo' is not in the vocabulary" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "must,oil,crude\ncannot,bank,river,shore\n",
        "\ufeffLinks\r\n\r\nKind;Words\r\nMust-link; oil ;crude;\r\nCANNOT;bank;river;shore",
        "# a note\nmust oil crude\ncannot: bank river shore\n",
        "word1,notes,kind,word2,word3\noil,see p. 3,must,crude\nbank,,cannot,river,shore\n",
        "must: oil, crude\ncannot: bank, river, shore\n",
    ],
)
def test_read_constraints_accepts_format_variants(tmp_path, text):
    (tmp_path / "links.csv").write_bytes(text.encode())
    assert read_constraints(tmp_path / "links.csv") == (
        [["oil", "crude"]],
        [["bank", "river", "shore"]],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("must,a,b\n\nmustard,a,b", "line 3: expected"),
        ("mist,a,b\nmust,a,b", "line 1: expected"),
        ("must,a,b\ncannot,a", "line 2: a link needs 2"),
        ("", "has no row"),
    ],
)
def test_constraints_error_names_line(tmp_path, text, message):
    (tmp_path / "links.csv").write_text(text)
    with pytest.raises(SiyaqError, match=message):
        Tree(constraints=tmp_path / "links.csv")


@pytest.mark.parametrize(("repeats", "is_kept"), [(1, True), (40, False)])
def test_skewed_entry_is_excluded_only_in_long_documents(repeats, is_kept):
    docs = [["both", "said"] * repeats] * 60
    docs += [["both", "both"] * repeats] * 40
    corpus = Corpus.from_tokens(docs, ["ar"] * 50 + ["en"] * 50)
    links = Links.from_entries([[0, 2], [1, 3]])
    assert (
        Tree(2, links=links).fit(corpus, 1).get_modelled_word_mask().tolist() == [True, is_kept] * 2
    )
    assert Tree(2, links=links, words="linked").fit(corpus, 1).get_modelled_word_mask().all()


@pytest.mark.parametrize("sampler", ["vector", "fast-est"])
def test_seed_words_determine_topic_indices(sampler):
    corpus = generate_corpus()
    seeds = [["w20"], ["w00"], ["w10"]]
    model = Tree(3, links=link_translations(corpus), seed_words=seeds, sampler=sampler).fit(
        corpus, 30
    )
    assert np.array_equal(model.doc_topics[:-1].argmax(1), (TRUE_TOPICS[:-1] + 1) % 3)


def test_infer_flags_text_without_linked_words():
    posts = [
        ("en", "oil prices"),
        ("ar", "أسعار النفط"),
        ("en", "football team"),
        ("zh", "足球 石油"),
    ]
    posts += [("en", "zzqx qqzx")]
    corpus, _ = preprocess([text for _, text in posts], [code for code, _ in posts])
    model = Tree(2, must_link=[["Oil", "Prices"]]).fit(corpus, 20)
    assert get_topic_counts(model, "price").any()
    inferred = model.infer(["oil prices", "zzqx qqzx"], languages=["en", "en"])
    assert inferred.status.tolist() == ["ok", NO_MODELLED_WORD]
    assert inferred.topic_0.isna().tolist() == [False, True]
