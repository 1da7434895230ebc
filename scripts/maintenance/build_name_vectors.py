"""Write the words of an entity model, and their pretrained vectors."""

import numpy as np

from siyaq.builders.json_lines import read_json_lines
from siyaq.builders.names.vectors import build_vectors
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0], uses_pandas=True):
    sentences = [row["tokens"] for row in read_json_lines(snakemake.input[0])]
    words, vectors = build_vectors(snakemake.wildcards.language, sentences)
    np.savez(snakemake.output[0], words=words, vectors=vectors)
