"""Copy the sampled posts' rows of a table."""

from siyaq.outputs.sample import write_sample
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    write_sample(snakemake.input.table, snakemake.params.fraction, snakemake.output[0])
