"""The resources that a job requests depend on the size of its input."""

import json
import re

from commands import get_executed_rules, run_siyaq


def test_training_resources_grow_with_tokens_topics_and_iterations(tmp_path, write_posts):
    write_posts(tmp_path / "posts.csv")
    source = ["--source", "posts.csv"]
    get_executed_rules(run_siyaq(tmp_path, "run", "preprocess", *source))
    size = tmp_path / "results/posts/preprocess/corpus_size.json"
    words = json.loads(size.read_bytes())["words"]

    def get_requested_resources(tokens, iterations):
        """Return megabytes and minutes, for 100 and for 500 topics."""
        size.write_text(json.dumps({"tokens": tokens, "words": words}))
        settings = ["topics=[100, 500]", f"iterations={iterations}"]
        plan = run_siyaq(
            tmp_path, "run", "train", *source, "--dry-run", "--config", *settings
        ).stdout
        jobs = sorted(
            [int(re.search(rf"\b{name}=(\d+)", job)[1]) for name in ("k", "mem_mb", "runtime")]
            for job in plan.split("rule train_model:")[1:]
        )
        return [job[1:] for job in jobs]

    small, large, longer = (
        get_requested_resources(10**6, 500),
        get_requested_resources(10**8, 500),
        get_requested_resources(10**8, 2000),
    )
    assert small[0][0] < 1500 < 2500 < large[0][0] < large[1][0] < 5000
    assert small[0][1] < large[0][1] < large[1][1] / 3
    assert longer[0][1] > 3 * large[0][1]
