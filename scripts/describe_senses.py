"""Write the sense inventory, with example sentences from the original posts."""

from siyaq.corpus import Corpus
from siyaq.export.sense_inventory import write_inventory
from siyaq.pipeline.job import job_context
from siyaq.senses import Senses

with job_context(snakemake.log[0]):
    write_inventory(
        Senses.load(snakemake.input.senses),
        Corpus.load(snakemake.input.corpus),
        documents_path=snakemake.input.documents,
        rows_path=snakemake.input.rows,
        path=snakemake.output[0],
    )
