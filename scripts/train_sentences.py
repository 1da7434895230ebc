"""Train Punkt on the user's text files, on the posts, or on both."""

from itertools import chain

from siyaq.annotation.sentences.punkt import PunktModel
from siyaq.io.files import read_numbered_lines
from siyaq.io.shards import read_column
from siyaq.pipeline.job import job_context
from siyaq.utils.logging import logger

with job_context(snakemake.log[0]):
    lines = (line for path in snakemake.input.texts for _, line in read_numbered_lines(path))
    posts = (text for path in snakemake.input.posts for text in read_column(path, "text") if text)
    punkt = PunktModel.train(chain(lines, posts))
    punkt.save(snakemake.output[0])
    logger.info("Abbreviations learned: %s", " ".join(sorted(punkt.parameters.abbrev_types)))
