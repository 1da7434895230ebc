"""The methods text of 1 model, and the table of its settings."""

import json
import platform
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from siyaq.analysis.privacy import redact_settings
from siyaq.report.fits import Fit

TEMPLATE = Path(__file__).parent / "assets" / "methods.txt"
MAX_LIST_LENGTH = 1000  # characters
LIBRARIES = ("siyaq", "numpy", "scipy", "numba")


def describe_methods(
    fit: Fit, run: Mapping[str, Any], formulas: list[dict[str, Any]], settings: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the paragraphs of the text, and [name, text] rows of settings and versions.

    `run` is the page's block of that name, and `settings` has sections of the config.
    """
    environment = Environment(undefined=StrictUndefined)  # the page inserts the result as text
    environment.filters |= {
        "count": "{:,}".format,
        "quantity": lambda count, noun: f"{count:,} {noun}{'' if count == 1 else 's'}",
        "timestamp": _format_timestamp,
    }
    versions = {name: version(name) for name in LIBRARIES} | {"Python": platform.python_version()}
    rows = [
        [name, _format_settings(redact_settings(section) if run["isPrivate"] else section)]
        for name, section in {**settings, fit.model.name: fit.model.settings}.items()
    ]
    text = environment.from_string(TEMPLATE.read_text("utf-8")).render(
        run=run,
        fit=fit,
        model=fit.model,
        assigned_count=int((fit.main_topics >= 0).sum()),
        formulas=formulas,
        settings=settings,
        setting_rows=rows,
        word_counts=Counter(fit.model.vocabulary.languages),
        versions=versions,
    )
    return {
        "paragraphs": [line for part in text.split("\n\n\n") if (line := " ".join(part.split()))],
        "settings": [*rows, ["versions", ", ".join(f"{k} {v}" for k, v in versions.items())]],
    }


def _format_timestamp(iso_timestamp: str) -> str:
    timestamp = datetime.fromisoformat(iso_timestamp)
    return f"{timestamp.day} {timestamp:%B %Y, %H:%M %Z}".strip()


def _format_settings(settings: Mapping[str, Any]) -> str:
    """Format `settings` on one line. A long list is only counted."""

    def format_value(value: Any) -> str:
        if isinstance(value, list | dict):
            text = json.dumps(value, ensure_ascii=False)
            return text if len(text) <= MAX_LIST_LENGTH else f"{len(value)} listed"
        return Path(value).name if isinstance(value, str) else json.dumps(value)

    nonempty = {key: value for key, value in settings.items() if value not in (None, [], {})}
    return ", ".join(f"{k} = {format_value(v)}" for k, v in nonempty.items()) or "the defaults"
