import numpy as np
import pytest

import siyaq
from siyaq.analysis.titles import build_titles
from siyaq.text import preprocess
from siyaq.text.pruning import Pruning

SUBJECTS = {
    "People want. Game of Thrones": "dragons finale episode castle wolves winter crown queen sword",
    "People want. Wimbledon": "tennis racket serve grass court umpire trophy volley singles",
    "حلب": "قصف حصار مدنيين غارات هدنة أطفال مستشفى طائرات دمار",
}


@pytest.fixture(scope="module")
def fitted():
    """A model whose topics are the subjects, with its corpus and a reader of its texts."""
    rng, texts = np.random.default_rng(0), []
    for opening, details in SUBJECTS.items():
        for _ in range(40):
            texts.append(". ".join([opening, *rng.choice(details.split(), 3, replace=False)]))
    corpus, rows = preprocess(texts, pruning=Pruning(max_share=1))
    model = siyaq.LDA(3).fit(corpus, 1)
    document_topics = np.zeros(len(corpus), int)
    document_topics[rows.document] = np.repeat(range(3), 40)
    model.word_topic[:] = 0
    np.add.at(model.word_topic, (corpus.words, document_topics.repeat(corpus.lengths)), 1)
    first_rows = dict(zip(rows.document.tolist(), texts, strict=True))
    return model, corpus, lambda documents: [first_rows[d] for d in documents]


def test_title_starts_with_the_whole_name_and_is_in_english(fitted):
    model, corpus, read_texts = fitted
    titles = build_titles(model, corpus, read_texts)
    leading = [title.title.split(" · ")[0] for title in titles]
    assert leading == ["Game of Thrones", "Wimbledon", "Aleppo"]
    assert titles[2].words[0] == "حلب (Aleppo)"


def test_title_omits_words_that_are_not_allowed(fitted):
    model, corpus, _ = fitted
    allowed = np.array([form not in ("Wimbledon", "حلب") for form in corpus.vocabulary.forms])
    shown = str(build_titles(model, corpus, allowed_words=allowed))
    assert "Thrones" in shown
    assert "Wimbledon" not in shown
    assert "Aleppo" not in shown
