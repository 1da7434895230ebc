"""Tokenise the posts of 1 shard and identify their languages."""

from siyaq.io.shards import Shard
from siyaq.pipeline.job import job_context
from siyaq.text.token_files import write_tokens

with job_context(snakemake.log[0]):
    shard = Shard(int(snakemake.wildcards.shard), int(snakemake.wildcards.shards))
    documents_path, tokenized = snakemake.input.documents, snakemake.params.tokenized
    write_tokens(documents_path, snakemake.output[0], tokenized, snakemake.threads, shard)
