# Rules that rebuild the shipped resources into results/resources. Users never need them.
#
#     uv run --group maintenance snakemake --snakefile rules/maintenance.smk --cores 2 RULE
#
# The README of each directory in resources/ names its rule. SIYAQ_DATA is the directory of the
# public data sets that docs/benchmarks.md lists.

import os
from pathlib import Path

OUTPUT_DIRECTORY = "results/resources"
DATA_DIRECTORY = Path(os.environ.get("SIYAQ_DATA", ""))
ANERCORP = DATA_DIRECTORY / "arabic/anercorp.jsonl.gz"
AQMAR = DATA_DIRECTORY / "arabic/aqmar.jsonl.gz"


def get_log_path(name):
    return f"{OUTPUT_DIRECTORY}/logs/{name}.log"


rule build_wordnet_tables:
    """Rebuild resources/wordnet from NLTK's data."""
    output:
        words=f"{OUTPUT_DIRECTORY}/wordnet/words.parquet",
        synsets=f"{OUTPUT_DIRECTORY}/wordnet/synsets.parquet",
    log:
        get_log_path("build_wordnet_tables"),
    script:
        "../scripts/maintenance/build_wordnet_tables.py"


rule encode_common_words:
    """Embed each language's most frequent words with a multilingual encoder."""
    output:
        f"{OUTPUT_DIRECTORY}/word_vectors",
    log:
        get_log_path("encode_common_words"),
    threads: 4
    script:
        "../scripts/maintenance/encode_common_words.py"


rule build_translation_tables:
    """Rebuild resources/links from the dictionaries and the embeddings."""
    input:
        rules.encode_common_words.output,
    output:
        ar=f"{OUTPUT_DIRECTORY}/links/ar.parquet",
        zh=f"{OUTPUT_DIRECTORY}/links/zh.parquet",
        zh_dictionary=f"{OUTPUT_DIRECTORY}/links/zh_dictionary.parquet",
        en_names=f"{OUTPUT_DIRECTORY}/links/en_names.csv",
    log:
        get_log_path("build_translation_tables"),
    threads: 4
    script:
        "../scripts/maintenance/build_translation_tables.py"


rule build_embeddings:
    """Rebuild resources/embeddings."""
    output:
        **{code: f"{OUTPUT_DIRECTORY}/embeddings/{code}" for code in ("en", "ar", "zh")},
    log:
        get_log_path("build_embeddings"),
    threads: 4
    script:
        "../scripts/maintenance/build_embeddings.py"


include: "maintenance/entities.smk"
include: "maintenance/names.smk"
include: "maintenance/sentiment.smk"
