"""Induce the senses of the corpus's frequent words."""

from siyaq.corpus import Corpus
from siyaq.pipeline.job import job_context
from siyaq.senses import Senses

with job_context(snakemake.log[0]):
    corpus = Corpus.load(snakemake.input.corpus)
    senses = Senses.induce(corpus, threads=snakemake.threads, **snakemake.params.settings)
    senses.save(snakemake.output[0])
