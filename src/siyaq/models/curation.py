"""A user's edits to a model's topics: names, merges, drops and hidden words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Self

from siyaq.errors import SiyaqError
from siyaq.io.config_file import read_config
from siyaq.io.files import StrPath

KEYS = ("model", "names", "merge", "drop", "hide_words")
MAX_NAME_LENGTH = 200


@dataclass(frozen=True, kw_only=True)
class Curation:
    """The content of the setting `curation`.

    Attributes:
        model: The id of the model whose topic ids these are, or None if it is not stated.
        names: A name for each of some topics.
        merge: Groups of topics. Each becomes one topic, with the group's first id.
        drop: The topics to remove. Their posts have no topic.
        hide_words: Words to omit from titles and lists of words. Inference still uses them.
    """

    model: str | None = None
    names: dict[int, str] = field(default_factory=dict)
    merge: list[list[int]] = field(default_factory=list)
    drop: list[int] = field(default_factory=list)
    hide_words: list[str] = field(default_factory=list)

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """Parse the keys of a curation file. Raises `SiyaqError` if a value is malformed."""
        if unknown_keys := [key for key in settings if key not in KEYS]:
            raise SiyaqError(
                f"A curation has no key {unknown_keys[0]!r:.40}: its keys are {', '.join(KEYS)}"
            )
        groups = list(map(_as_list, merge := _as_list(settings.get("merge"))))
        if merge and all(isinstance(item, Integral | str) for item in merge):
            groups = [merge]  # `merge: [3, 7]` can mean only one group
        if any(len(group) < 2 for group in groups):
            raise SiyaqError("Each group in `merge` needs 2 or more topic ids, as in [[3, 7]]")
        return cls(
            model=str(settings.get("model") or "").strip() or None,
            names=_parse_names(settings.get("names")),
            merge=[[_parse_id(topic, "merge") for topic in group] for group in groups],
            drop=[_parse_id(topic, "drop") for topic in _as_list(settings.get("drop"))],
            hide_words=[_parse_text(w, "hide_words") for w in _as_list(settings.get("hide_words"))],
        )

    def to_settings(self) -> dict[str, Any]:
        """Invert `from_settings`."""
        return {key: getattr(self, key) for key in KEYS}

    @property
    def topic_ids(self) -> list[int]:
        """Every id that an entry refers to."""
        return [*self.names, *(topic for group in self.merge for topic in group), *self.drop]


def read_curation(setting: Mapping[str, Any] | StrPath) -> Curation:
    """Parse the setting `curation`, which is a block or the path of a YAML file."""
    if isinstance(setting, Mapping):
        source, settings = "The setting curation", setting
    else:
        source, settings = str(setting), read_config(setting, allow_empty=True)
        if list(settings) == ["curation"] and isinstance(settings["curation"], Mapping):
            settings = settings["curation"]  # the block was copied from a config with its key
    try:
        return Curation.from_settings(settings)
    except SiyaqError as error:
        raise SiyaqError(f"{source}: {error}") from None


def combine_curations(earlier: Curation, later: Curation, topic_count: int) -> Curation:
    """Return the effect of `earlier` and then `later`, in normal form.

    In normal form, which `earlier` must be in, the groups are disjoint, and names and drops refer
    to the ids that stay. Repeating an entry has no effect.

    Raises:
        SiyaqError: If `later` has an id of `topic_count` or more, or contradicts itself.
    """
    if unknown_ids := [topic for topic in later.topic_ids if topic >= topic_count]:
        raise SiyaqError(
            f"The curation refers to topic {unknown_ids[0]}, but the model's topic ids are 0 to "
            f"{topic_count - 1}"
        )
    targets = list(range(topic_count))  # the id that stays, for each fitted topic
    for group in earlier.merge:
        targets = _merge_group(targets, group)
    dropped = set(earlier.drop)
    for group in later.merge:
        merged_ids = {targets[topic] for topic in group}
        if len(merged_ids) > 1 and merged_ids & dropped:
            raise SiyaqError(
                f"`merge` has the group {group}, but topic {min(merged_ids & dropped)} was dropped"
            )
        targets = _merge_group(targets, group)
    dropped |= set(later.drop)
    for topic in sorted(dropped):
        if targets[topic] not in dropped:
            raise SiyaqError(
                f"`drop` has topic {topic}, which is merged into topic {targets[topic]}: drop "
                f"{targets[topic]} to remove the merged topic, or take {topic} out of `merge`"
            )
    drop = sorted({targets[topic] for topic in dropped})
    if len(drop) == len(set(targets)):
        raise SiyaqError("`drop` would remove every topic")
    groups: dict[int, list[int]] = {}
    for topic, target in enumerate(targets):
        if topic != target:
            groups.setdefault(target, [target]).append(topic)
    names = _resolve_names(earlier.names, targets) | _resolve_names(later.names, targets)
    return Curation(
        model=earlier.model,
        names=dict(sorted(names.items())),
        merge=sorted(groups.values()),
        drop=drop,
        hide_words=sorted({*earlier.hide_words, *later.hide_words}),
    )


def _merge_group(targets: list[int], group: list[int]) -> list[int]:
    """A group that overlaps earlier ones unites them, under the id that its first topic has."""
    merged_ids = {targets[topic] for topic in group}
    return [targets[group[0]] if target in merged_ids else target for target in targets]


def _resolve_names(names: Mapping[int, str], targets: list[int]) -> dict[int, str]:
    """A merged topic has the name of the id that stays, or else that of its lowest named id."""
    order = sorted(names, key=lambda topic: (targets[topic] == topic, -topic))
    return {targets[topic]: names[topic] for topic in order}


def _parse_names(names: Any) -> dict[int, str]:
    if not isinstance(names, Mapping | None):
        raise SiyaqError("`names` must map topic ids to names, as in {3: Syria}")
    parsed = {}
    for key, name in (names or {}).items():
        if (topic := _parse_id(key, "names")) in parsed:
            raise SiyaqError(f"`names` has topic {topic} twice")
        parsed[topic] = _parse_text(name, f"names.{topic}")
    return parsed


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return list(value)
    return [] if value is None else [value]


def _parse_id(value: Any, key: str) -> int:
    # Keys of JSON objects and the values of --config are strings.
    if not (text := str(value).strip()).isdecimal() or len(text) > 9:
        raise SiyaqError(f"`{key}` has {value!r:.40} where a topic id, such as 3, is expected")
    return int(text)


def _parse_text(value: Any, key: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | Integral):
        raise SiyaqError(f"`{key}` must be text (put it in quotes), not {value!r:.40}")
    text = " ".join(str(value).encode(errors="replace").decode().split())
    if not 0 < len(text) <= MAX_NAME_LENGTH:
        raise SiyaqError(f"`{key}` must have 1 to {MAX_NAME_LENGTH} characters, not {len(text):,}")
    return text
