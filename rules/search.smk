# Input: the tokens. Output: the index that `siyaq search` and the report read.
#
# It holds no topic, so neither training nor curation rebuilds it.

SEARCH_INDEX = f"{RESULTS_DIRECTORY}/{paths.SEARCH_INDEX}"

STAGE_TARGETS["report"] += [SEARCH_INDEX]


rule index_posts:
    """Index every post's words, with their translations."""
    input:
        documents=DOCUMENTS,
        tokens=f"{RESULTS_DIRECTORY}/preprocess/tokens",
        dictionaries=config["links"].get("dictionaries", []),
    output:
        SEARCH_INDEX,
    log:
        get_log_path("index_posts"),
    benchmark:
        get_benchmark_path("index_posts")
    threads: 1
    resources:
        mem_mb=estimate_memory(800, per_row_byte=4),
        runtime=estimate_runtime(5, per_row_byte=3),
    script:
        "../scripts/index_posts.py"
