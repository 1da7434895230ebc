# Tokenise, remove stop words, and build the corpus: 3 rules, so that each reruns alone.
#
# Input: the documents. Output: the corpus that models train on, and each row's status.

CORPUS = f"{RESULTS_DIRECTORY}/{paths.CORPUS}"
ROWS = f"{RESULTS_DIRECTORY}/{paths.ROWS}"
LANGUAGES = f"{RESULTS_DIRECTORY}/{paths.LANGUAGES}"


def get_inline_settings(block):
    """Return a block's settings without `files`, which are the rule's inputs."""
    return {key: value for key, value in config[block].items() if key != "files"}


rule tokenize_shard:
    """Do the work of `tokenize` for one shard of a large input."""
    input:
        documents=DOCUMENTS,
    output:
        temp(directory(get_shard_pattern("tokenize"))),
    log:
        get_log_path("tokenize_shard/{shard}-of-{shards}"),
    benchmark:
        get_benchmark_path("tokenize_shard/{shard}-of-{shards}")
    threads: estimate_shard_threads(0.5)
    resources:
        mem_mb=estimate_memory(100, per_shard_byte=1, per_thread=500e6),
        runtime=estimate_runtime(5, per_shard_byte=3),
    params:
        tokenized=config["source"]["tokenized"],
    script:
        "../scripts/tokenize_shard.py"


checkpoint tokenize:
    """Split each post into words and identify its language."""
    input:
        documents=DOCUMENTS,
        shards=expand_shards("tokenize"),
    output:
        tokens=directory(f"{RESULTS_DIRECTORY}/preprocess/tokens"),
        languages=LANGUAGES,
        counts=LANGUAGE_COUNTS,
    log:
        get_log_path("tokenize"),
    benchmark:
        get_benchmark_path("tokenize")
    threads: estimate_shard_threads(0.5)
    resources:
        mem_mb=estimate_memory(200, per_thread=500e6),
        runtime=estimate_runtime(5, per_shard_byte=3, per_row=20),
    params:
        tokenized=config["source"]["tokenized"],
    script:
        "../scripts/tokenize_documents.py"


rule remove_stopwords:
    """Mark the tokens that the stop lists remove."""
    input:
        tokens=f"{RESULTS_DIRECTORY}/preprocess/tokens",
        from_source=SOURCE_STOPWORDS,
        lists=config["stopwords"].get("files", []),
        base=BASE_MODEL,
    output:
        f"{RESULTS_DIRECTORY}/preprocess/kept",
    log:
        get_log_path("remove_stopwords"),
    benchmark:
        get_benchmark_path("remove_stopwords")
    threads: 1
    resources:
        mem_mb=estimate_memory(400, per_row_byte=0.2),
        runtime=estimate_runtime(5, per_row_byte=0.5),
    params:
        settings=get_inline_settings("stopwords"),
    script:
        "../scripts/remove_stopwords.py"


CORPUS_INPUTS = {
    **MODELLED_DOCUMENTS,
    "tokens": f"{RESULTS_DIRECTORY}/preprocess/tokens",
    "kept": f"{RESULTS_DIRECTORY}/preprocess/kept",
    "phrases": config["phrases"].get("files", []),
    "base": BASE_MODEL,
}


rule build_corpus:
    """Join phrases, prune the vocabulary and merge copies."""
    input:
        **CORPUS_INPUTS,
    output:
        corpus=CORPUS,
        rows=ROWS,
        size=CORPUS_SIZE,
    log:
        get_log_path("build_corpus"),
    benchmark:
        get_benchmark_path("build_corpus")
    threads: 1
    resources:
        mem_mb=estimate_memory(500, per_text_byte=4, per_post=900),
        runtime=estimate_runtime(5, per_text_byte=2, per_row_byte=0.5),
    params:
        phrases=get_inline_settings("phrases"),
        pruning=config["pruning"],
        keep_neighbours=False,
        sample_fraction=lambda wildcards: get_sample_fraction(),
    script:
        "../scripts/build_corpus.py"


STAGE_TARGETS["preprocess"] += [CORPUS, ROWS]
