"""Find the topics of a column of texts, and give new texts their topics."""

import pandas as pd

import siyaq
from siyaq.paths import RESOURCES

posts = pd.read_json(RESOURCES / "demo/posts.jsonl", lines=True)
model = siyaq.TopicModel()
posts["topic"] = model.fit_predict(posts["text"])  # -1 where no topic fits

print(model.get_topic_info()[["topic_name", "post_count"]])
print(model.get_topic_words(0))
print(posts.loc[posts["topic"] == 0, "text"].head())
print(model.predict(["Oil prices rose again", "ارتفعت أسعار النفط", "石油价格上涨"]))
