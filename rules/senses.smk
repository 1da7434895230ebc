# Induce the senses of the frequent words, and write them out for people to read.
#
# Input: the corpus and the posts. Output: the senses that seq, coi and cox start from, and their
# inventory.

SENSE_CORPUS = f"{RESULTS_DIRECTORY}/senses/corpus"
SENSES = f"{RESULTS_DIRECTORY}/senses/senses"
SENSE_INVENTORY = f"{RESULTS_DIRECTORY}/{paths.SENSE_INVENTORY}"


def get_sense_inventory(wildcards):
    return (
        [SENSE_INVENTORY]
        if any("senses" in MODELS[name].needs for name in get_model_names())
        else []
    )


rule build_sense_corpus:
    """Build the same corpus with each token's neighbours, which the other models do not need."""
    input:
        **CORPUS_INPUTS,
        corpus_size=CORPUS_SIZE,  # for the estimates of resources
    output:
        corpus=SENSE_CORPUS,
    log:
        get_log_path("build_sense_corpus"),
    benchmark:
        get_benchmark_path("build_sense_corpus")
    threads: 1
    resources:
        mem_mb=estimate_memory(500, per_text_byte=4, per_post=900, per_token=40),
        runtime=estimate_runtime(5, per_text_byte=3),
    params:
        phrases=get_inline_settings("phrases"),
        pruning=config["pruning"],
        keep_neighbours=True,
        sample_fraction=lambda wildcards: get_sample_fraction(),
    script:
        "../scripts/build_corpus.py"


rule induce_senses:
    """Find each frequent word's senses with a hierarchical Dirichlet process."""
    input:
        corpus=SENSE_CORPUS,
    output:
        SENSES,
    log:
        get_log_path("induce_senses"),
    benchmark:
        get_benchmark_path("induce_senses")
    threads: lambda wildcards, input: min(64, 1 + int(get_input_mb(input) * 2))
    resources:
        mem_mb=estimate_memory(700, per_token=900),
        runtime=estimate_runtime(10, per_token=300),
    params:
        settings=config["senses"],
    script:
        "../scripts/induce_senses.py"


rule describe_senses:
    """List each sense with its share, its context words and example sentences."""
    input:
        **MODELLED_DOCUMENTS,
        senses=SENSES,
        corpus=SENSE_CORPUS,
        rows=ROWS,
    output:
        SENSE_INVENTORY,
    log:
        get_log_path("describe_senses"),
    benchmark:
        get_benchmark_path("describe_senses")
    threads: 1
    resources:
        mem_mb=estimate_memory(800, per_token=250, per_post=200),
        runtime=estimate_runtime(5, per_token=50),
    script:
        "../scripts/describe_senses.py"


STAGE_TARGETS["senses"] += [SENSES, SENSE_INVENTORY]
STAGE_TARGETS["train"] += [get_sense_inventory]
