"""Write the scores of every model, and of every topic."""

from pathlib import Path

from siyaq.evaluate.scoring import RunScorer
from siyaq.outputs.paths import ModelDirectory
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    inputs, outputs = snakemake.input, snakemake.output
    directories = [ModelDirectory.from_path(Path(trace).parent) for trace in inputs.traces]
    scorer = RunScorer(inputs.documents, inputs.rows)
    scorer.score_models(directories, held_out=bool(inputs.held_out))
    scorer.score_baseline(inputs.corpus, directories)
    scorer.write_tables(outputs.evaluation, outputs.topic_scores)
