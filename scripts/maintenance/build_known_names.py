"""Build the table of well-known names for entity linking."""

from siyaq.builders.known_names import build_known_names
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    build_known_names(snakemake.output[0])
