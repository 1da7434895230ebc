# Input: trained models and annotations. Output: files for Excel, pyLDAvis and MALLET.

TRAINING_STATE_INPUTS = {
    "model": MODEL_DIRECTORY + "/model",
    "doc_topics": MODEL_DIRECTORY + "/doc_topics.parquet",
    "assignments": MODEL_DIRECTORY + "/assignments.npy",
    "corpus": CORPUS,
    "rows": ROWS,
    "selection": SELECTION,
}

STAGE_TARGETS["export"] += [expand_grid(MODEL_DIRECTORY + "/spreadsheets/workbook.xlsx")]
if not IS_PRIVATE:
    STAGE_TARGETS["export"] += [
        expand_grid(MODEL_DIRECTORY + "/pyldavis.json"),
        expand_grid(MODEL_DIRECTORY + "/mallet/state.gz"),
    ]
    STAGE_TARGETS["export"] += [
        f"{RESULTS_DIRECTORY}/spreadsheets/{table}.csv" for table in REPORTED_ANNOTATIONS
    ]


rule export_spreadsheets:
    """Write a model's topics and posts as CSV files and as a workbook."""
    input:
        **MODELLED_DOCUMENTS,
        **REPORTED_ANNOTATIONS,
        doc_topics=MODEL_DIRECTORY + "/doc_topics.parquet",
        words=MODEL_DIRECTORY + "/topics.csv",
        word_privacy=WORD_PRIVACY,
        corpus=CORPUS,
        rows=ROWS,
        selection=SELECTION,
        selected_model=SELECTED_MODEL,
    output:
        topics=MODEL_DIRECTORY + "/spreadsheets/topics.csv",
        posts=MODEL_DIRECTORY + "/spreadsheets/posts.csv",
        workbook=MODEL_DIRECTORY + "/spreadsheets/workbook.xlsx",
    log:
        get_log_path("export_spreadsheets/{model}-k{k}-seed{seed}"),
    benchmark:
        get_benchmark_path("export_spreadsheets/{model}-k{k}-seed{seed}")
    threads: 1
    resources:
        mem_mb=estimate_memory(700, per_token=8, per_post=100, per_word_topic=16),
        runtime=estimate_runtime(5, per_token=20, per_post=200, per_post_topic=2),
    params:
        names=config["topic_names"],
        private=IS_PRIVATE,
    script:
        "../scripts/export_spreadsheets.py"


rule export_annotations:
    """Write the sentiment, names and quotations as CSV files."""
    input:
        sentiment=ANNOTATIONS["sentiment"],
        entities=ANNOTATIONS["entities"],
        quotes=ANNOTATIONS["quotes"],
    output:
        sentiment=f"{RESULTS_DIRECTORY}/spreadsheets/sentiment.csv",
        entities=f"{RESULTS_DIRECTORY}/spreadsheets/entities.csv",
        quotes=f"{RESULTS_DIRECTORY}/spreadsheets/quotes.csv",
    log:
        get_log_path("export_annotations"),
    benchmark:
        get_benchmark_path("export_annotations")
    threads: 1
    resources:
        mem_mb=estimate_memory(400, per_input_byte=1),
        runtime=estimate_runtime(5, per_input_byte=3),
    params:
        private=IS_PRIVATE,
    script:
        "../scripts/export_annotations.py"


rule export_pyldavis:
    """Write a model as the arguments of pyLDAvis."""
    input:
        **TRAINING_STATE_INPUTS,
    output:
        MODEL_DIRECTORY + "/pyldavis.json",
    log:
        get_log_path("export_pyldavis/{model}-k{k}-seed{seed}"),
    benchmark:
        get_benchmark_path("export_pyldavis/{model}-k{k}-seed{seed}")
    threads: 1
    resources:
        mem_mb=estimate_memory(600, per_token=8, per_post=100, per_word_topic=24),
        runtime=estimate_runtime(5, per_token=1, per_post_topic=1, per_word_topic=3),
    params:
        private=IS_PRIVATE,
    script:
        "../scripts/export_pyldavis.py"


rule export_mallet:
    """Write a model as MALLET's text files."""
    input:
        **TRAINING_STATE_INPUTS,
    output:
        topic_keys=MODEL_DIRECTORY + "/mallet/topic-keys.txt",
        doc_topics=MODEL_DIRECTORY + "/mallet/doc-topics.txt",
        state=MODEL_DIRECTORY + "/mallet/state.gz",
        word_topic_counts=MODEL_DIRECTORY + "/mallet/word-topic-counts.txt",
        topic_word_weights=MODEL_DIRECTORY + "/mallet/topic-word-weights.txt",
        topic_docs=MODEL_DIRECTORY + "/mallet/topic-docs.txt",
        topic_report=MODEL_DIRECTORY + "/mallet/topic-report.xml",
        diagnostics=MODEL_DIRECTORY + "/mallet/diagnostics.xml",
    log:
        get_log_path("export_mallet/{model}-k{k}-seed{seed}"),
    benchmark:
        get_benchmark_path("export_mallet/{model}-k{k}-seed{seed}")
    threads: 1
    resources:
        mem_mb=estimate_memory(700, per_token=8, per_post=100, per_word_topic=24),
        runtime=estimate_runtime(5, per_token=6, per_post_topic=2, per_word_topic=3),
    params:
        private=IS_PRIVATE,
    script:
        "../scripts/export_mallet.py"
