"""Use topics as features, and choose their number by cross-validation."""

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import siyaq
from siyaq.paths import RESOURCES

posts = pd.read_json(RESOURCES / "demo/posts.jsonl", lines=True)
pipeline = make_pipeline(siyaq.TopicModel(), LogisticRegression())
search = GridSearchCV(pipeline, {"topicmodel__topics": ["auto", 6]}, cv=3)
search.fit(posts["text"], posts["label"])

print(search.best_params_, f"accuracy {search.best_score_:.2f}")
print(search.predict(pd.Series(["The striker scored twice", "ارتفعت أسعار النفط"])))
