"""Measure `base_model`, by withholding subjects of topics_mixed from the base model.

The base is fitted on 70% of the other subjects' posts. The update reads the remaining posts, which
include every post of the withheld subjects, either alone or together with the old ones.

A withheld subject is recovered if a new topic has an F of 0.5 or more for it. Any other new topic
is a part of a withheld subject, if most of its posts are of one, or else spurious. An old post is
kept if the updated model infers the topic that the base model did.
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.harness import print_table
from benchmarks.topics import read_posts
from siyaq.analysis.curation import curate_model
from siyaq.models import MODELS, get_model_class
from siyaq.models.base import BaseTopicModel
from siyaq.models.curation import Curation
from siyaq.models.updated import Updated
from siyaq.text import preprocess

OLD_FRACTION, MIN_F = 0.7, 0.5
SAMPLED_TOPIC_COUNT = 50
HEADER = ["Draw", "Source", "Recovered", "Parts", "Spurious", "Old posts kept"]


def infer_topics(model: BaseTopicModel, posts: pd.DataFrame) -> np.ndarray:
    proportions = model.infer(posts.text, languages=posts.language).filter(like="topic_")
    return model.topic_set.find_main_topics(proportions.to_numpy())


def fit_base(name: str, posts: pd.DataFrame) -> BaseTopicModel:
    settings = {} if MODELS[name].finds_topic_count else {"topics": SAMPLED_TOPIC_COUNT}
    return get_model_class(name)(**settings).fit(preprocess(posts.text, posts.language)[0])


def score_new_topics(
    labels: pd.Series, topics: np.ndarray, new_ids: range, withheld: list[str]
) -> tuple[int, int, int]:
    """Return the numbers of recovered subjects, of further parts, and of spurious topics."""
    table = pd.crosstab(labels.to_numpy(), topics).reindex(columns=new_ids, fill_value=0)
    sizes, counts = table.sum().to_numpy(), table.loc[withheld].to_numpy()
    f_scores = 2 * counts / (sizes + labels.value_counts()[withheld].to_numpy()[:, None])
    is_match = (f_scores >= MIN_F).any(axis=0)
    is_part = ~is_match & (2 * counts.max(axis=0, initial=0) > sizes)
    return (f_scores >= MIN_F).any(axis=1).sum(), is_part.sum(), (~is_match & ~is_part).sum()


def measure_draw(posts: pd.DataFrame, draw: int, options: argparse.Namespace) -> Iterator[list]:
    rng = np.random.default_rng(draw)
    withheld = rng.choice(sorted(set(posts.label)), options.withheld, replace=False).tolist()
    is_old = ~posts.label.isin(withheld) & (rng.random(len(posts)) < OLD_FRACTION)
    base = fit_base(options.model, posts[is_old])
    old_topics = infer_topics(base, posts[is_old])
    for source_name, source in (("new", posts[~is_old]), ("old and new", posts)):
        corpus, _ = preprocess(source.text, source.language, base=base)
        model = Updated(base).fit(corpus)
        topics, new_ids = infer_topics(model, posts), range(base.topics, model.topics)
        if options.titles:
            curate_model(model, Curation(), corpus)
            titles = "; ".join(topic.name for topic in model.topic_set.topics if topic.is_new)
            print(f"{draw}, {source_name}. Withheld: {', '.join(withheld)}. New: {titles}")
        kept = np.mean((topics[is_old] == old_topics)[old_topics >= 0])
        scores = score_new_topics(posts.label, topics, new_ids, withheld)
        yield [draw, source_name, *scores, f"{kept:.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--model", default="mixture", choices=["mixture", "lda", "concept"])
    # The thresholds of clustering/update.py were chosen on draws below 100.
    parser.add_argument("--draws", nargs="+", type=int, default=range(101, 111))
    parser.add_argument("--withheld", type=int, default=5, help="the number of subjects")
    parser.add_argument("--titles", action="store_true", help="print the new topics' titles")
    options = parser.parse_args()
    posts = read_posts("posts/topics_mixed")
    rows = [row for draw in options.draws for row in measure_draw(posts, draw, options)]
    print_table(HEADER, rows)


if __name__ == "__main__":
    main()
