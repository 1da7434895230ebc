# Input: the selected model. Output: comparisons, trends and effects.

from siyaq.analysis.statistics.formulas import get_column_aliases, validate_formulas

with exit_on_user_error():
    validate_formulas(config["effects"], config["source"])

COMPARISONS = f"{RESULTS_DIRECTORY}/{paths.COMPARISONS}"
TRENDS = f"{RESULTS_DIRECTORY}/{paths.TRENDS}"
EFFECTS = f"{RESULTS_DIRECTORY}/{paths.EFFECTS}"
EFFECT_CURVES = f"{RESULTS_DIRECTORY}/{paths.EFFECT_CURVES}"

STAGE_TARGETS["evaluate"] += [COMPARISONS, TRENDS, *([EFFECTS] if config["effects"] else [])]


def expand_first_model(name):
    """Return an input function for the file `name` of every fit of the model that is selected."""

    def get_paths(wildcards):
        fits = list_fits(get_model_names()[:1])
        return [f"{MODEL_DIRECTORY}/{name}".format(**fit) for fit in fits]

    return get_paths


STATISTICS_INPUTS = {
    "selection": SELECTION,
    "selected_model": SELECTED_MODEL,
    "post_topics": get_sample_if_any(POST_TOPICS),
    **MODELLED_DOCUMENTS,
    "rows": ROWS,
    "seed_models": expand_first_model(paths.MODEL),
    "doc_topics": expand_first_model(paths.DOC_TOPICS),
}


def estimate_statistics_memory(bytes_per_post):
    per_token = 40 * len(config["seeds"])
    return estimate_memory(600, per_post=bytes_per_post, per_token=per_token, per_word_topic=12)


def estimate_statistics_runtime(microseconds_per_post):
    per_post_topic = 0.3 * len(config["seeds"])
    return estimate_runtime(5, per_post=microseconds_per_post, per_post_topic=per_post_topic)


rule compare_groups:
    """Compare each group of posts with the others, and the later posts with the earlier."""
    input:
        **STATISTICS_INPUTS,
    output:
        comparisons=COMPARISONS,
        trends=TRENDS,
    log:
        get_log_path("compare_groups"),
    benchmark:
        get_benchmark_path("compare_groups")
    threads: 1
    resources:
        mem_mb=estimate_statistics_memory(bytes_per_post=800),
        runtime=estimate_statistics_runtime(microseconds_per_post=200),
    params:
        private=config["report"]["private"],
    script:
        "../scripts/compare_groups.py"


rule check_effects:
    """Reject a formula that does not suit its columns, before any model is trained."""
    input:
        **MODELLED_DOCUMENTS,
        rows=ROWS,
    output:
        f"{RESULTS_DIRECTORY}/preprocess/effects_checked",
    log:
        get_log_path("check_effects"),
    benchmark:
        get_benchmark_path("check_effects")
    priority: 10
    threads: 1
    resources:
        mem_mb=estimate_memory(300, per_post=500),
        runtime=estimate_runtime(5, per_post=20),
    params:
        formulas=config["effects"],
        aliases=get_column_aliases(config["source"]),
    script:
        "../scripts/check_effects.py"


rule estimate_effects:
    """Regress each topic's prevalence on each formula of `effects`."""
    input:
        rules.check_effects.output,
        **STATISTICS_INPUTS,
    output:
        effects=EFFECTS,
        curves=EFFECT_CURVES,
    log:
        get_log_path("estimate_effects"),
    benchmark:
        get_benchmark_path("estimate_effects")
    threads: 1
    resources:
        mem_mb=estimate_statistics_memory(bytes_per_post=3000),
        runtime=estimate_statistics_runtime(microseconds_per_post=500 * len(config["effects"])),
    params:
        formulas=config["effects"],
        aliases=get_column_aliases(config["source"]),
        private=config["report"]["private"],
    script:
        "../scripts/estimate_effects.py"
