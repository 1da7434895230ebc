"""Test which topics differ by source and over time, and write a figure and the report."""

import pandas as pd

import siyaq
from siyaq.paths import RESOURCES

posts = pd.read_json(RESOURCES / "demo/posts.jsonl", lines=True)
model = siyaq.TopicModel().fit(posts)  # a DataFrame, so that its columns can be compared by

columns = ["topic_name", "q_value", "verdict"]
print(model.compare_groups("source")[["group", "difference", *columns]])
print(model.estimate_trends().drop_duplicates("topic")[["change", *columns]])
print(model.estimate_effects("source + language")[["term", "estimate", *columns]])

model.plot_trends().savefig("trends.svg")
model.write_report("report.html", keep=["source"], effects=["source + language"])
