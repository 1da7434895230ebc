"""`curation` and `base_model` in the workflow."""

import json

import pandas as pd
import yaml
from commands import get_error_line, get_executed_rules, run_siyaq
from subjects import generate_posts

EXPORTS = ["spreadsheets/topics.csv", "mallet/topic-keys.txt", "pyldavis.json"]


def test_curation_survives_update_and_stops_after_retraining(tmp_path):
    results, subjects = tmp_path / "results/posts", ["oil", "tennis", "volcano", "vaccine"]

    def run(*targets, **config):
        config |= {"source": {"path": "posts.csv"}, "report": {"annotations": False}}
        (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
        return run_siyaq(tmp_path, "run", "train", *targets, "--configfile", "config.yaml")

    generate_posts(subjects).to_csv(tmp_path / "posts.csv")
    curation = {"names": {1: "Both"}, "merge": [[1, 0]], "drop": [2], "hide_words": ["Barrels"]}
    get_executed_rules(run(curation=curation))
    expected = pd.read_parquet(results / "post_topics.parquet")
    assert expected.topic.value_counts().to_dict() == {1: 80, 3: 40}
    model_id = json.loads((results / "selection.json").read_bytes())["model_id"]
    assert "would overwrite" in get_error_line(run(base_model="results/posts/model"))

    (tmp_path / "curation.yaml").write_text(yaml.safe_dump(curation | {"model": model_id}))
    assert get_executed_rules(run(curation="curation.yaml")) == ["select_model"]

    generate_posts([*subjects, "chess"]).to_csv(tmp_path / "posts.csv")
    copy_path = f"results/posts/curated/{model_id}"
    assert f"`base_model` to {copy_path}" in get_error_line(run(curation=curation))

    directory = "results/posts/models/updated/kauto/seed1"
    update = run(*(f"{directory}/{name}" for name in EXPORTS), base_model=copy_path)
    assert "New topics since `base_model`: 1\n  4: chess" in update.stderr
    posts = pd.read_parquet(results / "post_topics.parquet")
    assert posts[:160].iloc[:, :6].equals(expected.iloc[:, :6])
    summary = pd.read_csv(results / "topic_summary.csv")
    assert summary.set_index("topic").is_new.to_dict() == {1: False, 3: False, 4: True}
    sheet, keys, pyldavis = (tmp_path / directory / name for name in EXPORTS)
    assert pd.read_csv(sheet)[["topic", "name", "posts"]].to_numpy().tolist() == (
        summary[["topic", "topic_name", "post_count"]].to_numpy().tolist()
    )
    has_words = [bool(line.split("\t")[2]) for line in keys.read_text().splitlines()]
    assert has_words == [False, True, False, True, True]
    assert len(json.loads(pyldavis.read_bytes())["topic_term_dists"]) == 3
    assert not [path for path in (sheet, keys, pyldavis) if "barrel" in path.read_text("utf-8")]
