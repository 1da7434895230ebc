"""Write a language's unlabelled sentences in the tokens of its entity model."""

from siyaq.builders.names.corpora import write_unlabelled_sentences
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    write_unlabelled_sentences(
        snakemake.input.corpora,
        snakemake.input.excluded,
        snakemake.wildcards.language,
        snakemake.output[0],
    )
