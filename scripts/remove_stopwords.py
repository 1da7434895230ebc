"""Mark the tokens that the built-in, the user's and the database's stop lists remove."""

from siyaq.models.serialization import read_model_file
from siyaq.pipeline.job import job_context
from siyaq.text.base_settings import BaseSettings
from siyaq.text.token_files import TokenStore
from siyaq.text.user_lists import read_stop_words

with job_context(snakemake.log[0]):
    stopwords = read_stop_words(
        snakemake.params.settings,
        list_paths=snakemake.input.lists,
        source_list_path=snakemake.input.from_source,
    )
    store = TokenStore(snakemake.input.tokens)
    for path in snakemake.input.base:
        base = BaseSettings.from_model(read_model_file(path), store.tokenized)
        store.resolver = base.extend_resolver(store.resolver)
        stopwords = base.extend_stop_words(stopwords)
    store.write_keep_masks(stopwords, snakemake.output[0])
