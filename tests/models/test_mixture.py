import json

import numpy as np
import pytest

import siyaq
from siyaq.evaluate.subjects import score_subjects
from siyaq.io.archive import read_archive, write_archive
from siyaq.lexicon.links import Links
from siyaq.paths import RESOURCES
from siyaq.text import preprocess


def get_main_topics(proportions):
    return np.where(proportions.any(axis=1), proportions.argmax(axis=1), -1)


def generate_posts(sizes, prefix="", seed=0):
    """Return posts with a subject's name, 2 of its 6 other words and 5 background words."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    posts = [
        [
            f"{prefix}name{label}",
            *(f"{prefix}word{label}-{i}" for i in rng.choice(6, 2, replace=False)),
            *(f"{prefix}common{i}" for i in rng.choice(200, 5, replace=False)),
        ]
        for label in labels
    ]
    return posts, labels


@pytest.fixture(scope="module")
def demo():
    lines = (RESOURCES / "demo/posts.jsonl").read_text("utf-8").splitlines()
    posts = list(map(json.loads, lines))
    corpus, rows = preprocess([post["text"] for post in posts])
    return posts, corpus, rows, siyaq.Mixture().fit(corpus)


def test_fit_finds_subjects_of_unequal_sizes():
    posts, labels = generate_posts([400, 200, 100, 50, 25, 15])
    model = siyaq.Mixture().fit(siyaq.Corpus.from_tokens(posts))
    assert model.topics == 6
    assert np.mean(get_main_topics(model.doc_topics) == labels) > 0.97


def test_languages_share_a_topic_only_where_words_are_linked():
    french, french_labels = generate_posts([100] * 4, "f")
    german, german_labels = generate_posts([80] * 4, "g", seed=1)
    corpus = siyaq.Corpus.from_tokens(french + german, ["fr"] * 400 + ["de"] * 320)
    index = corpus.vocabulary.build_word_index()
    # Subjects 0 and 1 are shared, as is the background. Subjects 2 and 3 are unrelated.
    shared = [t[1:] for t in corpus.vocabulary.terms if t.startswith("f")]
    shared = [t for t in shared if t.startswith(("common", "name0", "name1", "word0", "word1"))]
    links = Links.from_entries([index["fr", f"f{t}"], index["de", f"g{t}"]] for t in shared)
    model = siyaq.Mixture(links=links).fit(corpus)
    labels = np.append(french_labels, np.where(german_labels < 2, 0, 2) + german_labels)
    scores = score_subjects(get_main_topics(model.doc_topics), labels, corpus.languages)
    assert (model.topics, scores["joined"], scores["conflated"]) == (6, 1, 0)


def test_demo_subjects_are_joined_across_3_languages(demo):
    posts, _, rows, model = demo
    topics = get_main_topics(model.doc_topics)[rows.document]
    scores = score_subjects(topics, [post["label"] for post in posts], rows.language)
    assert scores["subject_f"] > 0.9
    assert scores["conflated"] == 0


def test_result_is_independent_of_order_threads_and_seed(demo):
    _, corpus, _, model = demo
    order = np.random.default_rng(0).permutation(len(corpus))
    other = siyaq.Mixture(seed=7, threads=3).fit(corpus.take(order))
    np.testing.assert_array_equal(other.doc_topics, model.doc_topics[order])


def test_large_corpus_is_sampled_and_fully_assigned(monkeypatch):
    monkeypatch.setattr("siyaq.clustering.mixture.MAX_DOCUMENTS", 1000)
    monkeypatch.setattr("siyaq.clustering.mixture.DOCUMENTS_PER_BATCH", 256)
    posts, labels = generate_posts([600, 400, 300, 200])
    model = siyaq.Mixture().fit(siyaq.Corpus.from_tokens(posts))
    assert np.mean(get_main_topics(model.doc_topics) == labels) > 0.95


def test_subject_that_the_sample_misses_gets_a_topic(monkeypatch):
    posts, labels = generate_posts([900, 700, 500, 30])
    corpus = siyaq.Corpus.from_tokens(posts)
    monkeypatch.setattr("siyaq.clustering.mixture.MAX_DOCUMENTS", 200)
    assert siyaq.Mixture().fit(corpus).topics == 3
    monkeypatch.setattr("siyaq.models.mixture.MAX_DOCUMENTS", 200)
    model = siyaq.Mixture().fit(corpus)
    assert np.mean(get_main_topics(model.doc_topics)[labels == 3] == 3) > 0.8
    np.testing.assert_array_equal(model.transform(corpus), model.doc_topics)


def test_stored_model_infers_the_training_topics(demo, tmp_path):
    posts, _, rows, model = demo
    model.save(tmp_path / "model")
    inferred = siyaq.load(tmp_path / "model").infer([post["text"] for post in posts])
    proportions = inferred.filter(like="topic_").fillna(0).to_numpy()
    np.testing.assert_array_equal(proportions, model.doc_topics[rows.document])


def test_text_without_evidence_gets_no_topic():
    model = siyaq.Mixture().fit(siyaq.Corpus.from_tokens(generate_posts([100] * 4)[0]))
    inferred = model.infer(["common1 common2", "name2 word2-1", ""])
    assert inferred["status"].tolist()[:2] == ["fits no topic", "ok"]
    assert inferred["topic_0"].isna().tolist() == [True, False, True]


@pytest.mark.parametrize(
    "documents",
    [[["a"]], [["a"], []], [["a"], ["b"]], [["a", "b"]] * 30, [[f"w{i}"] for i in range(40)]],
)
def test_fit_accepts_degenerate_corpus(documents):
    model = siyaq.Mixture().fit(siyaq.Corpus.from_tokens(documents))
    assert model.topics >= 1
    assert np.isfinite(model.doc_topics).all()
    assert model.doc_topics.any()


def test_rare_language_gets_no_topic():
    posts = [*generate_posts([50] * 3)[0], ["name0"]]
    model = siyaq.Mixture().fit(siyaq.Corpus.from_tokens(posts, ["fr"] * 150 + ["de"]))
    assert not model.doc_topics[-1].any()


@pytest.mark.parametrize("name", ["word_weights", "priors", "salience", "themes"])
def test_load_rejects_inconsistent_parameters(demo, tmp_path, name):
    demo[-1].save(tmp_path / "model")
    header, arrays = read_archive(tmp_path / "model", "model", 2)
    arrays[f"parameters/{name}"] = arrays[f"parameters/{name}"][1:]
    write_archive(tmp_path / "model", "model", 2, header, arrays)
    with pytest.raises(siyaq.SiyaqError, match=name):
        siyaq.load(tmp_path / "model")
