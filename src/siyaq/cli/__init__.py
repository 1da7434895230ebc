"""The `siyaq` command."""

import argparse
import shutil
import signal
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

from siyaq.errors import SiyaqError
from siyaq.io.files import write_atomically
from siyaq.paths import WORKFLOW
from siyaq.pipeline.job import INTERRUPTED_EXIT_CODE, exit_on_user_error
from siyaq.pipeline.process import reduce_gc_overhead
from siyaq.sources.settings import create_source, is_glob

RUN_EPILOG = """\
targets: extract, preprocess, lexicon, annotate, senses, train, evaluate, report, export, or any
output's path. With none: all that the config calls for, up to the report.

Every other argument goes to Snakemake, such as:
  --configfile FILE     the settings; `siyaq init` writes some to start from (name targets first)
  --config KEY=VALUE    one setting, such as topics=30
  --cores N             default: all
  --forcerun extract    read the database again
  --dry-run             show what would be done
  --profile slurm       run the jobs on a cluster
  --verbose             show Snakemake's own messages

examples:
  siyaq run                        the demo
  siyaq run --source posts.xlsx
  siyaq run --source 'exports/*.json'
  siyaq run export --configfile siyaq.yaml
"""
# Each option sets the key of the same name under `source`: its metavar and help text.
SOURCE_OPTIONS = {
    "text": ("COLUMN", "the column of texts (default: text)"),
    "id": ("COLUMN", "the column of ids (default: id; null numbers the rows)"),
    "language": ("COLUMN", "the column of languages (default: language)"),
    "table": ("NAME", "the database's table, the workbook's sheet or the JSON document's array"),
    "encoding": ("NAME", "the file's encoding (default: utf-8)"),
    "format": (
        "KIND",
        "csv, tsv, json, jsonl, lines, mallet, parquet, xlsx, sqlite, or a platform such as x",
    ),
}
# Inference reads neither dates nor authors.
RUN_SOURCE_OPTIONS = {
    "date": ("COLUMN", "the column of dates (default: date; null ignores them)"),
    "date_order": ("ORDER", "day-first, month-first or year-first"),
    "author": ("COLUMN", "the column of authors (default: the platform's; null omits them)"),
}
SEARCH_EPILOG = """\
A word matches whole words, with their inflections and translations. A post must have every word.
  "civil war"      a phrase
  Aleppo OR Homs   either; OR joins only its 2 neighbours, so group longer parts: (a b) OR (c d)
  -game            not this word; also NOT game
  Tunis*           any word with this prefix, untranslated
  @name            a handle

examples:
  siyaq search results/demo oil
  siyaq search results/demo '"civil war" Aleppo OR Homs -game' --from 2024-03 -o hits.csv
"""
SOURCE_HELP = "files, a glob pattern, a directory or a database's URL"


def main(argv: list[str] | None = None) -> None:
    parser = create_parser()
    args, snakemake_arguments = parser.parse_known_args(argv)
    if snakemake_arguments and args.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(snakemake_arguments)}")
    try:
        with exit_on_user_error(), reduce_gc_overhead():
            match args.command:
                case "run":
                    from siyaq.cli.run import run_workflow

                    locations, targets = _separate_targets(args.source or [])
                    source = _get_source_settings(locations, args)
                    sys.exit(run_workflow([*targets, *snakemake_arguments], source))
                case "infer":
                    from siyaq.cli.infer import infer_file

                    infer_file(args.model, _get_source_settings(args.source, args), args.output)
                case "search":
                    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly under `| head`
                    from siyaq.analysis.search.filters import Filters
                    from siyaq.cli.search import search_run

                    filters = Filters(args.topic, args.start, args.end, args.where)
                    search_run(
                        args.results,
                        " ".join(args.query),
                        filters,
                        args.output,
                        args.limit,
                        not args.no_translate,
                        args.skip_translation,
                    )
                case "init":
                    _write_config_template(args.directory)
                case _:
                    parser.print_help()
    except KeyboardInterrupt:
        print("The run was interrupted.", file=sys.stderr)
        sys.exit(INTERRUPTED_EXIT_CODE)


