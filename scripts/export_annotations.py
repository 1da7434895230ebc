"""Write the sentiment, names and quotations as CSV files."""

from siyaq.analysis.privacy import reject_private_export
from siyaq.export.sheets import Sheet
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    reject_private_export(snakemake.params.private, "the annotation tables")
    inputs, outputs = snakemake.input, snakemake.output
    Sheet.from_parquet(inputs.sentiment).write_csv(outputs.sentiment)
    Sheet.from_parquet(inputs.entities).write_csv(outputs.entities)
    Sheet.from_parquet(inputs.quotes).write_csv(outputs.quotes)
