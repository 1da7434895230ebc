"""Regress each topic's prevalence on each formula, and write the coefficients and the curves."""

from pathlib import Path

from siyaq.analysis.statistics.effects import estimate_effects
from siyaq.analysis.statistics.formulas import parse_formula
from siyaq.analysis.statistics.run import read_covariates, read_prevalence, read_topic_names
from siyaq.outputs.paths import ModelDirectory
from siyaq.outputs.statistics import write_statistics
from siyaq.pipeline.job import job_context
from siyaq.utils.logging import logger

with job_context(snakemake.log[0], uses_pandas=True):
    results_directory, params = Path(snakemake.input.selection).parent, snakemake.params
    fits = [ModelDirectory.from_path(Path(path).parent) for path in snakemake.input.doc_topics]
    covariates, formulas = read_covariates(results_directory), []
    for text in params.formulas:
        formula = parse_formula(text, covariates.column_names, params.aliases)
        if params.private and not formula.is_public:
            logger.warning(f"`report.private` omits the formula {text!r}: it has a kept column")
        else:
            formulas.append(text)
    prevalence = read_prevalence(results_directory, fits)
    effects, curves = estimate_effects(prevalence, covariates, formulas, params.aliases)
    names = read_topic_names(results_directory, params.private)
    write_statistics(snakemake.output.effects, effects, names)
    write_statistics(snakemake.output.curves, curves, names)
