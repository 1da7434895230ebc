"""Train an initial entity model, and select with it the sentences that the teacher labels."""

from operator import itemgetter
from pathlib import Path

from siyaq.builders.json_lines import read_json_lines, write_json_lines
from siyaq.builders.names.distillation import TrainingData, train_student
from siyaq.builders.names.selection import select_segments
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    inputs = snakemake.input
    data = TrainingData.load(snakemake.wildcards.language, inputs.labelled, inputs.vectors)
    model = train_student(data, [], token_budget=600_000)
    sizes = {Path(name).name: count for name, count in snakemake.params.shard_sizes.items()}
    rows = read_json_lines(inputs.unlabelled)
    selected = select_segments(model, rows, sizes, snakemake.params.shard_count)
    write_json_lines(snakemake.output[0], sorted(selected, key=itemgetter("shard")))
