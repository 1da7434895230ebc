# Link the corpus's words across languages.
#
# Input: the corpus and the user's dictionaries. Output: the links, and how much of each language
# they cover.

LINKS = f"{RESULTS_DIRECTORY}/lexicon/links"
LINK_COVERAGE = f"{RESULTS_DIRECTORY}/lexicon/link_coverage.csv"


rule find_links:
    """Group the words that translate one another."""
    input:
        corpus=CORPUS,
        dictionaries=config["links"].get("dictionaries", []),
    output:
        links=LINKS,
        coverage=LINK_COVERAGE,
    log:
        get_log_path("find_links"),
    benchmark:
        get_benchmark_path("find_links")
    threads: 1
    resources:
        mem_mb=estimate_memory(700, per_token=20),
        runtime=estimate_runtime(5, per_token=1),
    params:
        builtin=config["links"]["builtin"],
    script:
        "../scripts/find_links.py"


STAGE_TARGETS["lexicon"] += [LINKS, LINK_COVERAGE]
