# Input: trained models. Output: their top words, the seeds' consensus clusters, and scores.

SEED_COUNT = len(config["seeds"])
MODEL_COUNT = len(CONFIGURED_FITS)

STAGE_TARGETS["evaluate"] += [
    f"{RESULTS_DIRECTORY}/{paths.EVALUATION}",
    expand_grid(MODEL_DIRECTORY + "/topics.csv"),
    expand_grid(TOPIC_COUNT_DIRECTORY + "/clusters.parquet"),
]


def get_seed_proportions(wildcards):
    seeds = sorted({fit["seed"] for fit in list_fits([wildcards.model])})
    return expand(MODEL_DIRECTORY + "/doc_topics.parquet", seed=seeds, **wildcards)


def get_held_out_scores(wildcards):
    """`mixture` has no likelihood of words, so it has no held-out score."""
    models = [name for name in get_model_names() if not MODELS[name].finds_topic_count]
    fits = list_fits(models) if config.get("held_out") else []
    return [f"{MODEL_DIRECTORY}/{paths.HELD_OUT}".format(**fit) for fit in fits]


rule describe_topics:
    """List a model's words and mix of languages for each topic, and score the words."""
    input:
        model=MODEL_DIRECTORY + "/model",
        corpus=CORPUS,
        rows=ROWS,
    output:
        words=MODEL_DIRECTORY + "/topics.csv",
        languages=MODEL_DIRECTORY + "/topic_languages.csv",
    log:
        get_log_path("describe_topics/{model}-k{k}-seed{seed}"),
    benchmark:
        get_benchmark_path("describe_topics/{model}-k{k}-seed{seed}")
    threads: 1
    resources:
        mem_mb=estimate_memory(500, per_token=8, per_post=100, per_word_topic=12),
        runtime=estimate_runtime(5, per_token=1, per_word_topic=1),
    script:
        "../scripts/describe_topics.py"


rule cluster_posts:
    """Put each post in one of K clusters, by the consensus of the seeds."""
    input:
        get_seed_proportions,
    output:
        TOPIC_COUNT_DIRECTORY + "/clusters.parquet",
    log:
        get_log_path("cluster_posts/{model}-k{k}"),
    benchmark:
        get_benchmark_path("cluster_posts/{model}-k{k}")
    threads: 1
    resources:
        mem_mb=estimate_memory(400, per_post=100, per_post_topic=6 * SEED_COUNT),
        runtime=estimate_runtime(5, per_post_topic=SEED_COUNT),
    script:
        "../scripts/cluster_posts.py"


rule score_models:
    """Gather every model's figures in one table, and every topic's in another."""
    input:
        **MODELLED_DOCUMENTS,
        corpus=CORPUS,
        rows=ROWS,
        shares=expand_grid(MODEL_DIRECTORY + "/doc_topics.parquet"),
        traces=expand_grid(MODEL_DIRECTORY + "/trace.csv"),
        words=expand_grid(MODEL_DIRECTORY + "/topics.csv"),
        languages=expand_grid(MODEL_DIRECTORY + "/topic_languages.csv"),
        clusters=expand_grid(TOPIC_COUNT_DIRECTORY + "/clusters.parquet"),
        held_out=get_held_out_scores,
    output:
        evaluation=f"{RESULTS_DIRECTORY}/{paths.EVALUATION}",
        topic_scores=f"{RESULTS_DIRECTORY}/{paths.TOPIC_SCORES}",
    log:
        get_log_path("score_models"),
    benchmark:
        get_benchmark_path("score_models")
    threads: 1
    resources:
        mem_mb=estimate_memory(600, per_token=8, per_post=500, per_post_topic=20),
        runtime=estimate_runtime(
            10 + MODEL_COUNT, per_token=2 * MODEL_COUNT, per_post_topic=MODEL_COUNT
        ),
    script:
        "../scripts/score_models.py"
