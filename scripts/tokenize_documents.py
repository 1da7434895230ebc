"""Tokenise the posts and identify their languages, or gather the results of `tokenize_shard`."""

from siyaq.pipeline.job import job_context
from siyaq.text.row_tables import write_row_table
from siyaq.text.token_files import (
    TokenStore,
    gather_tokens,
    iter_language_labels,
    write_token_index,
    write_tokens,
)

with job_context(snakemake.log[0]):
    documents_path, token_directory = snakemake.input.documents, snakemake.output.tokens
    if snakemake.input.shards:
        gather_tokens(snakemake.input.shards, token_directory)
    else:
        write_tokens(documents_path, token_directory, snakemake.params.tokenized, snakemake.threads)
    write_token_index(token_directory, snakemake.params.tokenized)
    store = TokenStore(token_directory)
    languages = map(store.resolver.resolve_languages, iter_language_labels(token_directory))
    chunks = ({"language": codes} for codes in languages)
    write_row_table(documents_path, chunks, snakemake.output.languages)
    store.write_post_counts(snakemake.output.counts)
