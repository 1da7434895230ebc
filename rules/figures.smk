# Input: the selected model's topics and statistics. Output: figures and their tables, for a paper.

FIGURES = f"{RESULTS_DIRECTORY}/{paths.FIGURES}"
FIGURE_INPUTS = {
    "summary": TOPIC_SUMMARY,
    "selection": SELECTION,
    "trends": TRENDS,
    "comparisons": COMPARISONS,
}
if config["effects"]:
    FIGURE_INPUTS |= {"effects": EFFECTS, "curves": EFFECT_CURVES}
if IS_PRIVATE:
    FIGURE_INPUTS |= {"word_privacy": WORD_PRIVACY, "model": SELECTED_MODEL}
    FIGURE_INPUTS |= {"corpus": CORPUS, "rows": ROWS} | MODELLED_DOCUMENTS

STAGE_TARGETS["export"] += [FIGURES]


rule draw_figures:
    """Draw the topics, trends, comparisons and effects as SVG and PNG."""
    input:
        **FIGURE_INPUTS,
    output:
        directory(FIGURES),
    log:
        get_log_path("draw_figures"),
    benchmark:
        get_benchmark_path("draw_figures")
    threads: 1
    resources:
        mem_mb=estimate_memory(800, per_input_byte=10),
        runtime=estimate_runtime(10, per_input_byte=2),
    params:
        private=IS_PRIVATE,
    script:
        "../scripts/draw_figures.py"
