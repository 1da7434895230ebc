"""Write a model as the arguments of pyLDAvis."""

from siyaq.analysis.privacy import reject_private_export
from siyaq.export.pyldavis import write_pyldavis
from siyaq.export.training_state import TrainingState
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    reject_private_export(snakemake.params.private, "pyldavis.json")
    inputs = snakemake.input
    state = TrainingState(
        inputs.model,
        inputs.doc_topics,
        inputs.assignments,
        inputs.corpus,
        inputs.rows,
        inputs.selection,
    )
    write_pyldavis(state, snakemake.output[0])
