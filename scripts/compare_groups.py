"""Compare the groups of posts, and the earlier with the later posts."""

from pathlib import Path

from siyaq.analysis.statistics.comparisons import build_comparison_table
from siyaq.analysis.statistics.facets import find_facets
from siyaq.analysis.statistics.run import read_covariates, read_prevalence, read_topic_names
from siyaq.analysis.statistics.trends import estimate_trends
from siyaq.outputs.paths import ModelDirectory
from siyaq.outputs.statistics import write_statistics
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    results_directory, private = Path(snakemake.input.selection).parent, snakemake.params.private
    fits = [ModelDirectory.from_path(Path(path).parent) for path in snakemake.input.doc_topics]
    prevalence = read_prevalence(results_directory, fits)
    facets = find_facets(read_covariates(results_directory, private))
    calendar = next((facet for facet in facets if facet.kind == "time"), None)
    names = read_topic_names(results_directory, private)
    comparisons = build_comparison_table(prevalence, facets)
    write_statistics(snakemake.output.comparisons, comparisons, names)
    write_statistics(snakemake.output.trends, estimate_trends(prevalence, calendar), names)
