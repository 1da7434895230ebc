"""Train a sentiment classifier on the user's labelled texts."""

from collections import Counter
from pathlib import Path

from siyaq.annotation.sentiment.analyser import SentimentAnalyser
from siyaq.annotation.sentiment.training import read_examples, train_classifier
from siyaq.pipeline.job import job_context
from siyaq.utils.logging import logger

with job_context(snakemake.log[0]):
    examples = read_examples(snakemake.params.source)
    model = train_classifier(examples, SentimentAnalyser(Path(snakemake.input.lexicon).parent))
    model.save(snakemake.output[0])
    label_counts = dict(Counter(example.label for example in examples))
    logger.info(
        "Trained on %s. It applies to the languages: %s", label_counts, ", ".join(model.languages)
    )
    if not model.has_neutral:
        logger.warning(
            "No training text is labelled neutral, so no post will be classified as neutral"
        )
