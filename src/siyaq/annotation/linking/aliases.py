"""The user's corrections to entity linking."""

from typing import NamedTuple

from siyaq.annotation.linking.spelling import parse_name
from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath
from siyaq.io.user_tables import read_records

DROP = "NONE"  # the type of a false name
_TYPE_BY_LONG_NAME = {
    "PERSON": "PER",
    "LOCATION": "LOC",
    "PLACE": "LOC",
    "ORGANIZATION": "ORG",
    "ORGANISATION": "ORG",
    "DROP": DROP,
    "O": DROP,
}


class Alias(NamedTuple):
    """A correction. An empty field leaves the automatic value."""

    entity: str
    type: str


type Aliases = dict[str, Alias]  # by the key of the name


def read_aliases(path: StrPath) -> Aliases:
    """Read a table with the column `name`, and `entity`, `type` or both."""
    aliases: Aliases = {}
    line_by_key: dict[str, int] = {}
    # "#Obama" is a name, so a comment needs a space after its #.
    for line_number, row in read_records(path, ["name"], ["entity", "type"], ("# ",)):
        entity_type = row["type"].upper()
        alias = Alias(row["entity"], _TYPE_BY_LONG_NAME.get(entity_type, entity_type))
        if not (row["name"] and any(alias)):
            raise SiyaqError(
                f"{path}, line {line_number}: a row needs a name, and an entity or a type"
            )
        key = parse_name(row["name"]).key
        earlier = aliases.get(key, alias)
        if any(old and new and old != new for old, new in zip(earlier, alias, strict=True)):
            raise SiyaqError(
                f"{path}, line {line_number}: {row['name']} contradicts line {line_by_key[key]}, "
                "which has the same name or a spelling of it"
            )
        aliases[key] = Alias(earlier.entity or alias.entity, earlier.type or alias.type)
        line_by_key[key] = line_number
    return aliases
