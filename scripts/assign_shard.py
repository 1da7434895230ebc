"""Infer the topics of one shard's posts, with a model that was fitted to a sample."""

from siyaq.analysis.assignment import assign_shard
from siyaq.io.shards import Shard
from siyaq.models import load
from siyaq.pipeline.job import job_context
from siyaq.text.token_files import TokenStore

with job_context(snakemake.log[0]):
    inputs, wildcards = snakemake.input, snakemake.wildcards
    shard = Shard(int(wildcards.shard), int(wildcards.shards))
    store = TokenStore(inputs.tokens)
    assign_shard(load(inputs.model), inputs.documents, store, shard, snakemake.output[0])
