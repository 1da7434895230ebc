import json
from collections import Counter

import numpy as np
import pytest
from planted import generate_bilingual_corpus, generate_corpus
from sampler_helpers import interrupt_once

import siyaq
from siyaq import Concept, SiyaqError
from siyaq.evaluate.crosslingual import score_label_transfer, score_language_mixing
from siyaq.lexicon.links import Links
from siyaq.paths import RESOURCES
from siyaq.samplers.concept import ConceptSampler
from siyaq.text import preprocess


@pytest.fixture(scope="module")
def demo_fit():
    lines = (RESOURCES / "demo/posts.jsonl").read_text("utf-8").splitlines()
    posts = {
        key: [json.loads(line)[key] for line in lines] for key in ("text", "language", "label")
    }
    corpus, rows = preprocess(posts["text"], posts["language"])
    return posts, rows, Concept(6).fit(corpus)


def test_links_align_topics_across_languages():
    corpus, links, main_topics = generate_bilingual_corpus()
    model = Concept(4, links=links).fit(corpus, 200)
    assert score_label_transfer(model.doc_topics, corpus.languages, main_topics, "en", "fr") > 0.95
    assert score_language_mixing(model.doc_topics, corpus.languages) == 1
    for language in ("en", "fr"):
        in_language = np.array(model.vocabulary.languages) == language
        assert model.emissions[in_language].sum(axis=0) == pytest.approx(1, abs=1e-5)


def test_monolingual_topic_stays_monolingual():
    corpus, links, main_topics = generate_bilingual_corpus(document_count=400)
    documents = np.flatnonzero((main_topics != 0) | (corpus.languages == "en"))
    corpus, main_topics = corpus.take(documents), main_topics[documents]
    top_topics = Concept(4, links=links).fit(corpus, 200).doc_topics.argmax(axis=1)
    topic = np.bincount(top_topics[main_topics == 0]).argmax()
    assert np.mean(corpus.languages[top_topics == topic] == "en") > 0.9


def test_fit_is_independent_of_threads_and_document_order():
    corpus, links, _ = generate_bilingual_corpus(document_count=2600)  # several blocks
    order = np.random.default_rng(0).permutation(len(corpus))
    serial = Concept(40, links=links).fit(corpus, 60)
    parallel = Concept(40, links=links, threads=3).fit(corpus.take(order), 60)
    assert np.array_equal(serial.doc_topics[order], parallel.doc_topics)


@pytest.mark.parametrize("sampler", ["dense", "sparse"])
def test_interrupted_fit_resumes_exactly(sampler, tmp_path, monkeypatch):
    corpus, links, _ = generate_bilingual_corpus()
    model = Concept(4, links=links, sampler=sampler)
    expected = model.fit(corpus, 80).doc_topics
    started_sweeps = interrupt_once(monkeypatch, ConceptSampler, 63)
    with pytest.raises(KeyboardInterrupt):
        model.fit(corpus, 80, checkpoint=tmp_path / "checkpoint")
    model.fit(corpus, 80, checkpoint=tmp_path / "checkpoint")
    assert len(started_sweeps) == 81
    assert np.array_equal(model.doc_topics, expected)


def test_alpha_sum_is_fixed_only_by_default():
    corpus, links, _ = generate_bilingual_corpus()
    default_alphas = Concept(4, links=links).fit(corpus, 100).alphas
    assert default_alphas.sum() == pytest.approx(0.15 * 40)
    assert default_alphas.std() > 0
    assert Concept(4, links=links, alpha=6).fit(corpus, 100).alphas.sum() < 4


def test_seed_words_apply_across_languages():
    corpus, links, main_topics = generate_bilingual_corpus()
    model = Concept(4, links=links, seed_words=[["en-t2w0", "en-t2w4"]]).fit(corpus, 200)
    proportions = model.doc_topics[(main_topics == 2) & (corpus.languages == "fr")]
    assert np.mean(proportions.argmax(axis=1) == 0) > 0.9


def test_demo_topics_mix_all_languages(demo_fit):
    posts, rows, model = demo_fit
    proportions, languages = model.doc_topics[rows.document], np.array(posts["language"])
    for topic in range(6):
        counts = Counter(languages[proportions.argmax(axis=1) == topic].tolist())
        assert min(counts[code] for code in ("en", "ar", "zh")) >= counts.total() / 10
    for target in ("ar", "zh"):
        assert score_label_transfer(proportions, languages, posts["label"], "en", target) > 0.7


def test_loaded_model_infers_same_topic_for_translations(demo_fit, tmp_path):
    _, _, model = demo_fit
    texts = ["Crude oil prices rose", "ارتفعت أسعار النفط الخام", "原油价格上涨"]
    model.save(tmp_path / "model")
    inferred = siyaq.load(tmp_path / "model").infer(texts)
    assert inferred.equals(model.infer(texts))
    assert inferred.filter(like="topic_").idxmax(axis=1).nunique() == 1


@pytest.mark.parametrize(
    ("name", "index", "value"),
    [("paths", (1, 0), 10**6), ("paths", (0, 0), 5), ("counts", (1, 0), 4), ("weights", 0, np.nan)],
)
def test_load_rejects_invalid_parameters(name, index, value, tmp_path):
    corpus, links, _ = generate_bilingual_corpus()
    model = Concept(4, links=links).fit(corpus, 2)
    model.parameters[name][index] = value
    model.save(tmp_path / "model")
    with pytest.raises(SiyaqError, match="not a valid model"):
        siyaq.load(tmp_path / "model")


def test_concept_rejects_invalid_settings():
    with pytest.raises(SiyaqError, match="lean_ratio"):
        Concept(lean_ratio=0.5)
    with pytest.raises(SiyaqError, match="another corpus"):
        Concept(2, links=Links.from_entries([[0, 10**6]])).fit(generate_corpus())
