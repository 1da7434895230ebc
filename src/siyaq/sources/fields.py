"""Column names, and dotted paths to the fields of nested records."""

from typing import Any

type Record = dict[str, Any]

PARENT_KEY = "_parent"  # in a record, the fields of the object whose array contains it


def normalize_name(name: Any) -> str:
    """Return a column or table name without differences of case, whitespace or byte-order marks."""
    return "" if name is None else " ".join(str(name).replace("\ufeff", "").split()).casefold()


def get_field(value: Any, path: str, first_only: bool = False) -> Any:
    """Return the value at the dotted `path`, or None. A key that contains the dots has precedence.

    In an array, a number is an index. Any other key gives the list of the items' values, or only
    the first of them if `first_only`.
    """
    key, _, subpath = path.partition(".")
    if type(value) is dict:
        if path in value:
            return value[path]
        return get_field(value[key], subpath, first_only) if subpath and key in value else None
    if type(value) is not list:
        return None
    if key.isdecimal():
        item = value[int(key)] if int(key) < len(value) else None
        return get_field(item, subpath, first_only) if subpath else item
    fields = (get_field(item, path, first_only) for item in value)
    matches = (field for field in fields if field is not None)
    return next(matches, None) if first_only else list(matches) or None


def get_first_field(record: Any, *paths: str) -> Any:
    """Return the first value at any of `paths` that is not null or an empty string."""
    for path in paths:
        if (value := get_field(record, path, True)) not in (None, ""):
            return value
    return None


def list_objects(value: Any, path: str) -> list[Record]:
    """Return the object at `path`, or the objects in the array at `path`."""
    field = get_field(value, path)
    return [item for item in (field if type(field) is list else [field]) if type(item) is dict]
