"""The list of layouts, and the selection of one from a file's first records."""

from collections.abc import Iterable, Sequence

from siyaq.sources.fields import Record, get_field, normalize_name
from siyaq.sources.layouts import bluesky, mastodon, meta, reddit, telegram, weibo, x, youtube
from siyaq.sources.layouts.layout import Layout
from siyaq.sources.settings import Source

# In order of precedence. Weibo's API has the fields of Twitter's, so it must precede X.
LAYOUTS = [
    layout
    for platform in (weibo, x, telegram, meta, reddit, mastodon, bluesky, youtube)
    for layout in platform.LAYOUTS
]


def detect_layout(samples: Sequence[Record], source: Source) -> Layout | None:
    """Return the layout of the top-level objects `samples`, or None for a plain table.

    If `source.format` names a platform, the result is the closest of that platform's layouts.
    """
    if "format" in source:
        layouts = [layout for layout in LAYOUTS if layout.format == source["format"]]
        return max(layouts, key=lambda layout: _score_layout(layout, samples), default=None)
    text_name = normalize_name(source.get("text", "text"))
    has_text_column = any(
        type(value) is str and normalize_name(key) == text_name
        for sample in samples
        for key, value in sample.items()
    )
    for layout in LAYOUTS:
        for paths in _split_signatures(layout):
            # A table with the text column stays one, unless that column is the platform's own.
            if has_text_column and "text" not in source and "text" not in paths:
                continue
            if has_text_column and any(get_field(samples, path) for path in layout.containers):
                continue
            if any(_count_fields(sample, paths) == len(paths) for sample in samples):
                return layout
    return None


def detect_table_layout(columns: Iterable[object], source: Source) -> Layout | None:
    return detect_layout([dict.fromkeys(map(normalize_name, columns), "")], source)


def is_layout_header(names: set[str]) -> bool:
    """Return whether a row with these normalized cells has the signature of a layout."""
    return any(names.issuperset(paths) for paths in _SIGNATURES)


def _split_signatures(layout: Layout) -> list[list[str]]:
    return [signature.split(", ") for signature in layout.signatures]


def _count_fields(sample: Record, paths: list[str]) -> int:
    return sum(get_field(sample, path, True) is not None for path in paths)


def _score_layout(layout: Layout, samples: Sequence[Record]) -> float:
    signatures = _split_signatures(layout)
    scores = (_count_fields(item, paths) / len(paths) for paths in signatures for item in samples)
    return max(scores, default=0)


_SIGNATURES = [paths for layout in LAYOUTS for paths in _split_signatures(layout)]
