"""Rebuild the default sentiment lexicon."""

from pathlib import Path

from siyaq.builders.sentiment.lexicon import build_default_lexicon
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    build_default_lexicon(snakemake.input[0]).save(Path(snakemake.output[0]).parent)
