"""Build the shipped embeddings and frequencies of each language's common terms."""

from siyaq.builders.embeddings import build_embeddings
from siyaq.builders.word_vectors import encode_words, read_word_frequencies
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    build_embeddings(read_word_frequencies(), encode_words, dict(snakemake.output.items()))
