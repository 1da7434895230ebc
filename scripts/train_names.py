"""Fine-tune the entity models on the user's labelled sentences."""

from siyaq.annotation.names.adapting import train_names
from siyaq.pipeline.job import job_context
from siyaq.utils.logging import logger

with job_context(snakemake.log[0]):
    models = train_names(snakemake.input)
    models.save(snakemake.output[0])
    logger.info("Types learned: %s", ", ".join(models.types))
