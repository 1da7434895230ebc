"""Build the compact WordNet tables from NLTK's data."""

from siyaq.builders.wordnet_tables import build_wordnet_tables
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    build_wordnet_tables(snakemake.output.words, snakemake.output.synsets)
