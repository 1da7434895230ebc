import numpy as np
import pytest
from planted import generate_corpus, generate_documents, get_true_topics
from sampler_helpers import interrupt_once
from sklearn.metrics import adjusted_rand_score

from siyaq import LDA, Corpus, SiyaqError
from siyaq.evaluate.held_out import score_document_completion, split_train_test
from siyaq.samplers.lda import DenseSampler

for_each_sampler = pytest.mark.parametrize("sampler", ["dense", "sparse"])


@for_each_sampler
def test_fit_recovers_true_topics(sampler):
    docs, main_topics = generate_documents()
    corpus = Corpus.from_tokens(docs)
    model = LDA(4, sampler=sampler, optimize_interval=0).fit(corpus)
    assert adjusted_rand_score(main_topics, model.doc_topics.argmax(axis=1)) == 1
    assert model.doc_topics.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert adjusted_rand_score(get_true_topics(corpus), np.concatenate(model.assignments)) > 0.98


@for_each_sampler
def test_fit_is_independent_of_threads_and_document_order(sampler):
    docs, _ = generate_documents(document_count=2600)
    order = np.random.default_rng(1).permutation(len(docs))
    serial = LDA(9, sampler=sampler, seed=0).fit(Corpus.from_tokens(docs), 30)
    shuffled_corpus = Corpus.from_tokens([docs[d] for d in order])
    parallel = LDA(9, sampler=sampler, seed=0, threads=3).fit(shuffled_corpus, 30)
    assert (parallel.doc_topics == serial.doc_topics[order]).all()
    assert (np.array(parallel.assignments) == np.array(serial.assignments)[order]).all()
    reseeded = LDA(9, sampler=sampler, seed=1).fit(shuffled_corpus, 30)
    assert (reseeded.doc_topics != parallel.doc_topics).any()


def test_empty_document_keeps_its_index_and_gets_prior():
    model = LDA(2, optimize_interval=0).fit(Corpus.from_tokens([["a"], [], ["b", "c"]]), 5)
    assert [len(topics) for topics in model.assignments] == [1, 0, 2]
    assert model.doc_topics[1].tolist() == [0.5, 0.5]
    assert (model.alphas.tolist(), model.fitted_beta) == ([2.5, 2.5], 0.01)


def test_refit_clears_cached_properties():
    model = LDA(2).fit(Corpus.from_tokens([["a", "b"]]), 2)
    assert (len(model.assignments), len(model.emissions)) == (1, 2)
    model.fit(Corpus.from_tokens([["a"], ["b"], ["c"]]), 2)
    assert (len(model.assignments), len(model.emissions)) == (3, 3)


@for_each_sampler
@pytest.mark.parametrize("interrupted_sweep", [7, 37])
def test_interrupted_fit_resumes_exactly(tmp_path, monkeypatch, sampler, interrupted_sweep):
    corpus, checkpoint = generate_corpus(), tmp_path / "checkpoint"
    expected = LDA(20, sampler=sampler).fit(corpus, 40)
    started_sweeps = interrupt_once(monkeypatch, DenseSampler, interrupted_sweep)
    with pytest.raises(KeyboardInterrupt):
        LDA(20, sampler=sampler).fit(corpus, 40, checkpoint=checkpoint)
    resumed = LDA(20, sampler=sampler).fit(corpus, 40, checkpoint=checkpoint)
    assert len(started_sweeps) == 41
    assert (resumed.doc_topics == expected.doc_topics).all()
    assert not checkpoint.exists()


def test_seed_words_determine_topic_indices():
    docs, main_topics = generate_documents()
    model = LDA(4, seed_words=[["t3w0"], ["t1w0", "absent"], ["t0w5"]])
    model.fit(Corpus.from_tokens(docs))
    assert (model.doc_topics.argmax(axis=1) == np.array([2, 1, 3, 0])[main_topics]).all()
    assert model.word_topic.sum() == sum(map(len, docs))


def test_true_topic_count_improves_held_out_likelihood():
    train_corpus, test_corpus = split_train_test(generate_corpus(), 0.2)
    assert (len(train_corpus), len(test_corpus)) == (160, 40)
    scores = {k: score_document_completion(LDA(k).fit(train_corpus), test_corpus) for k in (1, 4)}
    assert scores[4] > scores[1] + 0.5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"topics": 0}, "`topics` must be an integer from 1 to 10,000, not 0"),
        ({"topics": 2.5}, "`topics`"),
        ({"beta": float("nan")}, "`beta`"),
        ({"seed": -1}, "`seed`"),
        ({"sampler": "quick"}, "auto, dense, sparse"),
        ({"seed_words": ["oil"]}, "one list of words"),
        ({"topics": 1, "seed_words": [["a"], ["b"]]}, "2 lists for 1 topics"),
        ({"seed_words": [["oil"]]}, "No seed word of topic 0"),
    ],
)
def test_lda_rejects_invalid_settings(settings, message):
    with pytest.raises(SiyaqError, match=message):
        LDA(**settings).fit(Corpus.from_tokens([["a", "b"]]))


def test_lda_rejects_invalid_corpus():
    with pytest.raises(SiyaqError, match="list of tokens"):
        Corpus.from_tokens(["a whole text"])
    with pytest.raises(SiyaqError, match="2 documents are empty"):
        LDA().fit(Corpus.from_tokens([[], []]))


def test_fit_rejects_model_above_memory_limit(monkeypatch):
    monkeypatch.setattr("siyaq.models.limits.get_memory_limit", lambda: 10**7)
    with pytest.raises(SiyaqError, match=r"10,000 topics .* need about \d+\.\d+ GB"):
        LDA(10_000).fit(generate_corpus())
