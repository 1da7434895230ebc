"""Train the network that gives each common word's log-odds."""

from pathlib import Path

from siyaq.builders.sentiment.corpora import prepare_texts, read_texts
from siyaq.builders.sentiment.teacher import train_teacher
from siyaq.builders.sentiment.vocabulary import WordVectors
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    inputs = snakemake.input
    name_words = Path(inputs.name_words).read_text("utf-8").split("\n")
    texts = prepare_texts(read_texts(inputs.texts), set(name_words))
    train_teacher(texts, WordVectors.load(inputs.vocabulary)).save(snakemake.output[0])
