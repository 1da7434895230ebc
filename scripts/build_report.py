"""Write the report."""

from pathlib import Path

from siyaq.analysis.privacy import PrivacyFilter
from siyaq.outputs import paths
from siyaq.outputs.paths import ModelDirectory
from siyaq.pipeline.job import job_context
from siyaq.report.page import write_report

with job_context(snakemake.log[0]):
    inputs, params, path = snakemake.input, snakemake.params, Path(snakemake.output[0])
    # A file that is not an input may be left from an earlier config.
    optional_inputs = {
        paths.SENTIMENT: inputs.get("sentiment"),
        paths.EFFECTS: inputs.effects,
        paths.SENSE_INVENTORY: inputs.senses,
    }
    write_report(
        path.parent,
        path,
        title=params.title,
        model_directories=[ModelDirectory.from_path(Path(trace).parent) for trace in inputs.traces],
        privacy=PrivacyFilter.load(inputs.word_privacy) if inputs.word_privacy else None,
        omitted_files=[name for name, files in optional_inputs.items() if not files],
        topic_names=params.names,
        settings=params.settings,
    )
