"""Draw the selected model's figures, each beside its table."""

from siyaq.export.figures.summary import read_summary, redact_summary
from siyaq.export.figures.writing import write_figures
from siyaq.outputs.statistics import read_statistics
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0], uses_pandas=True):
    inputs = dict(snakemake.input.items())
    summary = read_summary(inputs["summary"], inputs["selection"])
    tables = {"topics": redact_summary(summary, inputs) if snakemake.params.private else summary}
    for name in ("trends", "comparisons", "effects", "curves"):
        if name in inputs:
            tables[name] = read_statistics(inputs[name]).to_pandas()
    write_figures(snakemake.output[0], tables)
