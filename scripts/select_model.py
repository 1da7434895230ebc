"""Select the run's model, curate it, and write its topics and each post's topic."""

from pathlib import Path

from siyaq.analysis.curation import curate_model
from siyaq.analysis.recommendation import recommend_model
from siyaq.analysis.selection import build_topic_summary, log_topics, read_post_topics
from siyaq.corpus import Corpus
from siyaq.models import load
from siyaq.models.curation import Curation, read_curation
from siyaq.outputs import paths
from siyaq.outputs.doc_topics import CuratedDocTopicsReader
from siyaq.outputs.parquet import iter_tables
from siyaq.outputs.paths import ModelDirectory
from siyaq.outputs.posts import create_text_reader
from siyaq.outputs.selection import (
    Selection,
    write_post_topics,
    write_selection,
    write_topic_summary,
)
from siyaq.pipeline.curation_history import CurationHistory
from siyaq.pipeline.job import job_context
from siyaq.report.names import name_topics
from siyaq.utils.logging import logger

with job_context(snakemake.log[0]):
    inputs, outputs, params = snakemake.input, snakemake.output, snakemake.params
    candidates = [ModelDirectory.from_path(Path(path).parent) for path in inputs.models]
    directory, reason = recommend_model(candidates)
    if len({candidate.topic_count for candidate in candidates}) > 1:
        logger.warning(reason)
    model = load(directory / paths.MODEL)

    naming = name_topics(directory / paths.TOPIC_WORDS, params.names)
    for problem in naming.problems:
        logger.warning(problem)
    model.topic_set = model.topic_set.regroup_topics(Curation(names=naming.names))
    curation = read_curation(params.curation)
    history = CurationHistory(Path(outputs.selection).parent)
    history.check_curation(curation, model.topic_set)
    read_texts = create_text_reader(inputs.documents, inputs.rows)
    curate_model(model, curation, Corpus.load(inputs.corpus), read_texts)

    selection = Selection(directory, reason, model.topic_set)
    shards = [path for path in inputs.all_posts if Path(path).is_relative_to(directory.path)]
    readers = (
        CuratedDocTopicsReader(path, model.topic_set)
        for path in shards or [directory / paths.DOC_TOPICS]
    )
    post_topics = (read_post_topics(reader, model.topic_set) for reader in readers)
    write_post_topics(outputs.post_topics, post_topics)
    summary = build_topic_summary(model, iter_tables(outputs.post_topics, ["topic", "language"]))
    model.save(outputs.model)
    write_selection(outputs.selection, selection)
    write_topic_summary(outputs.summary, summary)
    history.record_curation(curation, model.topic_set, outputs.model)
    log_topics(model.topic_set, summary, outputs.summary)
