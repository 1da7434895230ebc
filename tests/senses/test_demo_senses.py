from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from siyaq import COI, COX, SEQ
from siyaq.evaluate import clustering_scores
from siyaq.paths import RESOURCES
from siyaq.senses import Senses
from siyaq.text import preprocess


@pytest.fixture(scope="module")
def demo():
    """The demo's corpus, its senses, and each document's label."""
    posts = pd.read_json(RESOURCES / "demo/posts.jsonl", lines=True)
    corpus, rows = preprocess(posts["text"].tolist(), posts["language"].tolist())
    return corpus, Senses.induce(corpus), posts["label"].to_numpy()[np.argsort(rows.document)]


@pytest.mark.parametrize(
    ("form", "subjects"),
    [
        ("coach", ["football", "transport"]),
        ("محطة", ["energy", "transport"]),
        ("病毒", ["health", "technology"]),
    ],
)
def test_demo_word_has_one_sense_per_subject(demo, form, subjects):
    corpus, senses, labels = demo
    word_id = corpus.vocabulary.forms.index(form)
    token_labels, types = labels.repeat(corpus.lengths), senses.predict_types(corpus)
    is_target = (corpus.words == word_id) & np.isin(token_labels, subjects)
    assert senses.senses_per_word[word_id] == 2
    assert clustering_scores(token_labels[is_target], types[is_target])["f_measure"] == 1


def test_sense_models_differ_on_demo(demo):
    corpus, senses, _ = demo
    models = [model_class(6, senses=senses).fit(corpus) for model_class in (SEQ, COI, COX)]
    for first, second in combinations(models, 2):
        assert np.abs(first.doc_topics - second.doc_topics).max() > 0.01
