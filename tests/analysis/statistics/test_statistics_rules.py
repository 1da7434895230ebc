import json

import pandas as pd
import pytest
from commands import get_error_line, get_executed_rules, run_siyaq

from siyaq.outputs.statistics import read_statistics
from siyaq.paths import RESOURCES

FILES = ["comparisons.csv", "trends.csv", "effects.csv", "effect_curves.csv"]


def run_statistics(directory, **settings):
    source = {"path": "posts.csv", "keep": ["media outlet"]}
    config = {"source": source, "models": ["lda"], "topics": 4, "seeds": [1, 2], "iterations": 40}
    (directory / "config.json").write_text(json.dumps(config | settings))
    targets = [f"results/posts/{name}" for name in FILES]
    return run_siyaq(directory, "run", *targets, "--configfile", "config.json", "--cores", "1")


def test_statistics_follow_the_config(tmp_path):
    posts = pd.read_json(RESOURCES / "demo/posts.jsonl", lines=True, dtype=False)
    posts = posts[posts.language == "en"]
    posts["media outlet"] = posts.text.str.contains("oil").map({True: "=Energy", False: "General"})
    posts[["text", "date", "media outlet"]].to_csv(tmp_path / "posts.csv", index=False)
    results = tmp_path / "results/posts"

    assert "did you mean date" in get_error_line(run_statistics(tmp_path, effects=["dat"]))
    assert not (results / "documents.parquet").exists()
    process = run_statistics(tmp_path, effects=["log(media outlet)"])
    assert "needs numbers" in get_error_line(process)
    assert not list(results.glob("models/**/model"))

    settings = {
        "effects": ["media outlet", "bs(date, df=3)"],
        "curation": {"merge": [[0, 1]], "names": {"3": "Last"}},
    }
    get_executed_rules(run_statistics(tmp_path, **settings))
    tables = [read_statistics(results / name).to_pandas() for name in FILES]
    for table in tables:
        assert set(table.topic) == {0, 2, 3}
        assert set(table.topic_name[table.topic == 3]) == {"Last"}
    comparisons, _, effects, _ = tables
    assert b"'=Energy" in (results / "comparisons.csv").read_bytes()
    shares = comparisons.groupby("group").share.sum().to_dict()
    assert shares == pytest.approx({"=Energy": 1, "General": 1}, abs=1e-4)
    differences = comparisons.difference[comparisons.group == "General"].tolist()
    estimates = effects.estimate[effects.term == "media outlet[T.General]"].tolist()
    assert estimates == pytest.approx(differences, abs=1e-5)

    process = run_statistics(tmp_path, **settings, report={"private": True})
    assert "train_model" not in get_executed_rules(process)
    contents = [(results / name).read_text("utf-8") for name in FILES]
    assert not any(secret in text for secret in ("Energy", "outlet", "Last") for text in contents)
    assert [read_statistics(results / name).num_rows > 0 for name in FILES] == [
        False,
        True,
        True,
        True,
    ]
