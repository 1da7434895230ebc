import numpy as np
import pytest
from simulated_topics import build_zipf_shares, draw_single_topics

import siyaq
from siyaq.analysis.statistics.prevalence import align_seed, compute_prevalence, encode_main_topics
from siyaq.models.curation import Curation


@pytest.fixture
def fit():
    subjects = [[f"{letter}{index}" for index in range(4)] for letter in "abc"]
    documents = [words * repeats for words in subjects for repeats in [1] * 10 + [25] * 10]
    corpus = siyaq.Corpus.from_tokens(documents)
    return siyaq.LDA(topics=3, optimize_interval=0).fit(corpus, 100), corpus.lengths


def test_prevalence_does_not_depend_on_post_length(fit):
    model, lengths = fit
    assert model.doc_topics[0].max() < 0.7 < 0.95 < model.doc_topics[10].max()
    values = compute_prevalence(model, model.doc_topics, lengths).toarray()
    assert values.max(axis=1) == pytest.approx(np.ones(60), abs=0.03)


def test_prevalence_follows_the_curation(fit):
    model, lengths = fit
    first, second, third = model.doc_topics[::20].argmax(axis=1).tolist()
    curation = Curation.from_settings({"merge": [[first, second]], "drop": [third]})
    model.topic_set = model.topic_set.regroup_topics(curation)
    proportions = model.doc_topics.copy()
    proportions[0] = np.nan
    values = compute_prevalence(model, proportions, lengths).toarray()
    assert values[:, 0].tolist() == [0] + [1] * 39 + [0] * 20


def test_align_seed_undoes_a_permutation_and_a_split():
    rng = np.random.default_rng(0)
    values = draw_single_topics(rng, build_zipf_shares(4), 500)
    topics = np.array([2, 0, 3, 1])[values.indices]
    topics[(topics == 2) & (rng.random(500) < 0.5)] = 4
    aligned = align_seed(values, encode_main_topics(topics, 5))
    assert aligned.toarray() == pytest.approx(values.toarray())


def test_align_seed_divides_a_merged_topic():
    topics = np.repeat([0, 1, 2], [30, 10, 60])
    aligned = align_seed(encode_main_topics(topics, 3), encode_main_topics(topics // 2, 2))
    assert aligned[:40].toarray() == pytest.approx(np.tile([0.75, 0.25, 0], (40, 1)))
