"""Merge phrases, prune the vocabulary, deduplicate documents, and write each row's status."""

from siyaq.models import MODELS
from siyaq.models.serialization import read_model_file
from siyaq.outputs.sample import read_sample_mask
from siyaq.pipeline.job import job_context
from siyaq.text.base_settings import BaseSettings
from siyaq.text.corpus import build_corpus, write_corpus_size
from siyaq.text.pruning import Pruning
from siyaq.text.row_tables import write_row_table
from siyaq.text.token_files import MaskedTokenStore, TokenStore
from siyaq.text.user_lists import collect_entries
from siyaq.utils.logging import logger

with job_context(snakemake.log[0]):
    store = TokenStore(snakemake.input.tokens)
    fraction, row_mask = snakemake.params.sample_fraction, None
    if fraction < 1:
        row_mask = read_sample_mask(snakemake.input.all_documents, fraction)
        logger.warning(
            f"Fitting to a sample of {row_mask.sum():,} out of {row_mask.size:,} posts, "
            "to stay within `max_memory_mb`"
        )
    batches = MaskedTokenStore(store, snakemake.input.kept, row_mask)
    base, resolver, keep_neighbours = None, store.resolver, snakemake.params.keep_neighbours
    for path in snakemake.input.base:
        stored = read_model_file(path)
        base = BaseSettings.from_model(stored, store.tokenized)
        resolver = base.extend_resolver(resolver)
        keep_neighbours |= "senses" in MODELS[(stored.root or stored).name].needs
    corpus, rows = build_corpus(
        batches,
        resolver,
        batches.stopwords,
        tokenized=store.tokenized,
        pruning=Pruning(**snakemake.params.pruning),
        phrases=collect_entries(snakemake.params.phrases, snakemake.input.phrases),
        automatic_phrases=snakemake.params.phrases.get("automatic", False),
        keep_neighbours=keep_neighbours,
        base=base,
    )
    corpus.save(snakemake.output.corpus)
    if not snakemake.params.keep_neighbours:  # the senses' corpus has the same rows and size
        write_row_table(snakemake.input.documents, [rows.to_columns()], snakemake.output.rows)
        write_corpus_size(corpus, snakemake.output.size)
