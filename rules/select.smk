# Input: the fits of the first model. Output: the run's answer, which is the selected model, each
# post's topic and a summary of the topics.

SELECTED_MODEL = f"{RESULTS_DIRECTORY}/{paths.MODEL}"
SELECTION = f"{RESULTS_DIRECTORY}/{paths.SELECTION}"
POST_TOPICS = f"{RESULTS_DIRECTORY}/{paths.POST_TOPICS}"
TOPIC_SUMMARY = f"{RESULTS_DIRECTORY}/{paths.TOPIC_SUMMARY}"
ASSIGNED_SHARD = f"{MODEL_DIRECTORY}/{paths.ALL_POSTS}/{{shard}}-of-{{shards}}.parquet"

STAGE_TARGETS["train"] += [POST_TOPICS]


def expand_candidates(name):
    """Return an input function for the file `name` of each fit that may be selected."""

    def get_paths(wildcards):
        fits = get_candidate_fits()
        return [f"{MODEL_DIRECTORY}/{name}".format(**fit) for fit in fits]

    return get_paths


def get_candidate_fits():
    """Return the first model's fits. Later seeds count only in a choice between topic counts."""
    fits = list_fits(get_model_names()[:1])
    return fits if len({fit["k"] for fit in fits}) > 1 else fits[:1]


def get_candidate_descriptions(wildcards):
    """Return the top words and their scores, if a recommendation or `topic_names` needs them."""
    if len(get_candidate_fits()) == 1 and not config["topic_names"]:
        return []
    names = paths.TOPIC_WORDS, paths.TOPIC_LANGUAGES
    return [path for name in names for path in expand_candidates(name)(wildcards)]


def get_assigned_shards(wildcards):
    """Return the shards of `assign_shard` for the first seed of each candidate, given a sample."""
    if get_sample_fraction() == 1:
        return []
    fits, count = get_candidate_fits(), get_shard_count()
    return [
        ASSIGNED_SHARD.format(**fit, shard=shard, shards=count)
        for fit in fits
        if fit["seed"] == fits[0]["seed"]
        for shard in range(count)
    ]


rule assign_shard:
    """Infer the topics of one shard's posts, with a model that was fitted to a sample."""
    input:
        model=f"{MODEL_DIRECTORY}/{paths.MODEL}",
        documents=DOCUMENTS,
        tokens=f"{RESULTS_DIRECTORY}/preprocess/tokens",
    output:
        ASSIGNED_SHARD,
    log:
        get_log_path("assign_shard/{model}-k{k}-seed{seed}-{shard}-of-{shards}"),
    benchmark:
        get_benchmark_path("assign_shard/{model}-k{k}-seed{seed}-{shard}-of-{shards}")
    threads: 1
    resources:
        mem_mb=estimate_memory(1000, per_word_topic=24),
        runtime=estimate_runtime(5, per_shard_byte=10),
    script:
        "../scripts/assign_shard.py"


rule select_model:
    """Select the recommended fit, curate it, and name its topics and group them into themes."""
    input:
        **MODELLED_DOCUMENTS,
        corpus=CORPUS,
        rows=ROWS,
        models=expand_candidates(paths.MODEL),
        doc_topics=expand_candidates(paths.DOC_TOPICS),
        all_posts=get_assigned_shards,
        descriptions=get_candidate_descriptions,
        curation_file=list_user_files(config, "curation"),
    output:
        model=SELECTED_MODEL,
        post_topics=POST_TOPICS,
        summary=TOPIC_SUMMARY,
        selection=SELECTION,
    log:
        get_log_path("select_model"),
    benchmark:
        get_benchmark_path("select_model")
    threads: 1
    resources:
        mem_mb=estimate_memory(600, per_token=12, per_post=400, per_word_topic=24),
        runtime=estimate_runtime(5, per_row=200, per_post_topic=0.5),
    params:
        names=config["topic_names"],
        curation=config["curation"],
    script:
        "../scripts/select_model.py"
