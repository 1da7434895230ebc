"""The evaluation tables, computed from the files that training writes."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from siyaq import LDA
from siyaq.corpus import Corpus, Vocabulary
from siyaq.evaluate.descriptions import describe_topics
from siyaq.evaluate.post_clusters import cluster_posts
from siyaq.evaluate.scoring import RunScorer
from siyaq.outputs.paths import ModelDirectory
from siyaq.outputs.topics import write_topic_languages, write_topic_words

CORPUS = Corpus(
    words=np.array([0, 1, 2, 3, 4], np.int32),
    starts=np.array([0, 1, 2, 4, 5]),
    languages=np.array(["ar", "ar", "en", "en"]),
    vocabulary=Vocabulary(
        ["نفط", "هدف", "crude", "price", "goal"],
        ["ar", "ar", "en", "en", "en"],
        ["النفط", "هدف", "=crude", "prices", "goals"],
    ),
)
DOCUMENTS = [0, 1, None, 2, 2, 3]  # includes an unmodelled post and a duplicate
LANGUAGES = ["ar", "ar", None, "en", "en", "en"]
IDS = ["007", "1e5", "c", "d", "e", "f"]


def evaluate_run(directory, seeds, **columns):
    """Return evaluation.csv. `seeds` has each seed's topic for the 4 documents."""
    pq.write_table(pa.table({"id": IDS, **columns}), directory / "documents.parquet")
    pq.write_table(
        pa.table({"language": LANGUAGES, "document": DOCUMENTS}), directory / "rows.parquet"
    )
    CORPUS.save(directory / "corpus")
    topics = np.max(seeds) + 1
    model_directories = [
        ModelDirectory.from_path(directory / f"lda/k{topics}/seed{n}") for n in range(len(seeds))
    ]
    for model_directory, assigned in zip(model_directories, seeds, strict=True):
        shares, path = np.eye(topics)[assigned], model_directory.path
        model = LDA(topics)
        model.vocabulary = CORPUS.vocabulary
        model.word_topic = np.repeat(shares, CORPUS.lengths, axis=0).astype(int)
        model.get_sense_label = lambda word, topic: "kick, score" if word == 4 else ""
        words, languages = describe_topics(model, CORPUS, np.array([1, 1, 2, 1]))
        write_topic_words(path / "topics.csv", words)
        write_topic_languages(path / "topic_languages.csv", languages)
        table = {
            f"topic_{k}": [d if d is None else shares[d, k] for d in DOCUMENTS]
            for k in range(topics)
        }
        pq.write_table(pa.table({"id": IDS, **table}), path / "doc_topics.parquet", 4)
        (path / "trace.csv").write_text("sweep,seconds,log_likelihood\n10,0.5,-8\n20,1.5,-7\n")
        (path / "held_out.json").write_text('{"held_out_log_likelihood": -9.0}')
    cluster_posts(
        [c / "doc_topics.parquet" for c in model_directories], path.parent / "clusters.parquet"
    )
    scorer = RunScorer(directory / "documents.parquet", directory / "rows.parquet")
    scorer.score_models(model_directories, held_out=True)
    scorer.score_baseline(directory / "corpus", model_directories)
    scorer.write_tables(directory / "evaluation.csv", directory / "topic_scores.csv")
    evaluation = pd.read_csv(directory / "evaluation.csv")
    assert evaluation.notna().all(axis=None)
    assert np.isfinite(evaluation.value).all()
    return evaluation.set_index(["model", "seed", "metric"]).value.sort_index()


def test_describe_topics_writes_forms_glosses_and_senses(tmp_path):
    evaluate_run(tmp_path, [[0, 1, 0, 1]])
    words = pd.read_csv(tmp_path / "lda/k2/seed0/topics.csv", keep_default_na=False)
    assert words.word.tolist() == ["النفط", "'=crude", "prices", "هدف", "goals"]
    assert words["rank"].tolist() == [1, 1, 2, 1, 1]
    assert "oil" in words.gloss[0] or "petroleum" in words.gloss[0]
    assert words.sense.tolist() == ["", "", "", "", "kick, score"]
    languages = pd.read_csv(tmp_path / "lda/k2/seed0/topic_languages.csv")
    assert languages.share.tolist() == pytest.approx([1 / 3, 2 / 3, 1 / 2, 1 / 2])


def test_run_scorer_counts_duplicates_and_skips_unmodelled_rows(tmp_path):
    labels, pairs = ["oil", "sport", "oil", "oil", "sport", "sport"], list("pq ppq")
    evaluation = evaluate_run(tmp_path, [[0, 1, 0, 1], [1, 0, 1, 0]], label=labels, pair=pairs)
    scores = evaluation["lda", 1]
    assert scores[["seconds", "log_likelihood", "held_out_log_likelihood"]].tolist() == [
        1.5,
        -7,
        -9,
    ]
    assert scores[["f_measure", "consensus_f_measure"]].tolist() == pytest.approx([0.8, 0.8])
    assert scores["transfer_ar_en"] == pytest.approx(2 / 3)
    assert scores[["mates_en_ar", "mixed", "stability"]].tolist() == pytest.approx([1, 1, 1])
    assert scores["modelled"] == pytest.approx(5 / 6)
    assert "nmi" in evaluation["kmeans", 1]
    clusters = pq.read_table(tmp_path / "lda/k2/clusters.parquet").to_pydict()
    assert clusters == {"id": IDS, "cluster": [0, 1, None, 0, 0, 1]}
    assert pd.read_csv(tmp_path / "topic_scores.csv").share.tolist() == [0.6, 0.4, 0.4, 0.6]


@pytest.mark.parametrize(
    "assigned", [[0, 0, 0, 0], [0, 5, 0, 5]], ids=["one topic", "empty topics"]
)
@pytest.mark.parametrize("label", ["same", None])
def test_run_scorer_gives_finite_scores_for_degenerate_models(tmp_path, assigned, label):
    evaluation = evaluate_run(
        tmp_path, [assigned, assigned], label=pa.array([label] * 6, pa.string())
    )
    assert ("nmi" in evaluation["lda", 0]) == (label is not None)
    assert "transfer_en_ar" not in evaluation["lda", 0]
    assert pd.read_csv(tmp_path / "topic_scores.csv").notna().all(axis=None)
