# The sentiment lexicon and classifier.
#
# Input: English sentiment lists, corrections and labelled texts, where the user gives them. Output:
# the translated lists, the lexicon that annotation reads, a reviewer's sheet and a classifier.

SENTIMENT = config["sentiment"]
SENTIMENT_LEXICON = f"{RESULTS_DIRECTORY}/lexicon/sentiment_lexicon"
SENTIMENT_REVIEW = f"{RESULTS_DIRECTORY}/lexicon/sentiment_review.csv"
SENTIMENT_MODEL = f"{RESULTS_DIRECTORY}/annotations/sentiment.model"
SENTIMENT_INPUTS = {
    "lexicon": [SENTIMENT_LEXICON],
    "classifier": [SENTIMENT_MODEL] if "train" in SENTIMENT else [],
}
if "classifier" in SENTIMENT:
    SENTIMENT_INPUTS["classifier"] = [SENTIMENT["classifier"]]


rule translate_lexicon:
    """Translate the English sentiment lists into Arabic and Chinese, and apply corrections."""
    input:
        **{
            key: SENTIMENT[key]
            for key in ("positive", "negative", "corrections")
            if key in SENTIMENT
        },
    output:
        expand(
            RESULTS_DIRECTORY + "/lexicon/{language}_{side}{matched}.dic",
            language=["arabic", "chinese"],
            side=["positive", "negative"],
            matched=["", "_matched"],
        ),
        expand(RESULTS_DIRECTORY + "/lexicon/english_{side}.dic", side=["positive", "negative"]),
        lexicon=SENTIMENT_LEXICON,
    log:
        get_log_path("translate_lexicon"),
    benchmark:
        get_benchmark_path("translate_lexicon")
    priority: 1  # as for `annotate_posts`, which waits for it
    threads: 1
    resources:
        mem_mb=estimate_memory(600, per_input_byte=200),
        runtime=estimate_runtime(5, per_input_byte=60),
    params:
        settings={key: SENTIMENT[key] for key in ["everyday_words"] if key in SENTIMENT},
    script:
        "../scripts/translate_lexicon.py"


rule review_lexicon:
    """List the lexicon for a reviewer, with each entry's frequency in the posts."""
    input:
        lexicon=SENTIMENT_LEXICON,
        documents=DOCUMENTS,
        languages=LANGUAGES,
    output:
        SENTIMENT_REVIEW,
    log:
        get_log_path("review_lexicon"),
    benchmark:
        get_benchmark_path("review_lexicon")
    threads: lambda wildcards, input: min(16, 1 + int(get_input_mb(input) / 2))
    resources:
        mem_mb=estimate_memory(400, per_thread=400e6),
        runtime=estimate_runtime(5, per_text_byte=5),
    script:
        "../scripts/review_lexicon.py"


if "train" in SENTIMENT:

    rule train_sentiment:
        """Train a sentiment classifier on the user's labelled texts."""
        input:
            texts=SENTIMENT["train"]["path"],
            lexicon=SENTIMENT_LEXICON,
        output:
            SENTIMENT_MODEL,
        log:
            get_log_path("train_sentiment"),
        benchmark:
            get_benchmark_path("train_sentiment")
        threads: 1
        resources:
            mem_mb=estimate_memory(800, per_input_byte=200),
            runtime=estimate_runtime(5, per_input_byte=30),
        params:
            source=SENTIMENT["train"],
        script:
            "../scripts/train_sentiment.py"


STAGE_TARGETS["lexicon"] += [*rules.translate_lexicon.output, SENTIMENT_REVIEW]
