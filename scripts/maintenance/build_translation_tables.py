"""Score English translations for Arabic and for Chinese terms."""

from siyaq.builders.gloss_tables import build_chinese_dictionary, build_english_names
from siyaq.builders.translation_table import build_translation_table
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    build_translation_table(snakemake.input[0], "ar", snakemake.output.ar)
    build_translation_table(snakemake.input[0], "zh", snakemake.output.zh)
    build_chinese_dictionary(snakemake.output.zh, snakemake.output.zh_dictionary)
    build_english_names(snakemake.output.en_names)
