"""Write a model as MALLET's text files."""

from siyaq.analysis.privacy import reject_private_export
from siyaq.export.mallet import MalletFormatter, write_mallet_file
from siyaq.export.training_state import TrainingState
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    reject_private_export(snakemake.params.private, "MALLET's files")
    inputs, outputs = snakemake.input, snakemake.output
    formatter = MalletFormatter(
        TrainingState(
            inputs.model,
            inputs.doc_topics,
            inputs.assignments,
            inputs.corpus,
            inputs.rows,
            inputs.selection,
        )
    )
    write_mallet_file(outputs.topic_keys, formatter.format_topic_keys())
    write_mallet_file(outputs.doc_topics, formatter.format_doc_topics())
    write_mallet_file(outputs.state, formatter.format_state())
    write_mallet_file(outputs.word_topic_counts, formatter.format_word_topic_counts())
    write_mallet_file(outputs.topic_word_weights, formatter.format_topic_word_weights())
    write_mallet_file(outputs.topic_docs, formatter.format_topic_docs())
    write_mallet_file(outputs.topic_report, formatter.format_topic_report())
    write_mallet_file(outputs.diagnostics, formatter.format_diagnostics())
