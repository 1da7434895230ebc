"""The config's JSON schema: defaults, type coercion, and validation with one-line errors."""

import copy
import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from siyaq.errors import SiyaqError
from siyaq.io.config_file import YamlLoader
from siyaq.models import MODELS
from siyaq.paths import WORKFLOW

type Schema = Mapping[str, Any]

_TYPE_DESCRIPTIONS = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "an integer",
    "null": "null",
    "number": "a number",
    "object": "a block of settings",
    "string": "text (put it in quotes)",
}


@cache
def load_schema() -> dict[str, Any]:
    """Return the schema of the whole config, assembled from one file for each top-level key."""
    files = sorted((WORKFLOW / "config/schema").glob("*.yaml"))
    properties = {file.stem: yaml.load(file.read_bytes(), YamlLoader) for file in files}
    # Every sampled model has a block, which accepts LDA's priors in addition to its own settings.
    lda = properties["lda"]
    for model in properties["models"]["items"]["enum"]:
        if MODELS[model].finds_topic_count:
            continue
        description = f"Settings of the model `{model}`: those of `lda`."
        block = properties.get(model, {"description": description, "properties": {}})
        properties[model] = lda | block | {"properties": lda["properties"] | block["properties"]}
    return {"type": "object", "properties": properties, "additionalProperties": False}


def validate_settings(settings: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    """Return `settings` with defaults filled in and values coerced, or raise `SiyaqError`."""
    coerced = _coerce_value(settings, schema)
    if error := best_match(Draft202012Validator(schema).iter_errors(coerced)):
        raise SiyaqError(_describe_error(error))
    return coerced


def find_path_settings(value: Any, schema: Schema, key: str = "") -> Iterator[tuple[str, str]]:
    """Yield the dotted key and the value of each setting whose schema has `format: path`."""
    if isinstance(value, Mapping):
        for name, item_schema in schema.get("properties", {}).items():
            yield from find_path_settings(value.get(name), item_schema, f"{key}.{name}".lstrip("."))
    elif isinstance(value, list):
        for item in value:
            yield from find_path_settings(item, schema.get("items", {}), key)
    elif isinstance(value, str) and schema.get("format") == "path":
        yield key, value


def _get_types(schema: Schema) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else types


def _coerce_value(value: Any, schema: Schema) -> Any:
    """Fill in defaults, and convert unambiguous values, such as `topics: 20` to `[20]`."""
    types = _get_types(schema)
    if isinstance(value, Mapping):
        properties = schema.get("properties", {})
        block = {k: copy.deepcopy(s["default"]) for k, s in properties.items() if "default" in s}
        for key, item in value.items():
            # A key with no value keeps its default.
            if item is not None or key not in properties or "null" in _get_types(properties[key]):
                block[key] = item
        return {key: _coerce_value(item, properties.get(key, {})) for key, item in block.items()}
    keyword_pattern = schema.get("pattern") if "array" in types else None  # as in `topics: auto`
    if keyword_pattern and re.fullmatch(keyword_pattern, str(value).strip().lower()):
        return value.strip().lower()
    if "array" in types and (types == ["array"] or keyword_pattern or isinstance(value, list)):
        items = value if isinstance(value, list) else [value]
        return [_coerce_value(item, schema.get("items", {})) for item in items]
    if value == "null" and "null" in types:
        return None
    if type(value) is int and "string" in types and not {"integer", "number"} & set(types):
        return str(value)
    if isinstance(value, str) and types and "string" not in types:
        # --config passes every nested value as a string, and YAML parses 1e-3 as a string.
        with suppress(ValueError):
            value = json.loads(value.lower())
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)  # NaN would pass every bound
    if isinstance(value, float) and value.is_integer() and types == ["integer"]:
        return int(value)
    if isinstance(value, str) and value.lower() in schema.get("enum", []):
        return value.lower()
    if isinstance(value, str) and schema.get("format") == "path" and value.startswith("~/"):
        return str(Path(value).expanduser())
    return value


def _describe_error(error: ValidationError) -> str:
    keys = [key for key in error.absolute_path if isinstance(key, str)]
    schema: Any = error.schema
    setting = f"The setting {'.'.join(keys)}"
    value = repr(error.instance)[:80]
    match error.validator:
        case "additionalProperties" if isinstance(error.instance, dict):
            known_keys = list(schema.get("properties", {}))
            key = str(next(key for key in error.instance if key not in known_keys))
            suggestion = _suggest_key(key, keys, known_keys)
            return f"Unknown setting {'.'.join([*keys, key])}: {suggestion}"
        case "type":
            expected = " or ".join(_TYPE_DESCRIPTIONS[name] for name in _get_types(schema))
            return f"{setting} must be {expected}, not {value}"
        case "enum":
            return f"{setting} must be one of {', '.join(map(str, schema['enum']))}, not {value}"
        case "pattern":
            return f"{setting} cannot be {value}. {schema.get('description', '')}"
    return f"{setting} is invalid: {error.message[-200:]}"


def _suggest_key(key: str, parent_keys: list[str], sibling_keys: list[str]) -> str:
    """Suggest a similar key in the same block, or else the block that has a key of this name."""
    matches = get_close_matches(key.lower(), sibling_keys, 1, 0.6)
    if not matches:
        for name, schema in load_schema()["properties"].items():
            if key == name or key in schema.get("properties", {}):
                return f"it belongs {'at the top level' if key == name else f'under {name}'}"
    matches = matches or get_close_matches(key.lower(), sibling_keys, 1, 0)
    return f"did you mean {'.'.join([*parent_keys, *matches])}?"
