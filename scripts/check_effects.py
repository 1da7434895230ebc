"""Check each formula of `effects` against the values of its columns."""

from pathlib import Path

from siyaq.analysis.statistics.formulas import parse_formula
from siyaq.analysis.statistics.run import read_covariates
from siyaq.analysis.statistics.variables import read_variables
from siyaq.errors import SiyaqError
from siyaq.outputs.posts import read_document_indices
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    if not snakemake.params.formulas:
        raise SiyaqError("effects.csv needs at least one formula under `effects` in the config")
    covariates = read_covariates(Path(snakemake.input.all_documents).parent)
    is_modelled, _ = read_document_indices(snakemake.input.rows)
    for text in snakemake.params.formulas:
        formula = parse_formula(text, covariates.column_names, snakemake.params.aliases)
        read_variables(formula, covariates, is_modelled)
    Path(snakemake.output[0]).write_bytes(b"")
