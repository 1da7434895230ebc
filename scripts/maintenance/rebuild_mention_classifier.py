"""Rebuild the model of sentiment toward a mention."""

from pathlib import Path

from siyaq.annotation.sentiment.classifier import SentimentClassifier
from siyaq.builders.sentiment.corpora import read_texts
from siyaq.builders.sentiment.mentions import build_mention_classifier
from siyaq.builders.sentiment.vocabulary import WordVectors
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    inputs = snakemake.input
    name_words = Path(inputs.name_words).read_text("utf-8").split("\n")
    model = build_mention_classifier(
        inputs.newsmtsc,
        read_texts(inputs.texts),
        name_words,
        WordVectors.load(inputs.vocabulary),
        SentimentClassifier.load(inputs.classifier),
    )
    model.save(snakemake.output[0])
