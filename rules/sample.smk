# An input that exceeds `max_memory_mb` is modelled through a random sample.
#
# Tokens, annotations, the search index and post_topics.parquet have every post. The corpus, the
# fits' tables, the statistics and the report have the sample's.

SAMPLE_DIRECTORY = f"{RESULTS_DIRECTORY}/{paths.SAMPLE}"


def get_sample_if_any(path):
    """Return an input function for the table at `path`, or for its sample if the run has one."""
    sample_path = SAMPLE_DIRECTORY + path.removeprefix(RESULTS_DIRECTORY)
    return lambda wildcards: sample_path if get_sample_fraction() < 1 else path


# After extraction, Snakemake plans again only the jobs that read its output directly.
MODELLED_DOCUMENTS = {"documents": get_sample_if_any(DOCUMENTS), "all_documents": DOCUMENTS}


rule sample_table:
    """Copy the sampled posts' rows of a table."""
    input:
        DOCUMENTS,
        table=f"{RESULTS_DIRECTORY}/{{table}}.parquet",
    output:
        f"{SAMPLE_DIRECTORY}/{{table}}.parquet",
    log:
        get_log_path("sample_table/{table}"),
    benchmark:
        get_benchmark_path("sample_table/{table}")
    wildcard_constraints:
        table=r"documents|post_topics|annotations/\w+",
    threads: 1
    resources:
        mem_mb=estimate_memory(400),
        runtime=estimate_runtime(5, per_input_byte=1),
    params:
        fraction=lambda wildcards: get_sample_fraction(),
    script:
        "../scripts/sample_table.py"
