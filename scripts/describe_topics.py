"""Write and score each topic's top words in each language."""

from siyaq.corpus import Corpus
from siyaq.evaluate.descriptions import describe_topics
from siyaq.models import load
from siyaq.models.topic_set import TopicSet
from siyaq.outputs.posts import count_copies
from siyaq.outputs.topics import write_topic_languages, write_topic_words
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    inputs, outputs = snakemake.input, snakemake.output
    corpus, copies = Corpus.load(inputs.corpus), count_copies(inputs.rows)
    model = load(inputs.model)
    # A fit's tables are uncurated, and an updated model has its base's curation.
    model.topic_set = TopicSet.from_names(model.topic_set.model_id, [""] * model.topics)
    words, languages = describe_topics(model, corpus, copies)
    write_topic_words(outputs.words, words)
    write_topic_languages(outputs.languages, languages)
