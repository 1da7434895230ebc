"""The user's table of must-links and cannot-links."""

import re
from itertools import zip_longest

from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath
from siyaq.io.user_tables import read_rows
from siyaq.utils.logging import logger

_KIND = re.compile(r"(must|cannot)(?:[-_ ]?links?)?(?:\s*:\s*|\s+|$)", re.IGNORECASE)
_KIND_COLUMN = re.compile("kind|type|link|constraint", re.IGNORECASE)
_WORD_COLUMN = re.compile("word|term", re.IGNORECASE)


def read_constraints(path: StrPath) -> tuple[list[list[str]], list[list[str]]]:
    """Return the must-links and cannot-links. A row has `must` or `cannot`, and then words."""
    links: dict[str, list[list[str]]] = {"must": [], "cannot": []}
    header: list[str] = []
    for line, cells in read_rows(path):
        has_links = any(links.values())
        if not has_links and any(map(_KIND_COLUMN.fullmatch, cells)):
            header = cells
            continue
        first_cell, *words = _select_cells(cells, header) if header else cells
        kind = _KIND.match(first_cell)
        if not kind:
            if not has_links and len(cells) == 1:
                logger.warning("%s, line %d: skipped as a title: %s", path, line, cells[0])
                continue
            raise SiyaqError(
                f"{path}, line {line}: expected `must` or `cannot`, not {first_cell!r}"
            )
        remainder = first_cell[kind.end() :]
        words = [word for word in ([remainder, *words] if words else remainder.split()) if word]
        if len(words) < 2:
            hint = ", in columns whose names begin with `word`" if header else ""
            raise SiyaqError(f"{path}, line {line}: a link needs 2 or more words{hint}")
        links[kind[1].lower()].append(words)
    if not any(links.values()):
        raise SiyaqError(f"{path} has no row that begins with `must` or `cannot`")
    return links["must"], links["cannot"]


def _select_cells(cells: list[str], header: list[str]) -> list[str]:
    """Return a row's kind, then its words. The last column's name applies to any further cells."""
    named_cells = list(zip_longest(header[: len(cells)], cells, fillvalue=header[-1]))
    kind = next((cell for name, cell in named_cells if _KIND_COLUMN.fullmatch(name)), "")
    return [kind, *(cell for name, cell in named_cells if _WORD_COLUMN.match(name))]
