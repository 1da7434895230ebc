"""Link the corpus's words across languages, and write each language's link coverage."""

from siyaq.corpus import Corpus
from siyaq.lexicon.coverage import compute_coverage, log_coverage, write_coverage
from siyaq.lexicon.linking import find_links
from siyaq.pipeline.job import job_context
from siyaq.utils.logging import logger

with job_context(snakemake.log[0]):
    corpus = Corpus.load(snakemake.input.corpus)
    links = find_links(corpus, snakemake.input.dictionaries, snakemake.params.builtin)
    links.save(snakemake.output.links)
    logger.info("%d entries", len(links))

    coverage = compute_coverage(links, corpus)
    write_coverage(coverage, snakemake.output.coverage)
    log_coverage(coverage)
