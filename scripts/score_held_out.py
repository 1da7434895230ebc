"""Fit a model without a fraction of the documents, and write its likelihood on those."""

from siyaq.corpus import Corpus
from siyaq.evaluate.held_out import score_document_completion, split_train_test
from siyaq.models import create_model
from siyaq.outputs.scores import write_held_out_score
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    wildcards, params = snakemake.wildcards, snakemake.params
    train_corpus, test_corpus = split_train_test(
        Corpus.load(snakemake.input.corpus), params.test_fraction
    )
    # The stored senses were induced from every document, so a sense model must induce its own.
    input_paths = {name: path for name, path in snakemake.input.items() if name != "senses"}
    model = create_model(
        wildcards.model,
        input_paths,
        topics=int(wildcards.k),
        seed=int(wildcards.seed),
        threads=snakemake.threads,
        **params.settings,
    )
    model.fit(train_corpus, params.iterations, progress=True)
    score = score_document_completion(model, test_corpus)
    write_held_out_score(snakemake.output[0], score)
