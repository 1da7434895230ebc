"""Write the CSV sheet for reviewing the sentiment lexicon."""

from pathlib import Path

from siyaq.annotation.sentiment.review import write_review_sheet
from siyaq.io.shards import read_column
from siyaq.lexicon.sentiment import SentimentLexicon
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    texts = read_column(snakemake.input.documents, "text")
    languages = read_column(snakemake.input.languages, "language")
    lexicon = SentimentLexicon.load(Path(snakemake.input.lexicon).parent)
    posts = zip(texts, languages, strict=True)
    write_review_sheet(snakemake.output[0], lexicon, posts, snakemake.threads)
