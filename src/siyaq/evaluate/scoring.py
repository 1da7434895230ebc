"""Scoring all the models of a run, for evaluation.csv and topic_scores.csv."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from siyaq.corpus import Corpus
from siyaq.evaluate.clustering import clustering_scores
from siyaq.evaluate.crosslingual import scores_across_languages
from siyaq.evaluate.kmeans import iter_kmeans_baselines
from siyaq.evaluate.subjects import score_subjects
from siyaq.evaluate.topics import stability
from siyaq.io.files import StrPath
from siyaq.models import MODELS
from siyaq.outputs import paths
from siyaq.outputs.clusters import read_clusters
from siyaq.outputs.doc_topics import DocTopicsReader
from siyaq.outputs.parquet import read_optional_column
from siyaq.outputs.paths import ModelDirectory, group_seeds
from siyaq.outputs.posts import read_document_indices
from siyaq.outputs.scores import (
    HELD_OUT_METRIC,
    ModelScore,
    TopicScore,
    read_held_out_score,
    write_model_scores,
    write_topic_scores,
)
from siyaq.outputs.topics import read_topic_languages, read_topic_words
from siyaq.outputs.trace import read_trace

MAX_PROPORTION_CELLS = 50_000_000  # documents × topics that are held in memory


class RunScorer:
    """Accumulates the scores of a run's models, and writes them."""

    def __init__(self, documents: StrPath, rows: StrPath) -> None:
        self._rows = rows
        self._labels = read_optional_column(documents, "label")
        self._pairs = read_optional_column(documents, "pair")
        self._languages = np.array(read_optional_column(rows, "language"), str)
        self._model_scores: list[ModelScore] = []
        self._topic_scores: list[TopicScore] = []

    def score_models(self, directories: list[ModelDirectory], held_out: bool = False) -> None:
        """Score each model, and compare the seeds of each model type and topic count."""
        for seeds in group_seeds(directories):
            stabilities, consensus_scores = [None] * len(seeds), {}
            if len(seeds) > 1:
                stabilities = list(stability([_read_word_weights(seed) for seed in seeds]))
                consensus_scores = self._score_consensus(seeds[0].path.parent / paths.CLUSTERS)
            for directory, topic_stabilities in zip(seeds, stabilities, strict=True):
                scores = self._score_model(directory, topic_stabilities)
                if held_out and not MODELS[directory.model].finds_topic_count:
                    scores[HELD_OUT_METRIC] = read_held_out_score(directory / paths.HELD_OUT)
                scores |= consensus_scores
                self._add_scores(directory.model, directory.topic_count, directory.seed, scores)

    def score_baseline(self, corpus: StrPath, directories: list[ModelDirectory]) -> None:
        """Score k-means with the topic counts and seeds of `directories`, if there are labels."""
        if self._labels is None:
            return
        is_modelled, documents = read_document_indices(self._rows)
        runs = dict.fromkeys((directory.topic_count, directory.seed) for directory in directories)
        baselines = iter_kmeans_baselines(Corpus.load(corpus), runs)
        for (cluster_count, seed), clusters in zip(runs, baselines, strict=True):
            scores = clustering_scores(self._labels[is_modelled], clusters[documents])
            self._add_scores("kmeans", cluster_count, seed, scores)

    def write_tables(self, evaluation_path: StrPath, topic_scores_path: StrPath) -> None:
        write_model_scores(evaluation_path, self._model_scores)
        write_topic_scores(topic_scores_path, self._topic_scores)

    def _add_scores(
        self, model: str, topic_count: int, seed: int, scores: dict[str, float]
    ) -> None:
        for metric, value in scores.items():
            self._model_scores.append(ModelScore(model, topic_count, seed, metric, value))

    def _score_consensus(self, clusters_path: StrPath) -> dict[str, float]:
        if self._labels is None:
            return {}
        scores = clustering_scores(self._labels, read_clusters(clusters_path))
        return {f"consensus_{metric}": value for metric, value in scores.items()}

    def _score_model(
        self, directory: ModelDirectory, stabilities: np.ndarray | None
    ) -> dict[str, float]:
        _, seconds, log_likelihood = read_trace(directory / paths.TRACE)[-1]
        word_scores, mean_word_scores = aggregate_word_scores(directory)
        scores = {"seconds": seconds, "log_likelihood": log_likelihood} | mean_word_scores
        if stabilities is not None:
            scores["stability"] = float(stabilities.mean())
        doc_topics = DocTopicsReader(directory / paths.DOC_TOPICS)
        is_modelled = doc_topics.read_modelled_mask()
        for topic, (coherence, exclusivity) in enumerate(word_scores.tolist()):
            self._topic_scores.append(
                TopicScore(
                    model=directory.model,
                    topic_count=directory.topic_count,
                    seed=directory.seed,
                    topic=topic,
                    # Sorted, so that rounding error does not depend on the order of the rows.
                    share=float(
                        np.sort(doc_topics.read_topic(topic)[is_modelled]).mean(dtype=float)
                    ),
                    coherence=coherence,
                    exclusivity=exclusivity,
                    stability=None if stabilities is None else float(stabilities[topic]),
                )
            )
        scores["modelled"] = float(is_modelled.mean())
        if self._labels is not None:
            main_topics = doc_topics.read_main_topics()[0]
            scores |= clustering_scores(self._labels[is_modelled], main_topics[is_modelled])
            subject_scores = score_subjects(main_topics, self._labels, self._languages)
            scores |= {name: value for name, value in subject_scores.items() if np.isfinite(value)}
        return scores | self._score_across_languages(doc_topics)

    def _score_across_languages(self, doc_topics: DocTopicsReader) -> dict[str, float]:
        # Documents are sorted by a hash of their words, so the first ones are a random sample.
        in_sample, documents = read_document_indices(self._rows)
        in_sample[in_sample] = documents < MAX_PROPORTION_CELLS // doc_topics.topic_count
        mask, proportions = doc_topics.read_proportions(in_sample)
        labels = None if self._labels is None else self._labels[mask]
        pairs = None if self._pairs is None else self._pairs[mask]
        return scores_across_languages(proportions, self._languages[mask], labels, pairs)


def _read_word_weights(directory: ModelDirectory) -> list[dict[Hashable, float]]:
    topics: list[dict[Hashable, float]] = [{} for _ in range(directory.topic_count)]
    for row in read_topic_words(directory / paths.TOPIC_WORDS):
        topics[row.topic][row.language, row.word] = row.weight
    return topics


def aggregate_word_scores(directory: ModelDirectory) -> tuple[np.ndarray, dict[str, float]]:
    """Return each topic's coherence and exclusivity, weighted by language, and their means."""
    topic_scores = np.zeros((directory.topic_count, 2))
    rows_by_language = defaultdict(list)
    rows = read_topic_languages(directory / paths.TOPIC_LANGUAGES)
    for row in rows:
        topic_scores[row.topic] += [row.share * row.coherence, row.share * row.exclusivity]
        rows_by_language[row.language].append((row.coherence, row.share))
    nonempty_topics = sorted({row.topic for row in rows})
    coherence, exclusivity = topic_scores[nonempty_topics].mean(axis=0).tolist()
    means = {"coherence": coherence, "exclusivity": exclusivity}
    for language, language_rows in sorted(rows_by_language.items()):
        coherences, weights = zip(*language_rows, strict=True)
        means[f"coherence_{language}"] = float(np.average(coherences, weights=weights))
    return topic_scores, means
