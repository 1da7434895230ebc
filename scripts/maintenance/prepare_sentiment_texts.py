"""Collect the labelled texts, embed their words, and list the words that are names."""

from pathlib import Path

from siyaq.builders.json_lines import write_json_lines
from siyaq.builders.sentiment.corpora import collect_texts
from siyaq.builders.sentiment.name_words import find_name_words
from siyaq.builders.sentiment.vocabulary import WordVectors
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    paths, outputs = dict(snakemake.input.items()), snakemake.output
    texts = collect_texts(paths)
    write_json_lines(outputs.texts, (text._asdict() for text in texts))
    vocabulary = WordVectors.from_texts([text.text for text in texts])
    vocabulary.save(outputs.vocabulary)
    name_words = find_name_words(texts, paths, vocabulary)
    Path(outputs.name_words).write_text("\n".join(name_words), "utf-8")
