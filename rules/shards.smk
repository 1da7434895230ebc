# Dividing a step that processes each post independently into jobs.
#
# A small input is one job. A large one has a job for each shard, and the step's own rule gathers
# their outputs from an input named `shards`.

import shutil

MAX_SHARD_COUNT = 256


wildcard_constraints:
    shard=r"\d+",
    shards=r"\d+",


def get_shard_count():
    """Return a power of 2, so that the usual numbers of cores finish together.

    Snakemake evaluates this again after extraction, for each job that reads the documents.
    """
    count, max_shard_size = 1, config["shard_mb"] * 2**20
    while count < MAX_SHARD_COUNT and get_total_size(DOCUMENTS) > count * max_shard_size:
        count *= 2
    return count


def get_shard_pattern(step):
    return f"{RESULTS_DIRECTORY}/shards/{step}-{{shard}}-of-{{shards}}"


def expand_shards(step):
    """Return an input function for the step's shards in row order, or none for a small input."""

    def get_shard_directories(wildcards):
        count = get_shard_count()
        return (
            expand(get_shard_pattern(step), shard=range(count), shards=count) if count > 1 else []
        )

    return get_shard_directories


def remove_obsolete_shards():
    """Remove a killed run's shards, if the rows or `shard_mb` have since changed their count."""
    for directory in Path(RESULTS_DIRECTORY, "shards").glob("*-of-*"):
        if not directory.name.endswith(f"-of-{get_shard_count()}"):
            shutil.rmtree(directory)


def get_shard_size(wildcards):
    """Return the bytes of documents that this job processes: 0 if it only gathers shards."""
    if "shards" in wildcards.keys():
        return get_total_size(DOCUMENTS) / int(wildcards.shards)
    return get_total_size(DOCUMENTS) if get_shard_count() == 1 else 0


def estimate_shard_threads(threads_per_mb):
    """Return a function for the threads that a job can use, of those that other shards leave."""

    def get_thread_count(wildcards):
        limits = workflow.resource_settings
        available = math.ceil((limits.max_threads or limits.cores or 1) / get_shard_count())
        return min(available, 1 + int(threads_per_mb * get_shard_size(wildcards) / 2**20))

    return get_thread_count
