"""Annotate all posts, or one shard, with sentences, tokens, sentiment, entities and quotations."""

from pathlib import Path

from siyaq.annotation.annotator import Annotator
from siyaq.annotation.arrow_tables import SCHEMAS
from siyaq.annotation.tables import iter_table_chunks, link_files
from siyaq.io.shards import Shard
from siyaq.io.table_writer import read_shards, write_shard, write_tables
from siyaq.pipeline.job import job_context
from siyaq.utils.logging import logger

with job_context(snakemake.log[0]):
    inputs = snakemake.input
    if inputs.get("shards"):
        chunks = read_shards(inputs.shards)
    else:
        annotator = Annotator(
            names=inputs.names[0] if inputs.names else None,
            sentences=inputs.sentences[0] if inputs.sentences else None,
            lexicon=Path(inputs.lexicon[0]).parent,
            classifier=inputs.classifier[0] if inputs.classifier else None,
        )
        shard = Shard(*map(int, snakemake.wildcards))
        chunks = iter_table_chunks(
            annotator, inputs.documents, inputs.languages, snakemake.threads, shard
        )
    if snakemake.wildcards:
        write_shard(chunks, snakemake.output[0])
    else:
        paths = dict(snakemake.output.items())
        row_counts = write_tables(chunks, paths, SCHEMAS)
        if snakemake.params.links_entities:
            link_files(paths, paths, {})
        logger.info("Rows written: %s", dict(row_counts))
