"""Translate the English sentiment lists, apply the corrections, and write the `.dic` files."""

from pathlib import Path

from siyaq.lexicon.sentiment_lists import build_lexicon
from siyaq.pipeline.job import job_context
from siyaq.utils.logging import logger

with job_context(snakemake.log[0]):
    lexicon = build_lexicon(
        positive_path=snakemake.input.get("positive"),
        negative_path=snakemake.input.get("negative"),
        corrections_path=snakemake.input.get("corrections"),
        everyday_words=snakemake.params.settings.get("everyday_words", True),
    )
    output_directory = Path(snakemake.output.lexicon).parent
    lexicon.write_word_lists(output_directory)
    lexicon.save(output_directory)
    match_counts = {language: len(entries) for language, entries in lexicon.matches.items()}
    logger.info("Matches: %s. Corrections: %d", match_counts, len(lexicon.corrections))
