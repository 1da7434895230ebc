"""Link the mentions and the speakers to their referents, with the user's alias table."""

from siyaq.annotation.linking.aliases import read_aliases
from siyaq.annotation.tables import link_files
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    inputs, outputs = dict(snakemake.input.items()), dict(snakemake.output.items())
    link_files(inputs, outputs, read_aliases(snakemake.input.aliases))
