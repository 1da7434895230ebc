# The memory and time that a job requests from a scheduler: a base, plus a rate for each size.
#
# Memory rates are about 2 times the measured ones, and time rates about 10 times, for slow nodes.

import json
import math

# On a cluster, a job's memory also holds the 2 Snakemake processes that start its script.
SNAKEMAKE_MB = 400
AUTOMATIC_TOPIC_COUNT = 300  # typical of `mixture` on a large corpus
CONFIGURED_FITS = list_fits(config.get("models", ["lda"]))  # `concept` has the same grid
HAS_SENSE_MODEL = any("senses" in MODELS[fit["model"]].needs for fit in CONFIGURED_FITS)
# The measured rates of the largest job, which set the size of a sample.
BYTES_PER_POST, BYTES_PER_POST_TOPIC, BYTES_PER_TEXT_BYTE, SENSE_FACTOR = 1000, 10, 5, 10
POSTS_MEMORY_FRACTION = 0.7  # of `max_memory_mb`; the rest is for code and word tables


def estimate_topic_count(k):
    return AUTOMATIC_TOPIC_COUNT if k == paths.AUTOMATIC else int(k)


def get_total_size(*paths):
    """Return the bytes in the files that exist. In a dry run, some do not."""
    return sum(Path(path).stat().st_size for path in paths if Path(path).exists())


def get_input_mb(input):
    return get_total_size(*input) / 2**20


def read_count(path, key):
    try:
        return json.loads(Path(path).read_bytes())[key]
    except (OSError, ValueError, LookupError, TypeError):  # its rule will write it again
        return 0


def get_sample_fraction():
    """Return the fraction of the posts that the largest job can hold within `max_memory_mb`."""
    topic_count = max(
        0 if fit["k"] == paths.AUTOMATIC else int(fit["k"]) for fit in CONFIGURED_FITS
    )
    per_post = BYTES_PER_POST + BYTES_PER_POST_TOPIC * topic_count * len(config["seeds"])
    per_byte = BYTES_PER_TEXT_BYTE * (SENSE_FACTOR if HAS_SENSE_MODEL else 1)
    required = per_post * read_count(EXTRACTION_RECORD, "rows") + per_byte * get_total_size(
        DOCUMENTS
    )
    fraction = POSTS_MEMORY_FRACTION * config["max_memory_mb"] * 1e6 / max(required, 1)
    return min(1, float(f"{fraction:.2g}"))


def get_job_sizes(wildcards, input, threads):
    """Snakemake evaluates resources again when a job is ready, and the files are then current.

    A row is any of the input's. A post, a token and a text byte are the sample's, if there is one.
    """
    row_count, fraction = read_count(EXTRACTION_RECORD, "rows"), get_sample_fraction()
    post_count = fraction * row_count
    fits = [wildcards] if "k" in wildcards.keys() else CONFIGURED_FITS
    topic_count = max(estimate_topic_count(fit["k"]) for fit in fits)
    return {
        "per_input_byte": get_total_size(*input),
        "per_row": row_count,
        "per_row_byte": get_total_size(DOCUMENTS),
        "per_text_byte": fraction * get_total_size(DOCUMENTS),
        "per_shard_byte": get_shard_size(wildcards),
        "per_post": post_count,
        "per_token": read_count(CORPUS_SIZE, "tokens"),
        "per_post_topic": post_count * topic_count,
        "per_word_topic": read_count(CORPUS_SIZE, "words") * topic_count,
        "per_thread": threads,
    }


def create_estimator(base, unit, rates):
    """Return a resource function. A rate may be a function of the wildcards and the threads."""

    def estimate_resource(wildcards, input, threads, attempt):
        sizes = get_job_sizes(wildcards, input, threads)
        variable_part = sum(
            sizes[name] * (rate(wildcards, threads) if callable(rate) else rate)
            for name, rate in rates.items()
        )
        return round(attempt * (base + variable_part / unit))

    return estimate_resource


def estimate_memory(base_mb, **rates_in_bytes):
    estimate = create_estimator(SNAKEMAKE_MB + base_mb, 1e6, rates_in_bytes)

    def limit_memory(wildcards, input, threads, attempt):
        limit = config["max_memory_mb"] if get_sample_fraction() < 1 else math.inf
        limit = attempt * max(limit, SNAKEMAKE_MB + base_mb)
        return round(min(estimate(wildcards, input, threads, attempt), limit))

    return limit_memory


def estimate_runtime(base_minutes, **rates_in_microseconds):
    return create_estimator(base_minutes, 60e6, rates_in_microseconds)
