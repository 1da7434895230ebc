import json

import pandas as pd
from commands import get_executed_rules, run_siyaq
from report_data import read_report_blocks, read_report_text

from siyaq.paths import RESOURCES


def test_topic_names_rerun_only_steps_that_show_them(tmp_path):
    source = {"path": str(RESOURCES / "demo/posts.jsonl"), "keep": ["author"]}
    config = {"name": "run", "source": source, "models": ["lda"], "topics": [6], "iterations": 30}
    path = tmp_path / "results/run/report.html"

    def run_workflow(**changes):
        (tmp_path / "config.json").write_text(json.dumps(config | changes))
        process = run_siyaq(tmp_path, "run", "--configfile", "config.json")
        return process, read_report_text(path)

    process, page = run_workflow()
    assert "annotate_posts" in get_executed_rules(process)
    assert "Peter Lindqvist" in page

    words = pd.read_csv(tmp_path / "results/run/models/lda/k6/seed1/topics.csv")
    names = {"Third": words.word[words.topic == 2].tolist()[:15], "Lost": ["oil", "nothing"]}
    process, _ = run_workflow(topic_names=names)
    assert sorted(get_executed_rules(process)) == ["build_report", "compare_groups", "select_model"]
    assert "No topic takes these names, and the report says why: Lost" in process.stderr
    topics = read_report_blocks(path)["fit-0"]["topics"]
    assert {topic["id"]: topic["name"] for topic in topics if topic["isNamed"]} == {2: "Third"}
