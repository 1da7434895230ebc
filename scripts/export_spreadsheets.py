"""Write a model's topics and posts as CSV files and as a workbook."""

from functools import partial
from pathlib import Path

from siyaq.analysis.privacy import PrivacyFilter
from siyaq.corpus import Corpus
from siyaq.evaluate.descriptions import describe_topics
from siyaq.export.sheets import Sheet, build_posts_sheet, build_topics_sheet, build_words_sheet
from siyaq.export.workbook import MAX_DOC_TOPIC_CELLS, write_workbook
from siyaq.models import load
from siyaq.outputs.doc_topics import DocTopicsReader
from siyaq.outputs.posts import count_copies
from siyaq.outputs.selection import read_selection
from siyaq.outputs.topics import read_topic_words
from siyaq.pipeline.job import job_context
from siyaq.report.names import name_topics
from siyaq.utils.logging import logger

with job_context(snakemake.log[0]):
    inputs, outputs, params = snakemake.input, snakemake.output, snakemake.params
    selection = read_selection(inputs.selection)
    if selection.is_selected(Path(inputs.doc_topics).parent):
        doc_topics, topic_set = selection.open_doc_topics(), selection.topic_set
        corpus, copies = Corpus.load(inputs.corpus), count_copies(inputs.rows)
        words, _ = describe_topics(load(inputs.selected_model), corpus, copies)
        # An automatic title may have a word that a private run withholds.
        names = {
            topic.id: topic.name
            for topic in topic_set.topics
            if topic.id in topic_set.curation.names or not params.private
        }
    else:
        doc_topics, words = DocTopicsReader(inputs.doc_topics), read_topic_words(inputs.words)
        naming = name_topics(inputs.words, params.names)
        names = naming.names
        for problem in naming.problems:
            logger.warning(problem)
    if params.private:
        privacy = PrivacyFilter.load(inputs.word_privacy)
        names, words = privacy.filter_topic_names(names), privacy.filter_topic_words(words)
    topics_sheet = build_topics_sheet(doc_topics, words, names)
    build_posts = partial(
        build_posts_sheet,
        inputs.documents,
        doc_topics,
        names,
        inputs.get("sentiment"),
        private=params.private,
    )
    topics_sheet.write_csv(outputs.topics)
    build_posts().write_csv(outputs.posts)

    all_topics = doc_topics.row_count * doc_topics.topic_count <= MAX_DOC_TOPIC_CELLS
    if not all_topics:
        logger.warning(f"The workbook has each post's main topic; {outputs.posts} has all shares")
    sheets = {
        "Topics": topics_sheet,
        "Words": build_words_sheet(words),
        "Posts": build_posts(all_topics=all_topics),
    }
    if inputs.get("entities") and not params.private:
        sheets["Names"] = Sheet.from_parquet(inputs.entities)
        sheets["Quotations"] = Sheet.from_parquet(inputs.quotes)
    write_workbook(sheets, outputs.workbook)
