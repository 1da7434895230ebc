from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import csr_array, vstack
from scipy.stats import false_discovery_control, fisher_exact
from simulated_topics import build_zipf_shares, draw_single_topics, draw_token_fractions
from statsmodels.stats.proportion import confint_proportions_2indep

from siyaq.analysis.statistics.clusters import build_clusterings
from siyaq.analysis.statistics.comparisons import (
    build_comparison_table,
    compare_groups,
    estimate_shares,
)
from siyaq.analysis.statistics.facets import find_facets
from siyaq.analysis.statistics.moments import GroupMoments
from siyaq.analysis.statistics.prevalence import Prevalence, encode_main_topics
from siyaq.analysis.statistics.trends import estimate_trends

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
for_each_model = pytest.mark.parametrize("draw", [draw_single_topics, draw_token_fractions])


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def build_posts(counts):
    """Return the values and groups of posts, given the count of each group and topic."""
    counts = np.array(counts)
    groups, topics = np.divmod(np.arange(counts.size).repeat(counts.ravel()), counts.shape[1])
    return encode_main_topics(topics, counts.shape[1]), groups


@for_each_model
@pytest.mark.parametrize("topic_count", [20, 100])
def test_random_groups_are_calibrated(rng, draw, topic_count):
    prevalence = Prevalence(draw(rng, build_zipf_shares(topic_count), 10_000))
    findings = {}
    for size, repeat_count in (5, 1), (30, 1), (100, 3), (1000, 20), (5000, 40):
        group_count = min(10_000 // size - 1, 300)
        results = [
            compare_groups(prevalence, codes, group_count + 1)
            for _ in range(repeat_count)
            for codes in [np.minimum(rng.permutation(10_000) // size, group_count)]
        ]
        findings[size] = np.ravel([result.direction[:-1].any(axis=1) for result in results])
        if size >= 100:
            assert 0.93 <= np.mean([(r.ci_low <= 0) & (r.ci_high >= 0) for r in results]) <= 0.97
    assert all(findings[size].mean() <= 0.05 for size in (5, 30, 100))
    # The large groups have too few trials to be judged one size at a time.
    assert np.append(findings[1000], findings[5000]).mean() <= 0.05


@for_each_model
def test_doubled_topic_is_found_and_covered(rng, draw):
    shares = np.full(20, 0.05)
    planted = np.append(0.1, np.full(19, 0.9 / 19))
    codes, covered = np.repeat([0, 1], [1000, 4000]), []
    for _ in range(30):
        prevalence = Prevalence(vstack([draw(rng, planted, 1000), draw(rng, shares, 4000)]))
        result, own = compare_groups(prevalence, codes, 2), estimate_shares(prevalence, codes, 2)
        assert result.direction[0, 0] == 1
        covered.append(
            (result.ci_low[0] <= planted - shares) & (planted - shares <= result.ci_high[0])
        )
        covered.append((own.ci_low[0] <= planted) & (planted <= own.ci_high[0]))
    assert 0.93 <= np.mean(covered) <= 0.97


def test_single_topics_match_newcombe_fisher_and_benjamini_hochberg():
    counts = np.array([[60, 30, 10], [400, 350, 250]])
    values, codes = build_posts(counts)
    result = compare_groups(Prevalence(values), codes, 2)
    for topic, (inside, outside) in enumerate(counts.T):
        expected = confint_proportions_2indep(inside, 100, outside, 1000, method="newcomb")
        assert (result.ci_low[0, topic], result.ci_high[0, topic]) == pytest.approx(
            expected, abs=2e-3
        )
        exact = fisher_exact([[inside, 100 - inside], [outside, 1000 - outside]]).pvalue
        assert result.p_value[0, topic] == pytest.approx(exact, rel=0.3)
    assert result.q_value[0] == pytest.approx(false_discovery_control(result.p_value[0]))


def test_small_group_is_tested_from_5_posts():
    values, codes = build_posts([[5, 0], [4, 0], [20, 2000]])
    result = compare_groups(Prevalence(values), codes, 3)
    assert result.get_verdicts("less", "same", "more")[:2, 0].tolist() == ["more", "untestable"]
    assert result.ci_low[0, 1] < result.ci_high[0, 1]  # although the group has no variance


def test_copies_do_not_narrow_an_interval(rng):
    values, codes = draw_single_topics(rng, build_zipf_shares(5), 400), np.arange(400) % 2
    documents = np.arange(400).repeat(10)
    single = compare_groups(Prevalence(values), codes, 2)
    copied = compare_groups(Prevalence(values[documents], documents=documents), codes[documents], 2)
    assert copied.ci_low == pytest.approx(single.ci_low)
    assert copied.p_value == pytest.approx(single.p_value)


@pytest.mark.parametrize("field", ["documents", "authors"])
def test_one_large_cluster_is_no_finding(field):
    values, codes = build_posts([[500, 490, 10], [0, 4900, 100]])
    clusters = np.where(np.arange(len(codes)) < 500, 0, np.arange(len(codes)))
    assert compare_groups(Prevalence(values), codes, 2).direction[0, 1] == -1
    assert compare_groups(Prevalence(values, **{field: clusters}), codes, 2).direction[0, 1] == 0


@pytest.mark.parametrize("author_count", [8, 200])
def test_groups_of_random_authors_have_no_finding(rng, author_count):
    authors, findings = np.arange(2000) % author_count, []
    for _ in range(40):
        preferences = rng.dirichlet(5 * build_zipf_shares(20), author_count)
        prevalence = Prevalence(
            draw_single_topics(rng, preferences[authors], 2000), authors=authors
        )
        findings.append(compare_groups(prevalence, authors % 2, 2).direction.any())
    assert np.mean(findings) <= 0.05


@pytest.mark.parametrize("author_count", [1, 3, 100])
def test_change_within_authors_is_found(author_count):
    values, codes = build_posts([[100, 900], [300, 700]])
    prevalence = Prevalence(values, authors=np.arange(2000) % author_count)
    assert compare_groups(prevalence, codes, 2).direction[1].tolist() == [1, -1]


def test_authors_can_be_compared():
    values, codes = build_posts([[100, 900], [300, 700]])
    assert compare_groups(Prevalence(values, authors=codes), codes, 2).direction[1, 0] == 1


def test_design_effects_match_the_sum_over_pairs(rng):
    values, codes = draw_token_fractions(rng, build_zipf_shares(4), 90), np.arange(90) // 30
    documents, authors = np.arange(90) // 4, rng.integers(-1, 12, 90)
    moments = GroupMoments(values, codes, 3, build_clusterings(documents, authors))
    is_pair = (documents == documents[:, None]) | ((authors == authors[:, None]) & (authors >= 0))
    inside = (codes == 1)[:, None]
    scores = np.where(inside, (values.toarray() - 0.7) / 30, (0.1 - values.toarray()) / 60)
    expected = np.einsum("ik,ij,jk->k", scores, is_pair, scores) / (scores**2).sum(axis=0)
    assert moments.compute_design_effects(0.7, 0.1)[1] == pytest.approx(expected)


def test_seeds_that_disagree_give_no_finding():
    seeds = [build_posts([[10_000 + d, 90_000 - d], [10_000, 90_000]]) for d in (530, -380, 970)]
    codes = seeds[0][1]
    for values, _ in seeds:
        assert compare_groups(Prevalence(values), codes, 2).direction[0, 0] != 0
        replicates = [other for other, _ in seeds if other is not values]
        result = compare_groups(Prevalence(values, replicates=replicates), codes, 2)
        assert not result.direction.any()
        assert result.ci_low[0, 0] < 0 < result.ci_high[0, 0]


def test_seeds_that_agree_keep_a_finding():
    (first, codes), *others = (build_posts([[n, 1000 - n], [50, 950]]) for n in (150, 140, 160))
    prevalence = Prevalence(first, replicates=[values for values, _ in others])
    assert compare_groups(prevalence, codes, 2).direction[0, 0] == 1


def test_topic_of_one_language_is_untestable_by_language():
    values, languages = build_posts([[300, 0, 100, 600], [0, 300, 400, 300]])
    result = compare_groups(Prevalence(values, languages=languages), languages, 2)
    verdicts = result.get_verdicts("less", "same", "more")[0].tolist()
    assert verdicts == ["untestable", "untestable", "less", "more"]
    assert result.q_value[0, 0] == 1


def test_language_mix_of_a_group_is_no_finding():
    values, cells = build_posts([[450, 0, 450], [0, 50, 50], [50, 0, 50], [0, 450, 450]])
    outlets, languages = np.divmod(cells, 2)
    prevalence = Prevalence(values)
    assert compare_groups(prevalence, outlets, 2).direction[0].tolist() == [1, -1, 0]
    assert not compare_groups(replace(prevalence, languages=languages), outlets, 2).direction.any()


def test_table_omits_posts_without_a_topic_or_value_or_outside_among():
    values = encode_main_topics(np.array([0, 1, -1, 0, 1, 1, 0]), 2)
    outlets = pa.table({"outlet": ["a", "a", "a", None, "b", "b", "b"]})
    prevalence, among = Prevalence(values, topics=np.array([2, 7])), np.arange(7) < 6
    table = build_comparison_table(prevalence, find_facets(outlets), among).to_pydict()
    assert table["topic"] == [2, 7, 2, 7]
    assert table["post_count"] == [2, 2, 2, 2]
    assert table["share"] == [0.5, 0.5, 0, 1]
    assert table["difference"] == [0.5, -0.5, -0.5, 0.5]


@pytest.mark.parametrize("values", [np.ones((40, 1)), np.zeros((40, 2)), np.eye(3)[[0] * 40]])
def test_degenerate_prevalence_has_no_finding(values):
    ids = np.arange(40) // 2
    prevalence = Prevalence(csr_array(values), None, ids, ids, ids % 2, [csr_array(values)])
    assert not compare_groups(prevalence, ids % 2, 3).direction.any()
    assert np.isnan(estimate_shares(prevalence, ids % 2, 3).share[2]).all()


def test_trends_have_a_verdict_for_each_topic():
    values, months = build_posts([[20 + 20 * m, 120 - 20 * m, 60, 0] for m in range(6)])
    dates = (np.datetime64("2024-01") + months).astype("datetime64[D]")
    calendar = find_facets(pa.table({"date": dates}))[0]
    trends = estimate_trends(Prevalence(values), calendar).to_pandas()
    first = trends[trends.period == "2024-01"]
    assert first.verdict.tolist() == ["rising", "falling", "no clear change", "untestable"]
    assert first.change.tolist() == pytest.approx([0.3, -0.3, 0, 0])
    assert first.share.tolist() == pytest.approx([0.1, 0.6, 0.3, 0])
    assert set(trends.split_period) == {"2024-04"}
    one_month = estimate_trends(Prevalence(values), calendar, among=months == 2)
    assert set(one_month["verdict"].to_pylist()) == {"untestable"}
    assert not estimate_trends(Prevalence(values), None).num_rows
