"""Decide which words the report and the spreadsheets of a private run may show."""

from collections import Counter

from siyaq.analysis.word_screening import screen_vocabulary
from siyaq.corpus import Corpus
from siyaq.outputs.word_privacy import write_word_privacy
from siyaq.pipeline.job import job_context
from siyaq.utils.logging import logger

with job_context(snakemake.log[0]):
    inputs = snakemake.input
    corpus = Corpus.load(inputs.corpus)
    table = screen_vocabulary(corpus, inputs.documents, inputs.rows, inputs.entities)
    write_word_privacy(snakemake.output[0], table)
    counts = Counter(row.reason or "shown" for row in table if row.word)
    logger.info(", ".join(f"{reason}: {count:,} words" for reason, count in counts.most_common()))
