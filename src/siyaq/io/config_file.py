"""Reading a YAML or JSON file of settings, with limits and one-line errors."""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath

MAX_NESTING_DEPTH = 20
MAX_VALUE_COUNT = 200_000

YamlLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _DuplicateKeyError(Exception):
    pass


def read_config(path: StrPath, allow_empty: bool = False) -> dict[str, Any]:
    """Return the settings in a YAML or JSON file, rejecting duplicate keys and oversized input."""
    try:
        text = Path(path).read_text("utf-8-sig")  # Snakemake reads the file too, only as UTF-8
    except UnicodeError:
        raise SiyaqError(f"{path} is not UTF-8 text: save it again as UTF-8") from None
    except OSError as error:
        raise SiyaqError(f"Cannot read {path}: {error.strerror}") from None
    try:
        with suppress(ValueError, RecursionError):  # JSON may be indented with tabs, unlike YAML
            parsed = json.loads(text, object_pairs_hook=_create_json_object)
            text = json.dumps(parsed, ensure_ascii=False)
        _validate_size(path, text)
        _reject_duplicate_keys(path, yaml.compose(text, YamlLoader))
        config = yaml.load(text, YamlLoader)
    except _DuplicateKeyError as error:
        raise SiyaqError(f"{path}: {error} is set a second time") from None
    except yaml.MarkedYAMLError as error:
        raise SiyaqError(_describe_syntax_error(path, text, error)) from None
    except SiyaqError:
        raise
    # PyYAML raises the last two for a value that does not match its tag.
    except (yaml.YAMLError, ValueError, AttributeError, LookupError) as error:
        raise SiyaqError(f"{path} is not valid YAML: {str(error).splitlines()[0]}") from None
    if allow_empty and not isinstance(config, dict):
        if config is not None:
            raise SiyaqError(f"{path} must hold keys and values, as in `drop: [3]`")
        return {}
    if not isinstance(config, dict):
        raise SiyaqError(f"{path} holds no settings: `siyaq init` writes a config to start from")
    return config


def _describe_syntax_error(path: StrPath, text: str, error: yaml.MarkedYAMLError) -> str:
    line_index = error.problem_mark.line if error.problem_mark else 0
    line = "".join(text.split("\n")[line_index : line_index + 1])
    has_tab_indent = "\t" in line.removesuffix(line.lstrip())
    problem = "it is indented with a tab; use spaces" if has_tab_indent else error.problem
    return f"{path}, line {line_index + 1} is not valid YAML: {problem}"


def _create_json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """By default, the JSON parser silently keeps the last value of a duplicate key."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise _DuplicateKeyError(key)
    return dict(pairs)


def _validate_size(path: StrPath, text: str) -> None:
    """Count the values before constructing any, as a few aliases can expand to billions."""
    value_count = 0
    open_collections: list[tuple[str | None, int]] = []
    anchor_sizes: dict[str | None, int] = {}
    for event in yaml.parse(text, YamlLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, value_count))
            anchor_sizes[event.anchor] = MAX_VALUE_COUNT  # a recursive alias is unbounded
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start_count = open_collections.pop()
            anchor_sizes[anchor] = value_count - start_count
        elif isinstance(event, yaml.AliasEvent):
            value_count += anchor_sizes.get(event.anchor, 0)
        value_count += 1
        if len(open_collections) > MAX_NESTING_DEPTH or value_count > MAX_VALUE_COUNT:
            raise SiyaqError(
                f"{path} is nested more than {MAX_NESTING_DEPTH} deep or has over "
                f"{MAX_VALUE_COUNT:,} values"
            )


def _reject_duplicate_keys(path: StrPath, node: yaml.Node | None) -> None:
    if isinstance(node, yaml.MappingNode):
        seen_keys = set()
        for key, value in node.value:
            if str(key.value) in seen_keys:
                line_number = key.start_mark.line + 1
                raise SiyaqError(f"{path}, line {line_number}: {key.value} is set a second time")
            seen_keys.add(str(key.value))
            _reject_duplicate_keys(path, value)
