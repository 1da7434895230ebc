"""Fit one model, and write it with its topic proportions, its trace and its tokens' topics."""

from pathlib import Path

import numpy as np

from siyaq.corpus import Corpus
from siyaq.io.files import write_atomically
from siyaq.models import create_model
from siyaq.outputs.doc_topics import write_doc_topics
from siyaq.outputs.paths import AUTOMATIC
from siyaq.outputs.trace import write_trace
from siyaq.pipeline.digests import compute_code_digest
from siyaq.pipeline.job import job_context
from siyaq.utils.logging import logger

with job_context(snakemake.log[0]):
    wildcards, output, params = snakemake.wildcards, snakemake.output, snakemake.params
    corpus = Corpus.load(snakemake.input.corpus)
    arguments = {"seed": int(wildcards.seed), "threads": snakemake.threads}
    if wildcards.k != AUTOMATIC:
        arguments["topics"] = int(wildcards.k)
    model = create_model(
        wildcards.model, dict(snakemake.input.items()), **arguments, **params.settings
    )
    checkpoint = Path(output.model).with_name(f"checkpoint-{compute_code_digest(Path(__file__))}")
    model.fit(corpus, params.iterations, progress=True, checkpoint=checkpoint)
    logger.info("%d sweeps in %.1f s: log likelihood %.4f per token", *model.trace[-1])

    model.save(output.model)
    write_doc_topics(model, corpus, snakemake.input.rows, output.doc_topics)
    write_trace(model, output.trace)
    with write_atomically(output.assignments) as temporary_path:
        np.save(temporary_path, model.token_topics)
