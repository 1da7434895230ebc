"""Rebuild the default sentiment classifier."""

from pathlib import Path

from siyaq.annotation.sentiment.classifier import SentimentClassifier
from siyaq.builders.sentiment.classifier import build_default_classifier
from siyaq.builders.sentiment.corpora import read_texts
from siyaq.builders.sentiment.vocabulary import WordVectors
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    inputs = snakemake.input
    name_words = Path(inputs.name_words).read_text("utf-8").split("\n")
    vocabulary = WordVectors.load(inputs.vocabulary)
    teacher = SentimentClassifier.load(inputs.teacher)
    build_default_classifier(read_texts(inputs.texts), name_words, vocabulary, teacher).save(
        snakemake.output[0]
    )
