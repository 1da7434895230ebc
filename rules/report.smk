# Input: all results. Output: one page.

IS_PRIVATE = config["report"]["private"]
WORD_PRIVACY = f"{RESULTS_DIRECTORY}/report/word_privacy.parquet" if IS_PRIVATE else []
REPORTED_SETTINGS = ["stopwords", "phrases", "pruning", "links"]
if config["report"]["annotations"]:
    REPORTED_SETTINGS += ["sentiment", "names", "entities"]
REPORTED_ANNOTATIONS = {
    table: get_sample_if_any(ANNOTATIONS[table])
    for table in ("sentiment", "entities", "quotes")
    if config["report"]["annotations"]
}

STAGE_TARGETS["report"] += [f"{RESULTS_DIRECTORY}/report.html"]


def expand_first_seed(name):
    """Return an input function for the first seed's file `name` of each model and K."""
    return expand_grid(f"{TOPIC_COUNT_DIRECTORY}/seed{config['seeds'][0]}/{name}")


rule screen_words:
    """Decide which words a private run may show."""
    input:
        **MODELLED_DOCUMENTS,
        corpus=CORPUS,
        rows=ROWS,
        entities=get_sample_if_any(ANNOTATIONS["entities"]),
    output:
        f"{RESULTS_DIRECTORY}/report/word_privacy.parquet",
    log:
        get_log_path("screen_words"),
    benchmark:
        get_benchmark_path("screen_words")
    threads: 1
    resources:
        mem_mb=estimate_memory(700, per_token=30, per_post=800),
        runtime=estimate_runtime(5, per_token=10, per_post=200),
    script:
        "../scripts/screen_words.py"


rule build_report:
    """Write the page."""
    input:
        EXTRACTION_RECORD,
        CORPUS,
        *STATISTICS_INPUTS.values(),
        expand_grid(f"{MODEL_DIRECTORY}/{paths.MODEL}"),
        expand_grid(f"{MODEL_DIRECTORY}/{paths.DOC_TOPICS}"),
        expand_first_seed(paths.TOPIC_WORDS),
        f"{RESULTS_DIRECTORY}/{paths.EVALUATION}",
        f"{RESULTS_DIRECTORY}/{paths.TOPIC_SCORES}",
        **REPORTED_ANNOTATIONS,
        traces=expand_grid(f"{MODEL_DIRECTORY}/{paths.TRACE}"),
        effects=[EFFECTS, EFFECT_CURVES] if config["effects"] else [],
        senses=get_sense_inventory,
        search_index=[] if IS_PRIVATE else SEARCH_INDEX,
        word_privacy=WORD_PRIVACY,
    output:
        f"{RESULTS_DIRECTORY}/report.html",
    log:
        get_log_path("build_report"),
    benchmark:
        get_benchmark_path("build_report")
    threads: 1
    resources:
        mem_mb=estimate_memory(
            900, per_token=40 * len(config["seeds"]), per_post=1000, per_word_topic=24
        ),
        runtime=estimate_runtime(
            5 + MODEL_COUNT, per_token=3, per_post=200, per_post_topic=0.5 * MODEL_COUNT
        ),
    params:
        title=config["name"],
        names=config["topic_names"],
        order=[config.get("models"), config["topics"], config["seeds"]],  # of the Model menu
        settings={
            "source": {"tokenized": config["source"]["tokenized"]},
            **{block: config[block] for block in REPORTED_SETTINGS},
        },
    script:
        "../scripts/build_report.py"
