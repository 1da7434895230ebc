"""Search the posts in every language, and count the sentiment toward those who are named."""

import pandas as pd

import siyaq
from siyaq.paths import RESOURCES

posts = pd.read_json(RESOURCES / "demo/posts.jsonl", lines=True)
model = siyaq.TopicModel().fit(posts)

hits = model.search("vaccine OR hospital")
print(hits.attrs["translations"])
print(hits[["language", "topic_name", "text"]].head())

mentions = model.get_annotations("entities")  # indexed as `posts` is
print(mentions.value_counts(["entity", "sentiment"]).unstack(fill_value=0).head(10))
