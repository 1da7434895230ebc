"""Writing a run's report: one HTML file that embeds its data, styles and scripts."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from siyaq.analysis.privacy import PrivacyFilter
from siyaq.analysis.statistics.prevalence import Prevalence
from siyaq.io.files import StrPath, write_atomically
from siyaq.outputs.paths import ModelDirectory
from siyaq.report.blocks import build_security_policy
from siyaq.report.content import ReportContent, ReportSource
from siyaq.utils.logging import logger

ASSETS = Path(__file__).parent / "assets"
MAX_PAGE_BYTES = 20_000_000
DEFAULT_TITLE = "Topics"


def write_report(
    results_directory: StrPath,
    path: StrPath,
    *,
    title: str = DEFAULT_TITLE,
    model_directories: Sequence[ModelDirectory] = (),
    prevalence: Prevalence | None = None,
    privacy: PrivacyFilter | None = None,
    omitted_files: Collection[str] = (),
    topic_names: Mapping[str, Sequence[str]] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> None:
    """Write the report of the results in `results_directory` to `path`.

    It requires documents.parquet, the selected model and post_topics.parquet. It also shows the
    effects, annotations, scores, senses and search index, if they exist.

    Args:
        results_directory: A run's results.
        path: The HTML file to create or replace.
        title: The page's title, unless it is private.
        model_directories: Every fit and seed of the run. By default, only the selected model shows.
        prevalence: That of the selected model. By default, it is read from the run's fit.
        privacy: The filter that makes the page private.
        omitted_files: Optional files to ignore, such as those that an earlier config left.
        topic_names: The config's `topic_names`.
        settings: Sections of the config, by name, for the methods.
    """
    content = ReportContent(
        ReportSource(
            results_directory=Path(results_directory),
            model_directories=model_directories,
            prevalence=prevalence,
            privacy=privacy,
            omitted_files=omitted_files,
            topic_names=topic_names or {},
            settings=settings or {},
        )
    )
    style = (ASSETS / "report.css").read_text("utf-8")
    # The scripts share one module scope. Only main.js uses another file's names while it loads.
    script_paths = [*sorted(ASSETS.glob("*/*.js")), ASSETS / "main.js"]
    script = "\n".join(script_path.read_text("utf-8") for script_path in script_paths)
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    page = environment.from_string((ASSETS / "page.html").read_text("utf-8")).render(
        title=DEFAULT_TITLE if privacy else title,  # a run is named after its source by default
        has_glosses=content.has_glosses,
        policy=Markup(build_security_policy(script, style)),
        style=Markup(style),
        script=Markup(script),
        blocks=content.blocks,
    )
    with write_atomically(path) as temporary_path:
        size = temporary_path.write_bytes(page.encode())
    if size > MAX_PAGE_BYTES:
        logger.warning(f"The report is {size / 1e6:.0f} MB: reduce `topics` to make it smaller")
