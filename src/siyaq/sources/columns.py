"""The mapping from a source's columns to the columns of documents.parquet."""

from siyaq.errors import SiyaqError
from siyaq.sources.settings import ROLES, Source
from siyaq.sources.table import Table, normalize_name


def select_columns(table: Table, source: Source) -> dict[str, list[int]]:
    """Return the indices in `table.columns` for each output column.

    Each list has 1 index, except that of "id": a composite primary key has several, and a table
    without ids has none.
    """
    if not any(map(normalize_name, table.columns)):
        raise SiyaqError(f"{table.name} has no rows")
    selection: dict[str, list[int]] = {}
    for role in (*ROLES, "author"):
        if source.get(role):
            selection[role] = [get_column_index(table, source[role], f"source.{role}")]
        elif role not in source and role in table.default_columns:
            if table.default_columns[role] or role == "id":
                selection[role] = table.default_columns[role]
        elif role == "author":
            continue  # a plain table's authors are read only on request
        elif role == "text":
            defaults = table.text_column_names
            name = next((name for name in defaults if _find_columns(table, name)), defaults[0])
            selection[role] = [get_column_index(table, name, "source.text, or --text")]
        elif role not in source and _find_columns(table, role):
            selection[role] = [get_column_index(table, role, f"source.{role}")]
        elif role == "id":
            selection[role] = [table.columns.index(name) for name in table.primary_key]
    for name in source.get("keep", ()):
        role = normalize_name(name)
        if role in selection and role in table.default_columns and role not in source:
            continue  # the layout supplies it
        indices = [get_column_index(table, name, "source.keep")]
        if role not in ROLES and name not in selection:
            selection[name] = indices
        elif selection.get(role, selection.get(name)) != indices:
            raise SiyaqError(
                f"source.keep cannot include a column named {name!r}, because the name is "
                f"reserved: set it as source.{role}, or rename it"
            )
    return selection


def get_column_index(table: Table, name: str, setting: str) -> int:
    """Return the index of the only column called `name`. Errors cite the config key `setting`."""
    indices = _find_columns(table, name)
    if len(indices) > 1:
        raise SiyaqError(f"{table.name} has {len(indices)} columns named {name!r} ({setting})")
    if not indices:
        names = [" ".join(column.split())[:40] for column in table.columns[:40] if column]
        raise SiyaqError(
            f"{table.name} has no column {name!r} ({setting}): its columns are {', '.join(names)}"
        )
    return indices[0]


def _find_columns(table: Table, name: str) -> list[int]:
    """Return the indices of the exact matches, or else of the matches after normalization."""
    return [index for index, column in enumerate(table.columns) if column == name] or [
        index
        for index, column in enumerate(table.columns)
        if normalize_name(column) == normalize_name(name)
    ]
