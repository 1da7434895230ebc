"""Runs the user guide's study on real posts, and checks the findings that the page states."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from commands import get_executed_rules, run_siyaq

from siyaq.paths import WORKFLOW

PAGE = (WORKFLOW / "docs/user-guide/study.md").read_text("utf-8")


@pytest.mark.slow
def test_study_runs_from_the_command_and_from_python(data_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("topics_ar_mawqif.jsonl.gz").symlink_to(data_directory / "posts/topics_ar_mawqif.jsonl.gz")
    notebook, runs = {}, []
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE):
        match language:
            case "python":
                exec(code, notebook)
            case "yaml":
                with Path(re.match(r"# (\w+\.yaml)", code)[1]).open("a", encoding="utf-8") as file:
                    file.write(code)
            case "sh":
                runs += [run_siyaq(tmp_path, *shlex.split(line)[1:]) for line in code.splitlines()]
                assert not any(run.returncode for run in runs), runs[-1].stderr
            case "text":
                assert code.strip() in runs[-1].stderr

    assert "train_model" in get_executed_rules(runs[0])
    assert "train_model" not in get_executed_rules(runs[1])
    for table in pd.read_csv("results/study/comparisons.csv"), notebook["comparisons"]:
        (claim,) = table.query("group == 'Against' and topic_name == 'Jobs'").itertuples()
        assert claim.verdict == "more"
        assert f"{claim.share:.0%} of the opponents" in PAGE
    assert pd.read_csv("employees.csv")["id"].tolist() == notebook["evidence"]["id"].tolist() != []
    updated = pd.read_csv("results/week/topic_summary.csv")
    assert updated.to_dict("list") == notebook["topics"].to_dict("list")
    assert updated["topic"].tolist() == [0, 1, 2, 3, 4, 5, 6, 9, 10]
    assert updated.set_index("topic").loc[6, "topic_name"] == "Jobs"
    figure_names = {path.stem.partition("-")[0] for path in Path("results/study").glob("figures/*")}
    assert figure_names >= {"topics", "trends", "comparisons", "effects"}
