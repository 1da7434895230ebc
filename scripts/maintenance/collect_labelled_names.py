"""Write a language's labelled sentences in the tokens of its entity model."""

from siyaq.builders.names.corpora import write_labelled_sentences
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    write_labelled_sentences(snakemake.input, snakemake.wildcards.language, snakemake.output[0])
