# Rebuild resources/names. Every language takes the same steps, which its README describes.

NAMES_DIRECTORY = f"{OUTPUT_DIRECTORY}/names/{{language}}"
LABELLED_NAMES = {
    "en": ["posts/ner_en_btc", "posts/ner_en_wnut17", "posts/ner_en_ewt"],
    "ar": ["arabic/anercorp", "arabic/aqmar"],
    "zh": ["posts/ner_zh_gsd", "posts/ner_zh_weibo"],
}
# The teacher labels some shards, each with this many tokens of each corpus.
UNLABELLED_TEXTS = {
    "en": {
        "posts/sentiment_en_semeval": 36_000,
        "posts/target_sentiment_en_newsmtsc": 14_000,
        "posts/sentiment_en_goemotions": 5000,
        "corpora/ntrex": 5000,
    },
    "ar": {
        "corpora/sanad": 42_000,
        "arabic/arsarcasm": 10_000,
        "posts/sentiment_ar_afrisenti": 2000,
        "corpora/ntrex": 4000,
    },
    "zh": {"corpora/ntrex": 90_000},
}
ROMANIZED_TEXTS = {"en": ["posts/sentiment_ar_afrisenti"]}
SHARD_COUNTS = {"en": 4, "ar": 12, "zh": 1}


def get_data_paths(names):
    return [DATA_DIRECTORY / f"{name}.jsonl.gz" for name in names]


def get_contextual_vector_paths(wildcards):
    shards = [f"selected-{shard}" for shard in range(SHARD_COUNTS[wildcards.language])]
    return [f"{NAMES_DIRECTORY}/{name}.npy" for name in ("labelled", *shards)]


rule collect_labelled_names:
    """Retokenize the train and dev splits of a language's labelled corpora."""
    input:
        lambda wildcards: get_data_paths(LABELLED_NAMES[wildcards.language]),
    output:
        f"{NAMES_DIRECTORY}/labelled.jsonl",
    log:
        get_log_path("collect_labelled_names/{language}"),
    script:
        "../../scripts/maintenance/collect_labelled_names.py"


rule collect_unlabelled_text:
    """Tokenize a language's unlabelled corpora."""
    input:
        corpora=lambda wildcards: get_data_paths(UNLABELLED_TEXTS[wildcards.language]),
        excluded=get_data_paths(["arabic/astd"]),  # under the GPL, and partly in ArSarcasm
    output:
        f"{NAMES_DIRECTORY}/unlabelled.jsonl",
    log:
        get_log_path("collect_unlabelled_text/{language}"),
    script:
        "../../scripts/maintenance/collect_unlabelled_text.py"


rule build_name_vectors:
    """Describe each word with pretrained embeddings, dictionaries and frequencies."""
    input:
        rules.collect_unlabelled_text.output,
    output:
        f"{NAMES_DIRECTORY}/vectors.npz",
    log:
        get_log_path("build_name_vectors/{language}"),
    script:
        "../../scripts/maintenance/build_name_vectors.py"


rule select_name_sentences:
    """Train an initial model, and select the sentences of which it is least certain."""
    input:
        labelled=rules.collect_labelled_names.output[0],
        unlabelled=rules.collect_unlabelled_text.output[0],
        vectors=rules.build_name_vectors.output[0],
    output:
        f"{NAMES_DIRECTORY}/selected.jsonl",
    log:
        get_log_path("select_name_sentences/{language}"),
    params:
        shard_sizes=lambda wildcards: UNLABELLED_TEXTS[wildcards.language],
        shard_count=lambda wildcards: SHARD_COUNTS[wildcards.language],
    script:
        "../../scripts/maintenance/select_name_sentences.py"


rule encode_labelled_names:
    """Compute contextual token vectors with a frozen pretrained encoder."""
    input:
        rules.collect_labelled_names.output,
    output:
        f"{NAMES_DIRECTORY}/labelled.npy",
    log:
        get_log_path("encode_labelled_names/{language}"),
    params:
        shard=None,
    script:
        "../../scripts/maintenance/encode_name_sentences.py"


use rule encode_labelled_names as encode_selected_names with:
    input:
        rules.select_name_sentences.output,
    output:
        f"{NAMES_DIRECTORY}/selected-{{shard}}.npy",
    log:
        get_log_path("encode_selected_names/{language}-{shard}"),
    params:
        shard=lambda wildcards: int(wildcards.shard),


rule label_name_sentences:
    """Train the teacher on the contextual vectors, and label the selected sentences with it."""
    input:
        labelled=rules.collect_labelled_names.output[0],
        selected=rules.select_name_sentences.output[0],
        vectors=rules.build_name_vectors.output[0],
        contextual_vectors=get_contextual_vector_paths,
    output:
        f"{NAMES_DIRECTORY}/teacher_labels.jsonl",
    log:
        get_log_path("label_name_sentences/{language}"),
    params:
        shard_count=lambda wildcards: SHARD_COUNTS[wildcards.language],
    script:
        "../../scripts/maintenance/label_name_sentences.py"


rule train_name_model:
    """Train a language's entity model on its gold labels and on the teacher's labels."""
    input:
        labelled=rules.collect_labelled_names.output[0],
        vectors=rules.build_name_vectors.output[0],
        romanized=lambda wildcards: get_data_paths(ROMANIZED_TEXTS.get(wildcards.language, [])),
        teacher_labels=rules.label_name_sentences.output[0],
    output:
        f"{OUTPUT_DIRECTORY}/names/{{language}}.model",
    log:
        get_log_path("train_name_model/{language}"),
    script:
        "../../scripts/maintenance/train_name_model.py"


rule rebuild_names:
    """Rebuild resources/names."""
    input:
        expand(rules.train_name_model.output, language=LABELLED_NAMES),
