"""Compute embeddings of each language's most frequent words."""

from siyaq.builders.word_vectors import encode_common_words
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    encode_common_words(snakemake.output[0])
