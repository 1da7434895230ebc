"""`siyaq.TopicModel` must give the results of a run on the same posts."""

import pandas as pd
import pytest
import yaml
from commands import run_siyaq

from siyaq import TopicModel
from siyaq.outputs.statistics import read_statistics
from siyaq.paths import RESOURCES

POSTS = RESOURCES / "demo/posts.jsonl"
FORMULA = "source + bs(date, df=3)"


@pytest.mark.parametrize("topics", ["auto", 6])
def test_estimator_matches_run(topics, tmp_path):
    curation = {"names": {1: "Second"}, "merge": [[1, 3]], "drop": [2], "hide_words": ["oil"]}
    source = {"path": str(POSTS), "keep": ["source", "author"]}
    config = {"source": source, "topics": topics, "curation": curation, "effects": [FORMULA]}
    (tmp_path / "siyaq.yaml").write_text(yaml.safe_dump(config))
    targets = ["results/posts/comparisons.csv", "results/posts/effects.csv"]
    result = run_siyaq(tmp_path, "run", *targets, "--configfile", "siyaq.yaml")
    assert result.returncode == 0, result.stderr
    results = tmp_path / "results/posts"

    posts = pd.read_json(POSTS, lines=True, dtype=False)
    model = TopicModel(topics).fit(posts).curate(curation)
    summary = pd.read_csv(results / "topic_summary.csv")
    assert model.get_topic_info().to_dict("list") == summary.to_dict("list")
    expected = pd.read_parquet(results / "post_topics.parquet")["topic"].fillna(-1)
    assert model.get_post_topics()["topic"].fillna(-1).tolist() == expected.tolist()
    comparisons = [model.compare_groups(name) for name in ("language", "label", *source["keep"])]
    for name, table in {
        "comparisons": pd.concat(comparisons, ignore_index=True),
        "trends": model.estimate_trends(),
        "effects": model.estimate_effects(FORMULA),
    }.items():
        expected = read_statistics(results / f"{name}.csv").to_pandas()
        pd.testing.assert_frame_equal(table, expected, rtol=1e-4)
