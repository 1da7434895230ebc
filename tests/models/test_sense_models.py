from functools import partial

import numpy as np
import pytest
from planted import generate_documents
from sampler_helpers import interrupt_once

import siyaq
from siyaq import COI, COX, SEQ, Corpus, SiyaqError
from siyaq.evaluate import clustering_scores
from siyaq.samplers import partition
from siyaq.samplers.lda import DenseSampler
from siyaq.senses import Senses, contexts

for_each_model = pytest.mark.parametrize(
    "model_class",
    [SEQ, COI, COX, partial(COI, kappa=1), partial(COX, kappa=1)],
    ids=["seq", "coi", "cox", "coi-mixed", "cox-mixed"],
)


def generate_ambiguous_documents():
    """Return documents of 4 topics, where topics 0 and 1 both use `bank`, and the main topics."""
    docs, main_topics = generate_documents(length=24)
    for doc, topic in zip(docs, main_topics, strict=True):
        if topic < 2:
            doc[6] = doc[17] = "bank"
    return docs, main_topics


DOCS, MAIN_TOPICS = generate_ambiguous_documents()
CORPUS = Corpus.from_tokens(DOCS)


@for_each_model
def test_fit_recovers_topics_and_labels_senses(model_class):
    model = model_class(4).fit(CORPUS)
    top_topics = model.doc_topics.argmax(axis=1)
    assert clustering_scores(MAIN_TOPICS, top_topics)["f_measure"] > 0.98
    assert model.type_topic.sum(axis=0).tolist() == model.word_topic.sum(axis=0).tolist()
    word_id = CORPUS.vocabulary.terms.index("bank")
    labels = [model.get_sense_label(word_id, top_topics[k == MAIN_TOPICS][0]) for k in range(4)]
    assert {label[0] for label in labels[:2]} == {"1", "2"}
    for topic in (0, 1):
        assert [cue[:2] for cue in labels[topic][3:].split(", ")] == [f"t{topic}"] * 2
    assert labels[2:] == ["", ""]


@for_each_model
def test_fit_is_independent_of_threads_and_document_order(model_class, monkeypatch):
    monkeypatch.setattr(partition, "TOKENS_PER_CELL", 200)
    monkeypatch.setattr(contexts, "OCCURRENCES_PER_TASK", 50)
    serial = model_class(6, seed=0).fit(CORPUS, 30)
    parallel = model_class(6, seed=0, threads=3).fit(Corpus.from_tokens(DOCS[::-1]), 30)
    assert (serial.doc_topics == parallel.doc_topics[::-1]).all()
    assert (serial.doc_topics != model_class(6, seed=1).fit(CORPUS, 30).doc_topics).any()


@for_each_model
def test_loaded_model_infers_independently_of_batch(model_class, tmp_path, monkeypatch):
    model = model_class(4).fit(CORPUS, 60)
    model.save(tmp_path / "model")
    loaded, texts = siyaq.load(tmp_path / "model"), [" ".join(doc) for doc in DOCS]
    assert loaded.settings == model.settings
    batch = loaded.infer([*texts, "", "unknown", "bank"])
    proportions = batch.filter(like="topic_").to_numpy()
    assert (batch["status"] == "ok").tolist()[-4:] == [True, False, False, True]
    assert (proportions[:-3].argmax(axis=1) == model.doc_topics.argmax(axis=1)).mean() > 0.95
    assert (model.infer(texts[7:8]).filter(like="topic_").to_numpy() == proportions[7]).all()
    assert loaded.infer([]).empty
    monkeypatch.setattr("siyaq.models.sense_models.CELLS_PER_BATCH", 400)
    assert (loaded.transform(CORPUS) == proportions[:-3]).all()


@for_each_model
def test_token_likelihoods_depend_on_context(model_class):
    model = model_class(4).fit(CORPUS, 60)
    new_corpus, _ = model.preprocessor.encode(["t0w0 bank t0w1", "t1w0 bank t1w1"])
    rows, likelihoods = model._compute_token_likelihoods(new_corpus)
    expected = [model.doc_topics[k == MAIN_TOPICS].mean(axis=0).argmax() for k in (0, 1)]
    assert likelihoods[rows[[1, 4]]].argmax(axis=1).tolist() == expected


@for_each_model
@pytest.mark.parametrize("interrupted_sweep", [5, 27])
def test_interrupted_fit_resumes_exactly(model_class, interrupted_sweep, tmp_path, monkeypatch):
    expected, checkpoint = model_class(8).fit(CORPUS, 40), tmp_path / "checkpoint"
    started_sweeps = interrupt_once(monkeypatch, DenseSampler, interrupted_sweep)
    with pytest.raises(KeyboardInterrupt):
        model_class(8).fit(CORPUS, 40, checkpoint=checkpoint)
    resumed = model_class(8).fit(CORPUS, 40, checkpoint=checkpoint)
    assert len(started_sweeps) == 41
    assert (resumed.doc_topics == expected.doc_topics).all()
    for name, array in expected.parameters.items():
        assert (resumed.parameters[name] == array).all()


@for_each_model
def test_fit_warns_if_no_word_is_frequent(model_class, caplog, tmp_path):
    corpus = Corpus.from_tokens([["oil", "price"], [], ["goal", "match"], ["oil", "barrel"]])
    model_class(2).fit(corpus, 20).save(tmp_path / "model")
    assert "No word occurs 20 times, so each word keeps one sense" in caplog.text
    proportions = siyaq.load(tmp_path / "model").infer(["oil price"]).filter(like="topic_")
    assert proportions.to_numpy().sum() == pytest.approx(1)


def test_seq_uses_given_senses(tmp_path):
    Senses.induce(CORPUS, min_count=100).save(tmp_path / "senses")
    senses = Senses.load(tmp_path / "senses")
    model = SEQ(4, senses=senses).fit(CORPUS, 10)
    assert (
        model.type_topic.sum(axis=1).tolist() == np.bincount(senses.predict_types(CORPUS)).tolist()
    )
    with pytest.raises(SiyaqError, match="corpus with another vocabulary"):
        model.fit(Corpus.from_tokens([["oil"]]))
