"""The config of a run: validated, and completed with its defaults."""

import copy
import json
import re
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from siyaq.errors import SiyaqError
from siyaq.io.config_file import read_config
from siyaq.io.files import StrPath
from siyaq.models import DEFAULT_TOPIC_COUNT, MODELS, choose_sampled_model
from siyaq.models.curation import read_curation
from siyaq.outputs.paths import AUTOMATIC, MODEL
from siyaq.paths import WORKFLOW
from siyaq.pipeline.schema import find_path_settings, load_schema, validate_settings
from siyaq.sources.password import reject_inline_password
from siyaq.sources.paths import get_source_stem
from siyaq.sources.settings import create_source, validate_source
from siyaq.utils.validation import validate_timezone

# `mixture` would ignore these settings, so they select the default of the sampled models.
SAMPLER_SETTINGS = ("seed_words", "iterations", "held_out", "lda", "concept")


def resolve_config(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the complete config of a run. Without a `source`, `settings` override the demo's."""
    config = copy.deepcopy(dict(settings))
    if "source" not in config:
        config = read_config(WORKFLOW / "config/demo.yaml") | config
        config["source"]["path"] = get_demo_database_path(config["name"])
    reject_inline_password(config["source"])
    config["source"] = config["source"] or {}
    if isinstance(location := config["source"], str | list):
        config["source"] = create_source(location)
    uses_sampler = any(config.get(key) for key in SAMPLER_SETTINGS)
    config = validate_settings(config, load_schema())
    if config["topics"] == AUTOMATIC and not uses_sampler:
        config.setdefault("models", ["mixture"])
    if isinstance(paths := config["source"].get("path"), list) and len(paths) == 1:
        config["source"]["path"] = paths[0]
    validate_source(config["source"])
    validate_timezone(config["timezone"])
    if "base_model" in config and Path(config["base_model"]).is_dir():  # an earlier run's results
        config["base_model"] = str(Path(config["base_model"], MODEL))
    for key, path in _find_user_file_settings(config):
        if not Path(path).exists():
            raise SiyaqError(f"The setting {key} names {path}, which does not exist")
    read_curation(config["curation"])  # reports a malformed entry before any job runs
    config.setdefault("name", _get_default_name(config["source"]))
    return config


def list_user_files(config: Mapping[str, Any], block: str = "") -> list[str]:
    """Return the paths that the config names, other than the source: all, or those in `block`."""
    settings = _find_user_file_settings(config)
    return [path for key, path in settings if not block or key.partition(".")[0] == block]


def list_model_fits(config: Mapping[str, Any], models: Sequence[str]) -> list[dict[str, Any]]:
    """Return the wildcards `model`, `k` and `seed` of each fit of `models`."""
    topic_counts = [DEFAULT_TOPIC_COUNT] if config["topics"] == AUTOMATIC else config["topics"]
    fits = []
    for model in models:
        grid = product(topic_counts, config["seeds"])
        # `mixture` is deterministic, so further seeds would repeat the first.
        for k, seed in (
            [(AUTOMATIC, config["seeds"][0])] if MODELS[model].finds_topic_count else grid
        ):
            fits.append({"model": model, "k": k, "seed": seed})
    return fits


def get_demo_database_path(name: str) -> str:
    return f"results/{name}/demo.sqlite"


def is_demo_database(path: str) -> bool:
    return Path(path).full_match(get_demo_database_path("*"))


def get_default_models(language_counts_path: StrPath) -> list[str]:
    return [choose_sampled_model(json.loads(Path(language_counts_path).read_bytes()))]


def _find_user_file_settings(config: Mapping[str, Any]) -> list[tuple[str, str]]:
    # The source is checked when it is read, as a snapshot may outlive its database.
    settings = find_path_settings(config, load_schema())
    return [(key, path) for key, path in settings if key != "source.path"]


def _get_default_name(source: Mapping[str, Any]) -> str:
    name = (
        Path(source["url"].partition("?")[0]).stem if "url" in source else get_source_stem(source)
    )
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")[:60] or "posts"
