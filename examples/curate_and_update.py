"""Curate a model, store it, and update it with posts on a subject that it has not seen."""

import pandas as pd

import siyaq
from siyaq.paths import RESOURCES

posts = pd.read_json(RESOURCES / "demo/posts.jsonl", lines=True)
is_later = posts["label"] == "health"

model = siyaq.TopicModel().fit(posts.loc[~is_later, "text"])
(oil_topic,) = model.predict(["Oil prices rose as OPEC cut output"])
model.set_topic_names({oil_topic: "Energy"}).hide_words(["today"])
model.save("earlier.model")

updated = siyaq.TopicModel.load("earlier.model").partial_fit(posts.loc[is_later, "text"])
print(updated.get_topic_info()[["topic_name", "post_count", "is_new"]])