def create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="siyaq",
        description="Topics that hold across English, Arabic and Chinese.",
        suggest_on_error=True,
    )
    parser.add_argument("--version", action="version", version=f"siyaq {version('siyaq')}")
    commands = parser.add_subparsers(dest="command", title="commands")

    run = commands.add_parser(
        "run",
        help="from posts to topics and a report",
        usage="siyaq run [TARGET ...] [--source FILE | --configfile FILE] [options]",
        epilog=RUN_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    run.add_argument("--source", metavar="FILE", nargs="+", action="append", help=SOURCE_HELP)

    init = commands.add_parser("init", help="write a commented config to start from")
    init.add_argument("directory", nargs="?", default=".", type=Path, metavar="DIR")

    infer = commands.add_parser("infer", help="find the topics of new documents")
    infer.add_argument("model", metavar="MODEL", help="results/<name>/model")
    infer.add_argument("source", metavar="INPUT", nargs="+", help=SOURCE_HELP)
    infer.add_argument("-o", "--output", required=True, metavar="OUT", help=".parquet or .csv")

    _add_search_command(commands)

    for command, options in ((run, SOURCE_OPTIONS | RUN_SOURCE_OPTIONS), (infer, SOURCE_OPTIONS)):
        for key, (metavar, help_text) in options.items():
            command.add_argument(f"--{key.replace('_', '-')}", metavar=metavar, help=help_text)
    return parser


def _add_search_command(commands: Any) -> None:
    search = commands.add_parser(
        "search",
        help="find the posts on a subject, in every language",
        epilog=SEARCH_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = search.add_argument
    add("results", type=Path, metavar="RESULTS", help="results/<name>")
    add("query", nargs="+", metavar="QUERY", help="words in any language")
    add("-o", "--output", type=Path, metavar="OUT", help=".csv or .parquet (default: print)")
    add("--limit", type=int, metavar="N", help="the best N hits (default: 10, or all with -o)")
    add(
        "--topic",
        type=_parse_topic_ids,
        action="extend",
        default=[],
        metavar="ID,ID",
        help="only posts of these topics",
    )
    add("--from", dest="start", metavar="DATE", help="the first day, month or year: 2024-03")
    add("--to", dest="end", metavar="DATE", help="the last day, month or year")
    add(
        "--where",
        type=_parse_condition,
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="only posts with this value, such as language=ar; may be repeated",
    )
    add("--no-translate", action="store_true", help="match no translation")
    add(
        "--skip-translation",
        action="append",
        default=[],
        metavar="WORD",
        help="leave out this translation; may be repeated",
    )


def _parse_topic_ids(text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected topic ids such as 3,7, not {text!r}") from None


def _parse_condition(text: str) -> tuple[str, str]:
    column, separator, value = text.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"expected COLUMN=VALUE, not {text!r}")
    return column.strip(), value


def _separate_targets(source_arguments: list[list[str]]) -> tuple[list[str], list[str]]:
    """Split the values of each --source into locations, and the targets that may follow them."""
    locations: list[str] = []
    targets: list[str] = []
    for first_value, *other_values in source_arguments:
        locations.append(first_value)
        for value in other_values:
            path = Path(value)
            is_output = path.absolute().is_relative_to(Path("results").absolute())
            is_location = not is_output and (path.suffix or path.is_file() or is_glob(value))
            (locations if is_location else targets).append(value)
    return locations, targets


def _get_source_settings(locations: list[str], args: argparse.Namespace) -> dict[str, Any]:
    source = create_source(locations) if any(locations) else {}
    options = {key: vars(args).get(key) for key in SOURCE_OPTIONS | RUN_SOURCE_OPTIONS}
    return source | {key: value for key, value in options.items() if value is not None}


def _write_config_template(directory: Path) -> None:
    path = directory / "siyaq.yaml"
    if path.exists():
        raise SiyaqError(f"{path} exists already, and is left as it is")
    with write_atomically(path) as temporary_path:
        shutil.copyfile(WORKFLOW / "config/template.yaml", temporary_path)
    location = "" if directory == Path() else f" in {directory}"
    print(f"Wrote {path}. Name your posts there, then{location}: siyaq run --configfile siyaq.yaml")
