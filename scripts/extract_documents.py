"""Read the source into a snapshot of its rows and stop words."""

from pathlib import Path

from siyaq.pipeline.job import job_context
from siyaq.sources.extraction import extract_source
from siyaq.sources.snapshot import Snapshot

with job_context(snakemake.log[0], uses_pandas=True):  # Arrow needs it for nanosecond dates
    output, params = snakemake.output, snakemake.params
    snapshot = Snapshot(Path(output.documents), Path(output.record), Path(output.stopwords))
    extract_source(params.source, params.timezone, snapshot, params.source_digest)
