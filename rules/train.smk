# Train each model, number of topics and seed as a job of its own.
#
# Input: the corpus, and the links or senses that a model needs. Output: the model and its rows'
# topic proportions.


def get_model_inputs(wildcards):
    needs = MODELS[wildcards.model].needs
    available = {"links": LINKS, "senses": SENSES, "base": config.get("base_model", [])}
    corpus = SENSE_CORPUS if "senses" in needs else CORPUS
    return {"corpus": corpus} | {name: available[name] for name in needs}


def get_model_settings(wildcards):
    if MODELS[wildcards.model].finds_topic_count:
        return {}
    return {"seed_words": config.get("seed_words", []), **config.get(wildcards.model, {})}


def get_model_files(wildcards):
    """Return the user's files that the model's settings name, such as must-links."""
    return list_user_files(config, wildcards.model)


def get_training_threads(wildcards, input):
    """A small corpus gains more from parallel jobs than from threads."""
    return min(16, 1 + int(get_input_mb(input) / 2))


def estimate_training_memory(copies):
    """Return the memory function of a job that holds `copies` copies of the corpus."""

    def get_bytes_per_token(wildcards, threads):
        needs = MODELS[wildcards.model].needs
        return 6 * copies + (950 if "senses" in needs else 40 if "links" in needs else 20)

    return estimate_memory(
        700, per_token=get_bytes_per_token, per_post=200, per_post_topic=8, per_word_topic=24
    )


def get_microseconds_per_token(wildcards, threads):
    """Return the time of all sweeps over one token. No model's default exceeds 1,000 sweeps."""
    if MODELS[wildcards.model].finds_topic_count:
        return 50
    slowdown = 1 if wildcards.model in ("lda", "concept") else 4
    microseconds_per_sweep = (
        slowdown * (0.1 + 0.002 * estimate_topic_count(wildcards.k)) / threads**0.5
    )
    return microseconds_per_sweep * config.get("iterations", 1000)


TRAINING_RUNTIME = estimate_runtime(10, per_token=get_microseconds_per_token, per_post_topic=1)


rule train_model:
    """Fit one model. A killed job resumes from its checkpoint."""
    input:
        unpack(get_model_inputs),
        files=get_model_files,
        rows=ROWS,
    output:
        model=MODEL_DIRECTORY + "/model",
        doc_topics=MODEL_DIRECTORY + "/doc_topics.parquet",
        trace=MODEL_DIRECTORY + "/trace.csv",
        assignments=MODEL_DIRECTORY + "/assignments.npy",
    log:
        get_log_path("train_model/{model}-k{k}-seed{seed}"),
    benchmark:
        get_benchmark_path("train_model/{model}-k{k}-seed{seed}")
    threads: get_training_threads
    resources:
        mem_mb=estimate_training_memory(copies=1),
        runtime=TRAINING_RUNTIME,
    params:
        settings=get_model_settings,
        iterations=config.get("iterations"),
    script:
        "../scripts/train_model.py"


rule score_held_out:
    """Fit again without a fraction of the documents, and score the model on those."""
    input:
        unpack(get_model_inputs),
        files=get_model_files,
    output:
        MODEL_DIRECTORY + "/held_out.json",
    log:
        get_log_path("score_held_out/{model}-k{k}-seed{seed}"),
    benchmark:
        get_benchmark_path("score_held_out/{model}-k{k}-seed{seed}")
    threads: get_training_threads
    resources:
        mem_mb=estimate_training_memory(copies=3),
        runtime=TRAINING_RUNTIME,
    params:
        settings=get_model_settings,
        iterations=config.get("iterations"),
        test_fraction=config.get("held_out"),
    script:
        "../scripts/score_held_out.py"


STAGE_TARGETS["train"] += [
    expand_grid(MODEL_DIRECTORY + "/model"),
    expand_grid(MODEL_DIRECTORY + "/doc_topics.parquet"),
]
