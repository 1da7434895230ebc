# The validated config, and the paths and input functions that every stage shares.

import os
from pathlib import Path

from siyaq.models import MODELS
from siyaq.outputs import paths
from siyaq.pipeline.config import (
    get_default_models,
    list_model_fits,
    list_user_files,
    resolve_config,
)
from siyaq.io.config_file import read_config
from siyaq.pipeline.job import exit_on_user_error
from siyaq.pipeline.snakemake_compat import install_patches
from siyaq.pipeline.supervisor import RunSupervisor
from siyaq.sources.password import withhold_password

with exit_on_user_error():
    for config_path in workflow.overwrite_configfiles:
        read_config(config_path)  # rejects what Snakemake's reader accepts, such as duplicate keys
    resolved_config = resolve_config(config)
    config.clear()
    config.update(resolved_config)
    RESULTS_DIRECTORY = f"results/{config['name']}"
    SUPERVISOR = RunSupervisor(Path(RESULTS_DIRECTORY), config)
    install_patches(workflow, SUPERVISOR)

DOCUMENTS = f"{RESULTS_DIRECTORY}/{paths.DOCUMENTS}"
EXTRACTION_RECORD = f"{RESULTS_DIRECTORY}/{paths.EXTRACTION}"
CORPUS_SIZE = f"{RESULTS_DIRECTORY}/preprocess/corpus_size.json"
LANGUAGE_COUNTS = f"{RESULTS_DIRECTORY}/preprocess/languages.json"
TOPIC_COUNT_DIRECTORY = f"{RESULTS_DIRECTORY}/{paths.TOPIC_COUNT_DIRECTORY}"
MODEL_DIRECTORY = f"{RESULTS_DIRECTORY}/{paths.MODEL_DIRECTORY}"
BASE_MODEL = list_user_files(config, "base_model")  # one path or none

STAGES = ["preprocess", "lexicon", "annotate", "senses", "train", "evaluate", "report", "export"]
STAGE_TARGETS = {stage: [] for stage in STAGES}  # paths or input functions


wildcard_constraints:
    model="|".join(MODELS),
    k=r"[1-9]\d*|auto",
    seed=r"0|[1-9]\d*",


onstart:
    remove_obsolete_shards()
    # Arrow's default allocator does not return freed memory to the system.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if workflow.non_local_exec:
        with exit_on_user_error():
            withhold_password()


def get_log_path(name):
    return f"{RESULTS_DIRECTORY}/logs/{name}.log"


def get_benchmark_path(name):
    return f"{RESULTS_DIRECTORY}/benchmarks/{name}.tsv"


def get_model_names():
    """Return the models to train. Call this only in input functions: it may await checkpoints."""
    if BASE_MODEL:
        return ["updated"]
    if "models" in config:
        return config["models"]
    # Both in turn, or Snakemake would wait for a tokenisation that unchanged rows make needless.
    checkpoints.extract.get()
    checkpoints.tokenize.get()
    return get_default_models(LANGUAGE_COUNTS)


def list_fits(models):
    return list_model_fits(config, models)


def expand_grid(pattern):
    """Return an input function that expands `pattern` over the models, topics and seeds."""

    def get_paths(wildcards):
        return list(dict.fromkeys(pattern.format(**fit) for fit in list_fits(get_model_names())))

    return get_paths
