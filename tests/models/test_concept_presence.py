"""Topics of `concept` that are absent from a language."""

import numpy as np
import pytest
from planted import create_links
from sampler_helpers import interrupt_once

import siyaq
from siyaq import Concept, Corpus, SiyaqError
from siyaq.evaluate import score_subjects
from siyaq.samplers.concept import ConceptSampler

# Subjects 0 and 1 are shared. With 6 topics, the likelihood favours pairing the other 4 subjects.
SUBJECTS = {"en": [0, 1, 2, 3], "fr": [0, 1, 4, 5]}


def generate_subjects(subjects_by_language, documents_per_subject=60, length=10, word_count=12):
    """Return a corpus, links and subjects. 75% of a subject's words are linked in en and fr."""
    rng, docs, languages, subjects = np.random.default_rng(0), [], [], []
    for language, language_subjects in subjects_by_language.items():
        for subject in np.repeat(language_subjects, documents_per_subject).tolist():
            words = [f"s{subject}w{rank}" for rank in rng.integers(word_count, size=length)]
            docs.append([f"{language}-{word}" for word in [*words, f"common{rng.integers(5)}"]])
            languages.append(language)
            subjects.append(subject)
    corpus = Corpus.from_tokens(docs, languages)
    shared = set(subjects_by_language["en"]) & set(subjects_by_language["fr"])
    words = [f"s{subject}w{rank}" for subject in shared for rank in range(word_count) if rank % 4]
    words += [f"common{rank}" for rank in range(5)]
    return corpus, create_links(corpus, *(f"en-{word} fr-{word}" for word in words)), subjects


@pytest.fixture(scope="module")
def fit():
    corpus, links, subjects = generate_subjects(SUBJECTS)
    return corpus, subjects, Concept(6, links=links).fit(corpus, 200)


@pytest.mark.parametrize("sampler", ["dense", "sparse"])
@pytest.mark.parametrize("topic_count", [4, 6])
@pytest.mark.parametrize(("length", "word_count"), [(10, 12), (150, 600)])
def test_languages_share_only_common_subjects(sampler, topic_count, length, word_count):
    corpus, links, subjects = generate_subjects(SUBJECTS, length=length, word_count=word_count)
    model = Concept(topic_count, links=links, sampler=sampler).fit(corpus, 200)
    scores = score_subjects(model.doc_topics.argmax(axis=1), subjects, corpus.languages)
    assert (scores["conflated"], scores["joined"]) == (0, 1)


def test_unlinked_language_gets_exclusive_topics():
    corpus, links, subjects = generate_subjects({"en": [0, 1], "fr": [0, 1], "zh": [2, 3] * 2})
    main_topics = Concept(4, links=links).fit(corpus, 200).doc_topics.argmax(axis=1)
    is_chinese = corpus.languages == "zh"
    assert not set(main_topics[is_chinese]) & set(main_topics[~is_chinese])
    assert score_subjects(main_topics, subjects, corpus.languages)["joined"] == 1


@pytest.mark.parametrize("topic_count", [1, 2])
def test_fewer_topics_than_languages_give_valid_proportions(topic_count):
    corpus, links, _ = generate_subjects({"en": [0], "fr": [1], "zh": [2]})
    model = Concept(topic_count, links=links).fit(corpus, 100)
    assert model.doc_topics.sum(axis=1) == pytest.approx(1)
    assert np.isfinite([point.log_likelihood for point in model.trace]).all()


def test_seeded_topic_stays_in_language_of_seed_words():
    corpus, links, subjects = generate_subjects(SUBJECTS)
    seed_words = [[f"fr-s{subject}w{rank}" for rank in range(4)] for subject in (4, 5)]
    model = Concept(4, links=links, seed_words=seed_words).fit(corpus, 200)
    main_topics = model.doc_topics.argmax(axis=1)
    assert model.parameters["presence"][1, :2].all()
    assert set(main_topics[np.array(subjects) == 4]) == {0}


def test_absent_topics_have_zero_proportion_in_training_and_inference(fit, tmp_path):
    corpus, _, model = fit
    model.save(tmp_path / "model")
    inferred = siyaq.load(tmp_path / "model").transform(corpus)
    is_present = model.parameters["presence"][(corpus.languages == "fr").astype(int)]
    assert not is_present.all()
    for proportions in (model.doc_topics, inferred):
        assert np.array_equal(proportions > 0, is_present)
        assert proportions.sum(axis=1) == pytest.approx(1)
    assert np.mean(inferred.argmax(axis=1) == model.doc_topics.argmax(axis=1)) > 0.95
    assert np.array_equal(model.transform(corpus.take(np.array([300]))), inferred[[300]])


def test_empty_document_gets_shared_prior(fit):
    corpus, _, model = fit
    empty = Corpus(corpus.words[:0], np.zeros(2, np.int64), np.array(["de"]), corpus.vocabulary)
    assert model.transform(empty)[0] == pytest.approx(model.alphas / model.alphas.sum())


@pytest.mark.parametrize(
    "presence", [np.ones((3, 6), bool), np.ones((2, 6)), np.zeros((2, 6), bool)]
)
def test_load_rejects_invalid_presence(presence, fit, tmp_path, monkeypatch):
    *_, model = fit
    monkeypatch.setitem(model.parameters, "presence", presence)
    model.save(tmp_path / "model")
    with pytest.raises(SiyaqError, match="not a valid model"):
        siyaq.load(tmp_path / "model")


def test_withdrawal_is_independent_of_threads_and_document_order():
    corpus, links, _ = generate_subjects(SUBJECTS, 1300)  # several blocks
    order = np.random.default_rng(0).permutation(len(corpus))
    serial = Concept(6, links=links).fit(corpus, 60)
    parallel = Concept(6, links=links, threads=3).fit(corpus.take(order), 60)
    assert not serial.parameters["presence"].all()
    assert np.array_equal(serial.doc_topics[order], parallel.doc_topics)


@pytest.mark.parametrize("sampler", ["dense", "sparse"])
@pytest.mark.parametrize("interrupted_sweep", [75, 91])  # between the tests, and after them
def test_fit_resumes_exactly_after_withdrawal(sampler, interrupted_sweep, tmp_path, monkeypatch):
    corpus, links, _ = generate_subjects(SUBJECTS)
    model = Concept(6, links=links, sampler=sampler)
    expected = model.fit(corpus, 100).doc_topics
    started_sweeps = interrupt_once(monkeypatch, ConceptSampler, interrupted_sweep)
    with pytest.raises(KeyboardInterrupt):
        model.fit(corpus, 100, checkpoint=tmp_path / "checkpoint")
    model.fit(corpus, 100, checkpoint=tmp_path / "checkpoint")
    assert len(started_sweeps) == 101
    assert not model.parameters["presence"].all()
    assert np.array_equal(model.doc_topics, expected)
