"""Train a default entity model on gold labels and on the teacher's labels."""

from siyaq.annotation.names.examples import make_examples
from siyaq.annotation.names.storage import NameModels
from siyaq.builders.names.corpora import read_romanized_sentences
from siyaq.builders.names.distillation import TrainingData, read_teacher_labels, train_final_model
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    inputs = snakemake.input
    data = TrainingData.load(snakemake.wildcards.language, inputs.labelled, inputs.vectors)
    examples = list(read_teacher_labels(inputs.teacher_labels))
    for path in inputs.romanized:
        examples += make_examples(read_romanized_sentences(path), data.types)
    NameModels([train_final_model(data, examples)]).save(snakemake.output[0])
