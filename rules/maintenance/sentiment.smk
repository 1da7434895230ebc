# Rebuild resources/sentiment. Intermediate results go to sentiment_training/.

NEWSMTSC = DATA_DIRECTORY / "posts/target_sentiment_en_newsmtsc.jsonl.gz"
SENTIMENT_TRAINING = {
    name: f"{OUTPUT_DIRECTORY}/sentiment_training/{name}"
    for name in ("texts", "vocabulary", "name_words")
}


rule rebuild_sentiment_lexicon:
    """Rebuild resources/sentiment/sentiment_lexicon."""
    input:
        DATA_DIRECTORY / "nltk_data/corpora/opinion_lexicon.zip",
    output:
        f"{OUTPUT_DIRECTORY}/sentiment/sentiment_lexicon",
    log:
        get_log_path("rebuild_sentiment_lexicon"),
    script:
        "../../scripts/maintenance/rebuild_sentiment_lexicon.py"


rule prepare_sentiment_texts:
    """Collect the labelled texts, embed their words, and list the words that are names."""
    input:
        semeval=DATA_DIRECTORY / "posts/sentiment_en_semeval.jsonl.gz",
        goemotions=DATA_DIRECTORY / "posts/sentiment_en_goemotions.jsonl.gz",
        afrisenti=DATA_DIRECTORY / "posts/sentiment_ar_afrisenti.jsonl.gz",
        arsarcasm=DATA_DIRECTORY / "arabic/arsarcasm.jsonl.gz",
        astd=DATA_DIRECTORY / "arabic/astd.jsonl.gz",
        weibo=DATA_DIRECTORY / "posts/ner_zh_weibo.jsonl.gz",
        gsd=DATA_DIRECTORY / "posts/ner_zh_gsd.jsonl.gz",
        ntrex=DATA_DIRECTORY / "corpora/ntrex.jsonl.gz",
        newsmtsc=NEWSMTSC,
        anercorp=ANERCORP,
        aqmar=AQMAR,
        model_written=sorted(Path("resources/sentiment").rglob("*.toml")),
    output:
        **SENTIMENT_TRAINING,
    log:
        get_log_path("prepare_sentiment_texts"),
    script:
        "../../scripts/maintenance/prepare_sentiment_texts.py"


rule train_sentiment_teacher:
    """Train the network that gives each common word's log-odds."""
    input:
        **SENTIMENT_TRAINING,
    output:
        f"{OUTPUT_DIRECTORY}/sentiment_training/teacher",
    log:
        get_log_path("train_sentiment_teacher"),
    script:
        "../../scripts/maintenance/train_sentiment_teacher.py"


rule rebuild_sentiment_classifier:
    """Rebuild resources/sentiment/classifier."""
    input:
        **SENTIMENT_TRAINING,
        teacher=rules.train_sentiment_teacher.output[0],
    output:
        f"{OUTPUT_DIRECTORY}/sentiment/classifier",
    log:
        get_log_path("rebuild_sentiment_classifier"),
    script:
        "../../scripts/maintenance/rebuild_sentiment_classifier.py"


rule rebuild_mention_classifier:
    """Rebuild resources/sentiment/mention_classifier."""
    input:
        **SENTIMENT_TRAINING,
        newsmtsc=NEWSMTSC,
        classifier=rules.rebuild_sentiment_classifier.output[0],
    output:
        f"{OUTPUT_DIRECTORY}/sentiment/mention_classifier",
    log:
        get_log_path("rebuild_mention_classifier"),
    script:
        "../../scripts/maintenance/rebuild_mention_classifier.py"


rule rebuild_sentiment:
    """Rebuild the lexicon and both models of resources/sentiment."""
    input:
        rules.rebuild_sentiment_lexicon.output,
        rules.rebuild_sentiment_classifier.output,
        rules.rebuild_mention_classifier.output,
