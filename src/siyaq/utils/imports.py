"""The source files that a module or script depends on, found without importing it."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from siyaq.paths import PACKAGE

# Parsing every module with `ast` would add 0.4 s to each run. A test holds the two methods equal.
_IMPORT = re.compile(
    r"^ *(?:from (siyaq[\w.]*) import (\([^)]*\)|[^#\n]*)|import (siyaq[\w.]*))", re.MULTILINE
)


def find_import_closure(path: Path) -> list[Path]:
    """Return `path` and every Siyaq module that it imports, transitively, in sorted order.

    Imports inside functions and under `TYPE_CHECKING` count. A package's `__init__.py` counts only
    where a name is imported from it.
    """
    closure, pending = set(), [path]
    while pending:
        if (module := pending.pop()) not in closure:
            closure.add(module)
            pending += find_direct_imports(module)
    return sorted(closure)


@cache
def find_direct_imports(path: Path) -> frozenset[Path]:
    """Return the files of the Siyaq modules that the import statements in `path` name."""
    return frozenset(_resolve_imports(path))


def _resolve_imports(path: Path) -> Iterator[Path]:
    for package, names, module in _IMPORT.findall(path.read_text("utf-8")):
        imported_names = re.findall(r"(\w+)(?: as \w+)?", re.sub("#.*", "", names))
        for name in [f"{package}.{name}" for name in imported_names] or [module]:
            if not (file := _find_module_file(name) or _find_module_file(package)):
                raise ModuleNotFoundError(f"{path} imports {name}, which does not exist")
            yield file


@cache
def _find_module_file(name: str) -> Path | None:
    path = PACKAGE.parent.joinpath(*name.split("."))
    # The set of names makes the test case-sensitive on every filesystem: `siyaq.LDA` is no module.
    siblings = _list_names(path.parent)
    if path.name in siblings:
        return path / "__init__.py"
    return path.with_suffix(".py") if f"{path.name}.py" in siblings else None


@cache
def _list_names(directory: Path) -> frozenset[str]:
    return frozenset(path.name for path in directory.glob("*"))
