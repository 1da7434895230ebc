"""Train the teacher of an entity model, and write its labels of the selected sentences."""

import numpy as np

from siyaq.builders.json_lines import read_json_lines
from siyaq.builders.names.distillation import TrainingData, label_sentences, write_teacher_labels
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    inputs, shard_count = snakemake.input, snakemake.params.shard_count
    data = TrainingData.load(snakemake.wildcards.language, inputs.labelled, inputs.vectors)
    rows = read_json_lines(inputs.selected)
    sentences = [row["tokens"] for row in rows if row["shard"] < shard_count]
    contextual_vectors = np.vstack(list(map(np.load, inputs.contextual_vectors)))
    probabilities = label_sentences(data, sentences, contextual_vectors)
    write_teacher_labels(snakemake.output[0], sentences, probabilities)
