# Input: the user's file or database. Output: a snapshot of its rows and stop words.

from siyaq.pipeline.config import get_demo_database_path

DEMO_DATABASE = get_demo_database_path(config["name"])
SOURCE_STOPWORDS = f"{RESULTS_DIRECTORY}/source_stopwords.txt"


def get_source_digest(wildcards):
    with exit_on_user_error():
        return SUPERVISOR.compute_source_digest()


# A checkpoint, so that later jobs are planned again, and skipped if the rows are the same. It has
# no benchmark file, as a missing one must not replace the snapshot of a database.
checkpoint extract:
    """Read the source. A failure leaves the last extraction unchanged."""
    input:
        DEMO_DATABASE if config["source"].get("path") == DEMO_DATABASE else [],
    output:
        documents=update(DOCUMENTS),
        record=update(EXTRACTION_RECORD),
        stopwords=update(SOURCE_STOPWORDS),
    log:
        get_log_path("extract"),
    localrule: True  # compute nodes often cannot reach the database
    resources:
        mem_mb=1000,
    params:
        source={key: value for key, value in config["source"].items() if key != "tokenized"},
        source_digest=get_source_digest,
        timezone=config["timezone"],
    script:
        "../scripts/extract_documents.py"


rule build_demo_database:
    """Load the demo's posts into SQLite."""
    output:
        DEMO_DATABASE,
    log:
        get_log_path("build_demo_database"),
    benchmark:
        get_benchmark_path("build_demo_database")
    localrule: True
    resources:
        mem_mb=100,
    script:
        "../scripts/build_demo_database.py"
