"""Load the demo's posts into SQLite, so that the default run extracts from a database."""

from siyaq.pipeline.job import job_context
from siyaq.sources.demo import build_demo_database

with job_context(snakemake.log[0]):
    build_demo_database(snakemake.output[0])
