"""Build the search index from the token files."""

from siyaq.analysis.search.building import write_index
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    inputs = snakemake.input
    write_index(snakemake.output[0], inputs.tokens, inputs.documents, inputs.dictionaries)
