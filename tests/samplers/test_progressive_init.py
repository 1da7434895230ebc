import numpy as np
import pytest
from planted import generate_corpus, get_true_topics
from sampler_helpers import create_sampler

from siyaq import LDA, Corpus
from siyaq.evaluate import clustering_scores
from siyaq.samplers import annealing, progressive_init
from siyaq.utils.ragged import compute_offsets


@pytest.mark.parametrize(
    ("lengths", "expected"),
    [
        ([100] * 130, [16, 32, 65, 130]),  # limited by 1.5 documents per topic
        ([10] * 500, [62, 125, 250, 500]),  # limited by 60 tokens per topic
        ([10_000] * 20, [20]),
        ([0] * 50 + [700], [51]),
    ],
)
def test_stage_sizes_halve_down_to_minimum(lengths, expected):
    assert progressive_init._compute_stage_sizes(compute_offsets(lengths), 10) == expected


@pytest.mark.parametrize("token_count", [7, 50, 1999, 100_000])
def test_round_robin_uses_every_topic(token_count):
    topics = progressive_init._assign_topics_round_robin(token_count, 10, seed=1)
    assert topics.size == token_count
    assert np.unique(topics).size == min(10, token_count)


@pytest.mark.parametrize("sampler_name", ["dense", "sparse"])
def test_initialization_recovers_true_topics(sampler_name):
    corpus = generate_corpus(document_count=2000)
    sampler = create_sampler(LDA(4, sampler=sampler_name), corpus)
    assert clustering_scores(get_true_topics(corpus), sampler.get_assignments())["f_measure"] > 0.95


def test_first_stage_documents_depend_on_seed():
    corpus = generate_corpus(document_count=2000)

    def raise_with_documents(sample, _):
        raise StopIteration({tuple(words) for words in sample.split_by_document(sample.words)})

    def get_first_stage(seed):
        settings, order = LDA(4, seed=seed)._get_sampler_settings(), np.arange(len(corpus))
        with pytest.raises(StopIteration) as raised:
            progressive_init.initialize_topics(corpus, order, settings, raise_with_documents)
        return raised.value.value

    assert get_first_stage(1) == get_first_stage(1)
    assert not get_first_stage(1) & get_first_stage(2)


def test_initialization_accepts_empty_documents_and_unseen_words():
    docs = [["a", "b"] * 40, ["c", "d"] * 40] * 4 + [[], ["new"], [], ["a"]] * 2
    sampler = create_sampler(LDA(2), Corpus.from_tokens(docs))
    assert sampler.totals[0, :2].sum() == sum(map(len, docs))


def test_estimated_priors_limit_the_beta_total_only_during_annealing():
    shape = annealing.ChainShape(density=2, mean_length=200, topic_count=50, annealing_sweeps=90)
    first, plain = (annealing.compute_lda_parameters(index, 0.01, shape) for index in (0, 90))
    assert first.beta_total_factor > 1
    assert annealing.preserve_small_topics(first, 0.01).beta_total_factor < 1
    assert annealing.preserve_small_topics(plain, 0.01) == annealing.AnnealingParameters(0.01)
