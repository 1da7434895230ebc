# Input: the documents, their languages and the sentiment lexicon. Output: annotations/*.parquet.

ANNOTATIONS = {
    table: f"{RESULTS_DIRECTORY}/annotations/{table}.parquet"
    for table in ("sentences", "tokens", "sentiment", "entities", "quotes")
}
# With an alias table, linking is a job of its own, so that editing the table repeats only that job.
ENTITY_ALIASES = config["entities"].get("aliases")
UNLINKED_ANNOTATIONS = {
    table: f"{RESULTS_DIRECTORY}/annotations/unlinked/{table}.parquet"
    for table in (("entities", "quotes") if ENTITY_ALIASES else ())
}
TRAINED_NAME_MODEL = f"{RESULTS_DIRECTORY}/annotations/names.model"
TRAINED_SENTENCE_MODEL = f"{RESULTS_DIRECTORY}/annotations/sentences.model"

ANNOTATION_INPUTS = {
    "documents": DOCUMENTS,
    "languages": LANGUAGES,
    "names": [TRAINED_NAME_MODEL] if config["names"].get("train") else [*config["names"].values()],
    "sentences": [TRAINED_SENTENCE_MODEL] if any(config["sentences"].values()) else [],
    **SENTIMENT_INPUTS,
}

STAGE_TARGETS["annotate"] += ANNOTATIONS.values()


rule annotate_shard:
    """Do the work of `annotate_posts` for one shard of a large input."""
    input:
        **ANNOTATION_INPUTS,
    output:
        temp(directory(get_shard_pattern("annotate"))),
    log:
        get_log_path("annotate_shard/{shard}-of-{shards}"),
    benchmark:
        get_benchmark_path("annotate_shard/{shard}-of-{shards}")
    threads: estimate_shard_threads(2)
    resources:
        mem_mb=estimate_memory(500, per_thread=400e6),
        runtime=estimate_runtime(5, per_shard_byte=10),
    script:
        "../scripts/annotate_posts.py"


rule annotate_posts:
    """Find each post's sentences, tagged tokens, sentiment, names and quotations."""
    input:
        **ANNOTATION_INPUTS,
        shards=expand_shards("annotate"),
    output:
        **(ANNOTATIONS | UNLINKED_ANNOTATIONS),
    log:
        get_log_path("annotate_posts"),
    benchmark:
        get_benchmark_path("annotate_posts")
    priority: 1  # if scheduled last, this long job would leave the other cores idle
    threads: estimate_shard_threads(2)
    resources:
        mem_mb=estimate_memory(500, per_thread=400e6, per_row_byte=3),
        runtime=estimate_runtime(5, per_shard_byte=10, per_row_byte=5),
    params:
        links_entities=not ENTITY_ALIASES,
    script:
        "../scripts/annotate_posts.py"


if ENTITY_ALIASES:

    rule link_entities:
        """Give each mention its referent, with the user's corrections."""
        input:
            **UNLINKED_ANNOTATIONS,
            aliases=ENTITY_ALIASES,
        output:
            **{table: ANNOTATIONS[table] for table in UNLINKED_ANNOTATIONS},
        log:
            get_log_path("link_entities"),
        benchmark:
            get_benchmark_path("link_entities")
        threads: 1
        resources:
            mem_mb=estimate_memory(700, per_input_byte=8),
            runtime=estimate_runtime(5, per_input_byte=20),
        script:
            "../scripts/link_entities.py"


if config["names"].get("train"):

    rule train_names:
        """Fine-tune the entity models on the user's labelled sentences."""
        input:
            config["names"].get("train", []),
        output:
            TRAINED_NAME_MODEL,
        log:
            get_log_path("train_names"),
        benchmark:
            get_benchmark_path("train_names")
        threads: 1
        resources:
            mem_mb=estimate_memory(600, per_input_byte=100),
            runtime=estimate_runtime(5, per_input_byte=60),
        script:
            "../scripts/train_names.py"


rule train_sentences:
    """Learn the abbreviations of the user's own text with Punkt."""
    input:
        texts=config["sentences"].get("train", []),
        posts=[DOCUMENTS] if config["sentences"].get("train_on_posts") else [],
    output:
        TRAINED_SENTENCE_MODEL,
    log:
        get_log_path("train_sentences"),
    benchmark:
        get_benchmark_path("train_sentences")
    threads: 1
    resources:
        mem_mb=estimate_memory(1000),
        runtime=10,
    script:
        "../scripts/train_sentences.py"
