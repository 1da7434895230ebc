"""Compute the contextual token vectors that the teacher of an entity model reads."""

import numpy as np

from siyaq.builders.json_lines import read_json_lines
from siyaq.builders.names.encoder import encode_sentences
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0], uses_pandas=True):
    rows = read_json_lines(snakemake.input[0])
    sentences = [row["tokens"] for row in rows if row.get("shard") == snakemake.params.shard]
    np.save(snakemake.output[0], encode_sentences(sentences, snakemake.wildcards.language))
